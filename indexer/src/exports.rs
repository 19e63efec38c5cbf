//! The names that a root gives to C++, known from its records alone.
//!
//! With these, `AMDGPU::S_MOV_B32` in hand-written code reaches its record even when no build is
//! indexed. They are kept with each root, so that linking seldom needs to load the records.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Record, Records};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Exports {
    /// How many records the root has. Its blob may hold more, for a root that includes it.
    pub(crate) record_count: usize,
    pub(crate) groups: Vec<ExportGroup>,
}

/// Records of one kind whose names are in one namespace.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ExportGroup {
    pub(crate) kind: ExportKind,
    pub(crate) namespace: String,
    pub(crate) records: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ExportKind {
    Plain,
    RegisterClass,
    RegisterBank,
    Intrinsic,
}

impl ExportKind {
    /// What C++ calls a record of this name.
    pub(crate) fn names(self, record: &str) -> Vec<String> {
        match self {
            Self::Plain => vec![record.to_owned()],
            Self::RegisterClass => vec![format!("{record}RegClass"), format!("{record}RegClassID")],
            Self::RegisterBank => vec![record.to_owned(), format!("{record}ID")],
            Self::Intrinsic => record.strip_prefix("int_").map(str::to_owned).into_iter().collect(),
        }
    }
}

impl Exports {
    pub(crate) fn of(records: &Records, record_count: usize) -> Self {
        let of_class =
            |class| records.derived_from(class).filter(|record| record.id().index() < record_count);
        fn namespace<'a>(record: &Record<'a>) -> Option<&'a str> {
            record.string("Namespace").filter(|namespace| !namespace.is_empty())
        }
        let target = of_class("Target").next().map(|target| target.name());
        // The generic opcodes are listed again in the namespace of the target's own.
        let opcodes = of_class("Instruction")
            .find_map(|record| namespace(&record).filter(|&name| name != "TargetOpcode"))
            .or(target);

        let mut exports = Self { record_count, groups: Vec::new() };
        for record in of_class("Instruction") {
            exports.add(record, ExportKind::Plain, opcodes);
            exports.add(
                record,
                ExportKind::Plain,
                namespace(&record).filter(|&name| Some(name) != opcodes),
            );
        }
        for (class, kind) in [
            ("Register", ExportKind::Plain),
            ("SubRegIndex", ExportKind::Plain),
            ("RegisterClass", ExportKind::RegisterClass),
        ] {
            of_class(class)
                .for_each(|record| exports.add(record, kind, namespace(&record).or(opcodes)));
        }
        of_class("SubtargetFeature")
            .for_each(|record| exports.add(record, ExportKind::Plain, target));
        of_class("RegisterBank")
            .for_each(|record| exports.add(record, ExportKind::RegisterBank, target));
        // Every target includes all the intrinsics; their own root speaks for them.
        if target.is_none() {
            of_class("Intrinsic")
                .for_each(|record| exports.add(record, ExportKind::Intrinsic, Some("Intrinsic")));
        }
        exports
    }

    pub(crate) fn has_namespace(&self, namespace: &str) -> bool {
        self.groups.iter().any(|group| group.namespace == namespace)
    }

    fn add(&mut self, record: Record, kind: ExportKind, namespace: Option<&str>) {
        let Some(namespace) = namespace else { return };
        let index = record.id().index() as u32;
        match self
            .groups
            .iter_mut()
            .rfind(|group| group.kind == kind && group.namespace == namespace)
        {
            Some(group) => group.records.push(index),
            None => self.groups.push(ExportGroup {
                kind,
                namespace: namespace.to_owned(),
                records: vec![index],
            }),
        }
    }
}
