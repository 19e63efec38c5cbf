//! Finds the node or the instructions that a user's text means.

use tdgrok_tablegen::Record;

use super::expansion::Kind;
use super::failure::Failure;
use super::of_forms::Intrinsic;
use super::tables::key_of;
use crate::error::Error;
use crate::manual::Manual;
use crate::model::Instruction;

/// The opcodes that a dump of the selection DAG does not spell as their enumerators.
const PRINTED_NAMES: [(&str, &str); 5] = [
    ("masked_load", "MLOAD"),
    ("masked_store", "MSTORE"),
    ("masked_gather", "MGATHER"),
    ("masked_scatter", "MSCATTER"),
    ("histogram", "EXPERIMENTAL_VECTOR_HISTOGRAM"),
];

/// What patterns are wanted for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum PatternQuestion<'t> {
    /// An `SDNode`, an opcode, an intrinsic, a fragment, or a `Cannot select` message.
    Node(&'t str),
    /// An instruction's record, or a mnemonic.
    Instruction(&'t str),
    /// Either. A record's exact name comes first, and then a node.
    Any(&'t str),
}

pub(super) enum Subject<'a> {
    Node { record: Record<'a>, key: &'a str },
    Instructions(String, Vec<Instruction<'a>>),
}

impl Manual {
    pub(super) fn subject_of<'t>(
        &self,
        question: PatternQuestion<'t>,
    ) -> Result<(Subject<'_>, Option<Failure<'t>>), Error> {
        let (PatternQuestion::Node(text)
        | PatternQuestion::Instruction(text)
        | PatternQuestion::Any(text)) = question;
        let failure = Failure::read(text);
        let name = failure.as_ref().map_or(text.trim(), |it| it.node);
        let node = || {
            let record =
                if failure.is_some() { self.printed_node(name) } else { self.node_named(name) }?;
            Some(Subject::Node { record, key: key_of(record) })
        };
        let record =
            || self.isa.find(name).map(|it| Subject::Instructions(name.to_owned(), vec![it]));
        let word = || {
            let word = self.word(name).ok()?;
            Some(Subject::Instructions(
                word.spelling().to_owned(),
                word.meanings.iter().map(|it| self.form_of(*it)).collect(),
            ))
        };
        let nodes =
            || ["SDNode", "Intrinsic"].into_iter().flat_map(|it| self.records.derived_from(it));
        let nodes = || nodes().flat_map(|it| [it.name(), key_of(it)]);
        let instructions = || self.isa.instructions().map(Instruction::name);
        let subject = match question {
            PatternQuestion::Instruction(_) => record()
                .or_else(word)
                .ok_or_else(|| self.isa.unknown("instruction", name, instructions())),
            PatternQuestion::Any(_) if failure.is_none() => {
                let unknown =
                    || self.isa.unknown("node or instruction", name, nodes().chain(instructions()));
                record().or_else(node).or_else(word).ok_or_else(unknown)
            }
            _ => node().ok_or_else(|| self.isa.unknown("node", name, nodes())),
        };
        Ok((subject?, failure))
    }

    fn node_named(&self, name: &str) -> Option<Record<'_>> {
        let is_operator =
            |it: &Record| Kind::of(*it) != Kind::Other || it.is_a("SDPatternOperator");
        let exact = self.records.get(name).filter(|it| is_operator(it) && !it.is_a("Instruction"));
        exact.or_else(|| self.printed_node(name))
    }

    /// The `SDNode` or the intrinsic that C++, IR or a dump calls by this name.
    pub(in crate::manual) fn printed_node(&self, name: &str) -> Option<Record<'_>> {
        let name = name.trim_start_matches(['%', '@']).trim_start_matches("llvm::");
        if let Some(rest) = name.strip_prefix("Intrinsic::") {
            return self.records.get(&format!("int_{rest}"));
        }
        if name.starts_with("llvm.") {
            // An overloaded intrinsic has its types after its name.
            let is_start = |it: &Intrinsic| {
                name.strip_prefix(&it.name).is_some_and(|it| it.is_empty() || it.starts_with('.'))
            };
            let all = self.records.derived_from("Intrinsic").filter_map(Intrinsic::of);
            return self.records.get(&all.filter(is_start).max_by_key(|it| it.name.len())?.record);
        }
        let is_for_it = |it: &Record| it.record("I").is_some_and(|it| it.name() == name);
        let generic = self.records.derived_from("GINodeEquiv").find(is_for_it);
        generic.and_then(|it| it.record("Node")).or_else(|| self.node_with_opcode(name))
    }

    /// A name with no scope is first looked for in `ISD`.
    fn node_with_opcode(&self, name: &str) -> Option<Record<'_>> {
        let name = PRINTED_NAMES.iter().find(|it| it.0 == name).map_or(name, |it| it.1);
        let plain = |text: &str| text.replace('_', "").to_ascii_lowercase();
        let wanted = plain(name);
        let nodes =
            Vec::from_iter(self.records.derived_from("SDNode").map(|it| (plain(key_of(it)), it)));
        let with = |test: &dyn Fn(&str) -> bool| nodes.iter().find(|it| test(&it.0)).map(|it| it.1);
        with(&|opcode| opcode == wanted || opcode.strip_prefix("isd::") == Some(&wanted))
            .or_else(|| with(&|opcode| opcode.rsplit("::").next() == Some(&wanted)))
    }
}

pub(super) fn cpp_name(node: Record) -> Option<String> {
    match Kind::of(node) {
        Kind::Node => Some(key_of(node).to_owned()),
        Kind::Intrinsic => Some(format!("Intrinsic::{}", node.name().strip_prefix("int_")?)),
        _ => None,
    }
}
