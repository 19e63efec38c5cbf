//! The model while it is being built, with the ids given so far.

use std::borrow::Borrow;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Record, RecordId, Records};

use crate::conventions::Conventions;
use crate::model::{
    FeatureId, Id, InstructionRow, Isa, Layout, LayoutId, Operand, OperandKindId, OperandListId,
    Origin, OriginsId, PredicateId, RegisterClassId, RegisterId, RequirementId, Rows, StringId,
};
use crate::settings::TargetSettings;
use crate::target::Target;

/// The records that one root defines: the first `count` of an evaluation.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) records: &'a Records,
    pub(super) count: usize,
}

pub(super) struct Builder<'a> {
    pub(super) source: Source<'a>,
    pub(super) target: &'static dyn Target,
    pub(super) conventions: Conventions,
    pub(super) settings: &'a TargetSettings,
    pub(super) isa: Isa,
    pub(super) features: FxHashMap<RecordId, FeatureId>,
    pub(super) predicates: FxHashMap<RecordId, PredicateId>,
    pub(super) registers: FxHashMap<String, RegisterId>,
    pub(super) register_classes: FxHashMap<RecordId, RegisterClassId>,
    pub(super) operand_kinds: FxHashMap<RecordId, OperandKindId>,
    pub(super) respelled_kinds: FxHashMap<(OperandKindId, &'static str), OperandKindId>,
    pub(super) rows: Vec<InstructionRow>,
    pub(super) strings: Interner<String, StringId>,
    pub(super) requirements: Interner<Vec<PredicateId>, RequirementId>,
    pub(super) operand_lists: Interner<Vec<Operand>, OperandListId>,
    pub(super) layouts: Interner<Layout, LayoutId>,
    pub(super) origins: Interner<Vec<Origin>, OriginsId>,
}

/// Numbers values in the order in which they are first seen.
pub(super) struct Interner<T, I>(FxHashMap<T, I>);

impl<'a> Source<'a> {
    pub(super) fn derived_from(self, class: &'a str) -> impl Iterator<Item = Record<'a>> {
        self.records.derived_from(class).take_while(move |record| record.id().index() < self.count)
    }
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        source: Source<'a>,
        name: &str,
        target: &'static dyn Target,
        settings: &'a TargetSettings,
    ) -> Self {
        Builder {
            source,
            target,
            conventions: target.conventions(),
            settings,
            isa: Isa {
                name: name.to_owned(),
                release: source.records.dialect().version(),
                ..Isa::default()
            },
            features: FxHashMap::default(),
            predicates: FxHashMap::default(),
            registers: FxHashMap::default(),
            register_classes: FxHashMap::default(),
            operand_kinds: FxHashMap::default(),
            respelled_kinds: FxHashMap::default(),
            rows: Vec::new(),
            strings: Interner::new(),
            requirements: Interner::new(),
            operand_lists: Interner::new(),
            layouts: Interner::new(),
            origins: Interner::new(),
        }
    }

    pub(super) fn finish(self) -> Isa {
        let mut isa = Isa {
            instructions: Rows::new(&self.rows),
            strings: self.strings.into_values().collect(),
            requirements: self.requirements.into_values().collect(),
            operand_lists: self.operand_lists.into_values().collect(),
            layouts: self.layouts.into_values().collect(),
            origins: self.origins.into_values().collect(),
            ..self.isa
        };
        let mut by_name: Vec<_> = isa.instructions().collect();
        by_name.sort_by_key(|instruction| instruction.name());
        *isa.instructions_by_name =
            by_name.into_iter().map(|instruction| instruction.id()).collect();
        isa
    }
}

impl<T: Eq + Hash, I: Id + Ord> Interner<T, I> {
    pub(super) fn new() -> Self {
        Interner(FxHashMap::default())
    }

    pub(super) fn intern<Q>(&mut self, value: &Q) -> I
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

    pub(super) fn into_values(self) -> impl Iterator<Item = T> {
        let mut entries: Vec<_> = self.0.into_iter().collect();
        entries.sort_unstable_by_key(|(_, id)| *id);
        entries.into_iter().map(|(value, _)| value)
    }
}

/// A string field, or the empty string.
pub(super) fn text(record: Record, field: &str) -> String {
    record.string(field).unwrap_or_default().to_owned()
}

/// The records in a list field.
pub(super) fn listed<'a>(record: Record<'a>, field: &'a str) -> impl Iterator<Item = Record<'a>> {
    record.list(field).filter_map(|value| value.as_record())
}
