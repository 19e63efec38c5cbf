use serde::{Deserialize, Serialize};

use super::{OperandKindId, RegisterClassId};

/// One entry of an instruction's `outs` or `ins`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Operand {
    pub name: String,
    pub kind: OperandKindId,
    pub is_output: bool,
    /// The earlier operand that `Constraints` makes equal to this one.
    pub tied_to: Option<u8>,
    /// The field of the encoding that holds the whole operand.
    pub field: Option<u8>,
}

/// The record that is an operand's type. Its method names stand for C++ that we do not have.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OperandKind {
    /// The record's name, or `Class<arguments>` if it is anonymous.
    pub name: String,
    pub record: String,
    pub register_class: Option<RegisterClassId>,
    pub value_type: String,
    pub print_method: String,
    pub decoder_method: String,
    pub encoder_method: String,
    pub operand_type: String,
    pub match_class: Option<MatchClass>,
    /// The names and kinds of `MIOperandInfo`.
    pub parts: Vec<(String, OperandKindId)>,
}

/// An `AsmOperandClass` record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MatchClass {
    pub name: String,
    pub parser_method: String,
    pub predicate_method: String,
    pub render_method: String,
    pub default_method: String,
    pub diagnostic: String,
    pub is_optional: bool,
}

impl OperandKind {
    /// The name of the match class, or else the empty string.
    pub fn match_name(&self) -> &str {
        self.match_class.as_ref().map_or("", |class| &class.name)
    }
}
