//! Finds patterns by the node at their roots, and by the instructions in their results.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::Serialize;
use tdgrok_tablegen::{Record, RecordId, Value};
use utoipa::ToSchema;

use super::expansion::{Expander, Kind, Node, written_source};
use super::of_forms::Intrinsic;
use crate::manual::Manual;
use crate::manual::filter::{distinct, mentions};
use crate::model::InstructionId;

pub(super) const BITCAST: &str = "ISD::BITCAST";

/// Each list is in the order in which llvm-tblgen reads the patterns.
#[derive(Default)]
pub(in crate::manual) struct PatternTables {
    /// The keys are those of [`root_keys`].
    by_root: OnceLock<FxHashMap<String, Vec<RecordId>>>,
    by_result: OnceLock<FxHashMap<InstructionId, Vec<RecordId>>>,
}

/// An opcode or an intrinsic, and how many records have a pattern for it.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct NodeEntry {
    /// Of several `SDNode`s with one opcode, it is the first.
    pub record: String,
    /// The opcode, or the intrinsic's name in IR.
    pub name: String,
    pub patterns: usize,
}

/// How an intrinsic touches memory.
pub(super) struct Effects {
    pub(super) reads: bool,
    pub(super) writes: bool,
    pub(super) has_side_effects: bool,
}

impl Manual {
    /// Every opcode that has an `SDNode`, and the intrinsics that have patterns, by name.
    pub fn nodes(&self, text: &str) -> Vec<NodeEntry> {
        let mut entries = BTreeMap::new();
        for record in
            self.records.derived_from("SDNode").chain(self.records.derived_from("Intrinsic"))
        {
            let (patterns, intrinsic) =
                (self.rooted_at(key_of(record)).len(), Intrinsic::of(record));
            if patterns > 0 || intrinsic.is_none() {
                let name = intrinsic.map_or_else(|| key_of(record).to_owned(), |it| it.name);
                let entry =
                    NodeEntry { record: record.name().to_owned(), name: name.clone(), patterns };
                entries.entry(name).or_insert(entry);
            }
        }
        let is_wanted =
            |it: &NodeEntry| !it.name.is_empty() && mentions([&*it.name, &it.record], text);
        entries.into_values().filter(is_wanted).collect()
    }

    /// The record of [`Manual::nodes`] under which an `SDNode` or an intrinsic is listed, and how
    /// many records have a pattern for it.
    pub fn node_of(&self, record: &str) -> Option<(&str, usize)> {
        let record =
            self.records.get(record).filter(|it| it.is_a("SDNode") || it.is_a("Intrinsic"))?;
        let (key, is_intrinsic) = (key_of(record), record.is_a("Intrinsic"));
        let count = self.rooted_at(key).len();
        let first = || self.records.derived_from("SDNode").find(|&it| key_of(it) == key);
        let listed = if is_intrinsic { Some(record).filter(|_| count > 0) } else { first() };
        Some((listed.filter(|_| !key.is_empty())?.name(), count))
    }

    pub(super) fn rooted_at(&self, key: &str) -> &[RecordId] {
        let table = self.pattern_tables.by_root.get_or_init(|| {
            let (mut table, mut expander) =
                (FxHashMap::<String, Vec<_>>::default(), Expander::default());
            for record in self.pattern_records() {
                let sources = expander.sources(record);
                // A cast between equal types is dropped, which only the types can tell.
                let roots = sources.iter().flat_map(|it| {
                    std::iter::successors(Some(it), |it| {
                        it.operands.first().filter(|_| it.opcode() == Some(BITCAST))
                    })
                });
                for key in distinct(roots.flat_map(root_keys)) {
                    match table.get_mut(key) {
                        Some(list) => list.push(record.id()),
                        None => _ = table.insert(key.to_owned(), vec![record.id()]),
                    }
                }
            }
            table
        });
        table.get(key).map_or(&[], Vec::as_slice)
    }

    pub(super) fn giving(&self, instruction: InstructionId) -> &[RecordId] {
        let table = self.pattern_tables.by_result.get_or_init(|| {
            let ids: FxHashMap<_, _> =
                self.isa.instructions().map(|it| (self.record(it).id(), it.id())).collect();
            let (mut table, mut expander) =
                (FxHashMap::<_, Vec<_>>::default(), Expander::default());
            for record in self.pattern_records() {
                let given =
                    expander.result(record).map_or(vec![record], |it| distinct(it.instructions()));
                for id in given.iter().filter_map(|it| ids.get(&it.id())) {
                    table.entry(*id).or_default().push(record.id());
                }
            }
            table
        });
        table.get(&instruction).map_or(&[], Vec::as_slice)
    }

    /// The instructions that have patterns of their own, and then the `Pattern` records by name.
    fn pattern_records(&self) -> impl Iterator<Item = Record<'_>> {
        let mut rules = Vec::from_iter(self.records.derived_from("Pattern"));
        rules.extend(self.records.derived_from("Pat").filter(|it| !it.is_a("Pattern")));
        self.sort_as_backends_do(&mut rules);
        self.records
            .derived_from("Instruction")
            .chain(rules)
            .filter(|&it| written_source(it).is_some())
    }
}

impl Effects {
    pub(super) fn of(intrinsic: Record) -> Effects {
        let properties =
            Vec::from_iter(intrinsic.list("IntrProperties").filter_map(Value::as_record));
        let has = |name: &str| properties.iter().any(|it| it.name() == name);
        let (reads, writes) =
            (!has("IntrNoMem") && !has("IntrWriteMem"), !has("IntrNoMem") && !has("IntrReadMem"));
        let is_confined = properties.iter().any(|it| it.name().ends_with("MemOnly"));
        Effects {
            reads,
            writes,
            has_side_effects: has("IntrHasSideEffects") || reads && writes && !is_confined,
        }
    }
}

/// The selector goes by an `SDNode`'s opcode, which several can share.
pub(super) fn key_of(record: Record<'_>) -> &str {
    record.string("Opcode").filter(|_| record.is_a("SDNode")).unwrap_or(record.name())
}

/// What a pattern with this root is found by: the opcodes that it can match, and its own names.
pub(super) fn root_keys<'a>(root: &Node<'a>) -> Vec<&'a str> {
    let mut keys = Vec::from_iter(root.fragments.iter().map(|it| it.0.name()));
    let Some(record) = root.record() else {
        keys.extend(root.head.as_int().map(|_| "ISD::Constant"));
        return keys;
    };
    keys.push(key_of(record));
    match root.kind {
        Kind::Complex => {
            keys.extend(record.list("RootNodes").filter_map(Value::as_record).map(key_of))
        }
        Kind::Intrinsic => keys.push(match Effects::of(record) {
            _ if record.list("RetTypes").next().is_none() => "ISD::INTRINSIC_VOID",
            Effects { reads: false, writes: false, has_side_effects: false } => {
                "ISD::INTRINSIC_WO_CHAIN"
            }
            _ => "ISD::INTRINSIC_W_CHAIN",
        }),
        _ if is_splat_constant(root) => keys.extend(["ISD::BUILD_VECTOR", "ISD::SPLAT_VECTOR"]),
        _ => {}
    }
    keys
}

pub(super) fn is_splat_constant(node: &Node) -> bool {
    node.is_leaf
        && node.record().is_some_and(|it| matches!(it.name(), "immAllOnesV" | "immAllZerosV"))
}
