//! The names that a root gives to C++, to IR and to command lines, known from its records alone.
//!
//! With these, `AMDGPU::S_MOV_B32` or `arith.addi` reaches its record even when no build is indexed.
//! They are kept with each root, so that linking seldom needs to load the records.
//!
//! To know the names of a new kind of record, add them in `llvm`, `mlir` or `clang`. Each follows the
//! naming rules of a TableGen backend, and the conformance parts `names-*` compare it with that.

mod clang;
mod llvm;
mod mlir;
mod names;
mod vector_builtins;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Records;

pub(crate) use self::llvm::{ExportGroup, ExportKind};
use self::names::Names;
pub(crate) use self::names::{GivenName, Spelling};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Exports {
    /// How many records the root has. Its blob may hold more, for a root that includes it.
    pub(crate) record_count: usize,
    /// A target has tens of thousands of names that follow from its records' own, so these are
    /// kept without their text.
    pub(crate) groups: Vec<ExportGroup>,
    pub(crate) names: Vec<GivenName>,
    /// The dialects of MLIR, and their ops, types and attributes.
    pub(crate) dialect_records: Vec<u32>,
}

/// The identifiers that generated C++ has for these records, without their scopes.
pub fn names_in_cpp(records: &Records) -> BTreeSet<String> {
    let Exports { groups, names, .. } = Exports::of(records, records.len());
    let all: Vec<&str> = records.iter().map(|record| record.name()).collect();
    let given = names.into_iter().filter(|it| it.spelling.kind_in_cpp().is_some());
    let mut found: BTreeSet<String> = given.map(|it| it.name).collect();
    for group in groups.iter().filter(|group| group.kind != ExportKind::IrIntrinsic) {
        let names = group.records.iter().flat_map(|&it| group.kind.names(all[it as usize]));
        found.extend(names.map(String::from));
    }
    found
}

impl Exports {
    pub(crate) fn of(records: &Records, record_count: usize) -> Self {
        let mut names = Names::new(records, record_count);
        let groups = llvm::add_names(&mut names);
        let dialect_records = mlir::add_names(&mut names);
        clang::add_names(&mut names);
        Self { record_count, groups, names: names.given, dialect_records }
    }

    /// Whether a target's instructions, registers or features are in this namespace.
    pub(crate) fn has_namespace(&self, namespace: &str) -> bool {
        self.groups.iter().any(|it| !it.kind.is_intrinsic() && it.namespace == namespace)
    }
}
