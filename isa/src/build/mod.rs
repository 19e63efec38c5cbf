//! Reads the model out of a target's records.
//!
//! A tree with errors still has records, so whatever is missing or of another type is left out
//! rather than reported: the evaluator has already said what is wrong.

mod aliases;
mod encodings;
mod features;
mod inst_bits;
mod instructions;
mod operands;
mod registers;

use std::borrow::Borrow;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Record, RecordId, Records};

pub(crate) use aliases::result_of;
pub(crate) use inst_bits::{Meaning, WordBit};
pub(crate) use instructions::is_common;
pub use registers::register_tuples;

use crate::model::{
    FeatureId, Id, Isa, Layout, LayoutId, Operand, OperandKindId, OperandListId, Origin, OriginsId,
    PredicateId, RegisterClassId, RegisterId, RequirementId, StringId,
};

/// The records that one root defines: the first `count` of an evaluation.
#[derive(Clone, Copy)]
struct Source<'a> {
    records: &'a Records,
    count: usize,
}

struct Builder<'a> {
    source: Source<'a>,
    isa: Isa,
    features: FxHashMap<RecordId, FeatureId>,
    predicates: FxHashMap<RecordId, PredicateId>,
    registers: FxHashMap<String, RegisterId>,
    register_classes: FxHashMap<RecordId, RegisterClassId>,
    operand_kinds: FxHashMap<RecordId, OperandKindId>,
    strings: Interner<String, StringId>,
    requirements: Interner<Vec<PredicateId>, RequirementId>,
    operand_lists: Interner<Vec<Operand>, OperandListId>,
    layouts: Interner<Layout, LayoutId>,
    origins: Interner<Vec<Origin>, OriginsId>,
}

/// Numbers values in the order in which they are first seen.
struct Interner<T, I>(FxHashMap<T, I>);

impl Isa {
    /// The instruction set of the first `record_count` records, if they hold a `Target`.
    ///
    /// `target_opcodes` is the text of LLVM's `TargetOpcodes.def`, which alone orders `PHI`, `COPY`
    /// and the other instructions that every target has. Without it, those have no opcode number.
    pub fn build(
        records: &Records,
        record_count: usize,
        target_opcodes: Option<&str>,
    ) -> Option<Isa> {
        let source = Source { records, count: record_count };
        let target = source.derived_from("Target").next()?;
        let mut builder = Builder::new(source, target.name());
        builder.add_features();
        builder.add_registers();
        builder.add_instructions(target, target_opcodes);
        builder.add_aliases();

        let mut isa = builder.finish();
        isa.captured = (isa.conventions().capture)(records, &isa);
        Some(isa)
    }
}

impl<'a> Source<'a> {
    fn derived_from(self, class: &'a str) -> impl Iterator<Item = Record<'a>> {
        self.records.derived_from(class).take_while(move |record| record.id().index() < self.count)
    }
}

impl<'a> Builder<'a> {
    fn new(source: Source<'a>, name: &str) -> Self {
        Builder {
            source,
            isa: Isa { name: name.to_owned(), ..Isa::default() },
            features: FxHashMap::default(),
            predicates: FxHashMap::default(),
            registers: FxHashMap::default(),
            register_classes: FxHashMap::default(),
            operand_kinds: FxHashMap::default(),
            strings: Interner::new(),
            requirements: Interner::new(),
            operand_lists: Interner::new(),
            layouts: Interner::new(),
            origins: Interner::new(),
        }
    }

    fn finish(self) -> Isa {
        let mut isa = Isa {
            strings: self.strings.into_values().collect(),
            requirements: self.requirements.into_values().collect(),
            operand_lists: self.operand_lists.into_values().collect(),
            layouts: self.layouts.into_values().collect(),
            origins: self.origins.into_values().collect(),
            ..self.isa
        };
        let mut by_name: Vec<_> = isa.instructions().collect();
        by_name.sort_by_key(|instruction| instruction.name());
        isa.instructions_by_name =
            by_name.into_iter().map(|instruction| instruction.id()).collect();
        isa
    }
}

impl<T: Eq + Hash, I: Id + Ord> Interner<T, I> {
    fn new() -> Self {
        Interner(FxHashMap::default())
    }

    fn intern<Q>(&mut self, value: &Q) -> I
    where
        T: Borrow<Q>,
        Q: Eq + Hash + ToOwned<Owned = T> + ?Sized,
    {
        self.0.get(value).copied().unwrap_or_else(|| {
            let id = I::new(self.0.len());
            self.0.insert(value.to_owned(), id);
            id
        })
    }

    fn into_values(self) -> impl Iterator<Item = T> {
        let mut entries: Vec<_> = self.0.into_iter().collect();
        entries.sort_unstable_by_key(|(_, id)| *id);
        entries.into_iter().map(|(value, _)| value)
    }
}

/// A string field, or the empty string.
fn text(record: Record, field: &str) -> String {
    record.string(field).unwrap_or_default().to_owned()
}

/// The records in a list field.
fn listed<'a>(record: Record<'a>, field: &'a str) -> impl Iterator<Item = Record<'a>> {
    record.list(field).filter_map(|value| value.as_record())
}
