//! What the manual says of one of MLIR's dialects.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::SymbolId;

/// A dialect, with the members that any root gives it. Descriptions are their authors' Markdown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct DialectReference {
    /// The symbol of its record.
    pub record: SymbolId,
    pub name: String,
    /// Its namespace in C++.
    pub namespace: String,
    pub summary: String,
    pub description: String,
    pub ops: Vec<DialectMember>,
    pub types: Vec<DialectMember>,
    pub attributes: Vec<DialectMember>,
}

/// An op, a type or an attribute.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct DialectMember {
    /// The symbol of its record.
    pub record: SymbolId,
    /// As IR spells it. If it has no mnemonic, this is the name of its class.
    pub name: String,
    /// Its class in C++, with its namespace.
    pub class: String,
    pub summary: String,
    pub description: String,
    pub assembly_format: Option<String>,
    /// Whether hand-written C++ parses and prints it.
    pub has_custom_assembly_format: bool,
    /// Its traits and interfaces, as TableGen writes them. A list of traits is spelled out.
    pub traits: Vec<String>,
    pub operands: Vec<MemberPart>,
    /// An op's attributes and properties.
    pub attributes: Vec<MemberPart>,
    pub results: Vec<MemberPart>,
    pub regions: Vec<MemberPart>,
    pub successors: Vec<MemberPart>,
    /// Those of a type or an attribute.
    pub parameters: Vec<MemberPart>,
}

/// An operand, a result, or the like.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct MemberPart {
    /// It may be empty.
    pub name: String,
    /// What it must be, as TableGen writes that.
    pub constraint: String,
    /// The same in words.
    pub summary: String,
    /// What the op says of this part, if anything.
    pub remark: String,
}

impl DialectReference {
    /// Its own record and those of its members.
    pub(crate) fn records_mut(&mut self) -> impl Iterator<Item = &mut SymbolId> {
        let members = [&mut self.ops, &mut self.types, &mut self.attributes].into_iter().flatten();
        members.map(|member| &mut member.record).chain([&mut self.record])
    }

    /// One with nothing in it yet.
    pub fn new(record: SymbolId) -> DialectReference {
        let [name, namespace, summary, description] = [const { String::new() }; 4];
        let [ops, types, attributes] = [const { Vec::new() }; 3];
        DialectReference { record, name, namespace, summary, description, ops, types, attributes }
    }

    /// The ops, the types and the attributes.
    pub fn members(&self) -> impl Iterator<Item = &DialectMember> {
        self.ops.iter().chain(&self.types).chain(&self.attributes)
    }
}

impl DialectMember {
    /// One with nothing in it yet.
    pub fn new(record: SymbolId) -> DialectMember {
        DialectMember {
            record,
            name: String::new(),
            class: String::new(),
            summary: String::new(),
            description: String::new(),
            assembly_format: None,
            has_custom_assembly_format: false,
            traits: Vec::new(),
            operands: Vec::new(),
            attributes: Vec::new(),
            results: Vec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            parameters: Vec::new(),
        }
    }
}
