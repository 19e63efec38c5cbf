//! Which classes a backend selects records by, and which fields it may read.
//!
//! llvm-tblgen knows the classes and fields of LLVM's shared files, a few of some targets' own, and
//! those that a table names. The rest of a target's own are helpers. Of MLIR's and clang's backends
//! nothing is assumed, but that they cannot know a class which the old side lacks.

use rustc_hash::FxHashSet;
use tdgrok_tablegen::{Class, Record, Records, Span};

use crate::paths::folder_of;

/// Targets' own classes that a backend asks for by name.
const SELECTED_CLASSES: [&str; 18] = [
    "Architecture",
    "Architecture64",
    "BranchTargetOperand",
    "DXILOp",
    "DXILOpMapping",
    "Extension",
    "ExtensionWithMArch",
    "FMVExtension",
    "ProcessorAlias",
    "RISCVExtension",
    "RISCVExtensionBitmask",
    "RISCVProcessorModel",
    "RISCVProfile",
    "RISCVTuneProcessorModel",
    "WebAssemblyInst",
    "X86Inst",
    "X86MemOperand",
    "X86Reg",
];
/// A backend reads these wherever they are declared.
const READ_FIELDS: [&str; 2] = ["Inst", "SoftFail"];
/// The strings in the fields of these records name classes and fields.
const TABLES: [&str; 5] =
    ["GenericEnum", "GenericTable", "InstrMapping", "SearchIndex", "SearchableTable"];

pub(super) struct Visibility<'a> {
    /// Whether llvm-tblgen's backends read the root.
    pub(super) is_target: bool,
    classes: FxHashSet<&'a str>,
    fields: FxHashSet<&'a str>,
}

impl<'a> Visibility<'a> {
    /// `folders` are those of the root on each side.
    pub(super) fn new(sides: [&'a Records; 2], folders: [&str; 2]) -> Visibility<'a> {
        let is_shared =
            |side: usize, span: Span| folder_of(sides[side].place(span).path) != folders[side];
        let is_target = (0..2).all(|side| {
            let has_shared =
                |name| sides[side].class(name).is_some_and(|it| is_shared(side, it.span()));
            has_shared("Instruction") && sides[side].derived_from("Target").next().is_some()
        });
        let tables =
            sides.iter().flat_map(|records| TABLES.iter().flat_map(|it| records.derived_from(it)));
        let named: FxHashSet<&str> = tables.flat_map(strings_of).collect();

        let mut classes: FxHashSet<&str> =
            sides.iter().flat_map(|it| it.tested_classes()).map(Class::name).collect();
        for (side, records) in sides.into_iter().enumerate() {
            let is_selected = |class: &Class| {
                let is_known = sides[0].class(class.name()).is_some();
                is_known && (!is_target || is_shared(side, class.span()))
                    || named.contains(class.name())
                    || SELECTED_CLASSES.contains(&class.name())
                    || class.superclasses().any(|it| it.name() == "SearchableTable")
            };
            classes.extend(records.classes().filter(is_selected).map(Class::name));
        }
        let mut fields: FxHashSet<&str> = named.into_iter().chain(READ_FIELDS).collect();
        for (side, records) in sides.into_iter().enumerate() {
            let is_read = |&(name, owner, span): &(&str, &str, Span)| {
                let is_of_helper = records.class(owner).is_some() && !classes.contains(owner);
                name.starts_with("TypeOf_")
                    || classes.contains(owner)
                    || !is_of_helper && (!is_target || is_shared(side, span))
            };
            fields.extend(records.field_declarations().filter(is_read).map(|it| it.0));
        }
        Visibility { is_target, classes, fields }
    }

    pub(super) fn selects_by(&self, class: &str) -> bool {
        self.classes.contains(class)
    }

    pub(super) fn reads(&self, field: &str) -> bool {
        self.fields.contains(field)
    }

    pub(super) fn classes_of<'r>(&self, record: Record<'r>) -> impl Iterator<Item = &'r str> {
        record.superclasses().map(Class::name).filter(|class| self.selects_by(class))
    }
}

fn strings_of(table: Record<'_>) -> impl Iterator<Item = &str> {
    let values = table
        .fields()
        .flat_map(|it| it.value().as_list().into_iter().flatten().chain([it.value()]));
    values.filter_map(|value| value.as_str())
}
