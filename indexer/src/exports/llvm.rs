//! The names that llvm-tblgen makes: a target's, the intrinsics', and those of a tool's options.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tdgrok_isa::has_own_opcode;
use tdgrok_tablegen::Record;

use super::names::{Names, Spelling};

/// The first release in which clang's options are not in its driver's namespace.
const OPTIONS_MOVED: u32 = 22;

/// Records of one kind whose names are in one namespace.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ExportGroup {
    pub(crate) kind: ExportKind,
    pub(crate) namespace: String,
    #[serde(with = "crate::gaps")]
    pub(crate) records: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum ExportKind {
    Plain,
    RegisterClass,
    RegisterBank,
    Intrinsic,
    /// The intrinsics that IR spells as their records' names say. These have no namespace.
    IrIntrinsic,
}

#[derive(Default)]
struct Groups(Vec<ExportGroup>);

impl ExportKind {
    /// What C++ or IR calls a record of this name.
    pub(crate) fn names(self, record: &str) -> impl Iterator<Item = Cow<'_, str>> {
        let intrinsic = record.strip_prefix("int_");
        let with = |suffix| Some([record, suffix].concat().into());
        let names = match self {
            Self::Plain => [Some(record.into()), None],
            Self::RegisterClass => [with("RegClass"), with("RegClassID")],
            Self::RegisterBank => [Some(record.into()), with("ID")],
            Self::Intrinsic => [intrinsic.map(Cow::from), None],
            Self::IrIntrinsic => {
                [intrinsic.map(|it| ["llvm.", &it.replace('_', ".")].concat().into()), None]
            }
        };
        names.into_iter().flatten()
    }

    pub(crate) fn is_intrinsic(self) -> bool {
        matches!(self, Self::Intrinsic | Self::IrIntrinsic)
    }
}

pub(super) fn add_names(names: &mut Names) -> Vec<ExportGroup> {
    let mut groups = target_names(names);
    for record in names.of_class("Intrinsic") {
        groups.add(record, ExportKind::Intrinsic, Some("Intrinsic"));
        match record.string("LLVMName").filter(|name| !name.is_empty()) {
            Some(name) => names.add_unscoped(record, Spelling::Intrinsic, name),
            None => groups.add(record, ExportKind::IrIntrinsic, Some("")),
        }
    }
    add_options(names);
    add_getters(names);
    groups.0
}

fn target_names(names: &Names) -> Groups {
    fn namespace<'a>(record: &Record<'a>) -> Option<&'a str> {
        record.string("Namespace").filter(|namespace| !namespace.is_empty())
    }
    let target = names.of_class("Target").first().map(|target| target.name());
    let mut instructions = names.of_class("Instruction");
    instructions.retain(|&record| has_own_opcode(record));
    // The generic opcodes are listed again in the namespace of the target's own.
    let opcodes = (instructions.iter())
        .find_map(|record| namespace(record).filter(|&name| name != "TargetOpcode"))
        .or(target);

    let mut groups = Groups::default();
    for record in instructions {
        groups.add(record, ExportKind::Plain, opcodes);
        groups.add(record, ExportKind::Plain, namespace(&record).filter(|&it| Some(it) != opcodes));
    }
    for (class, kind) in [
        ("Register", ExportKind::Plain),
        ("SubRegIndex", ExportKind::Plain),
        ("RegisterClass", ExportKind::RegisterClass),
    ] {
        for record in names.of_class(class) {
            groups.add(record, kind, namespace(&record).or(opcodes));
        }
    }
    for (class, kind) in
        [("SubtargetFeature", ExportKind::Plain), ("RegisterBank", ExportKind::RegisterBank)]
    {
        names.of_class(class).into_iter().for_each(|record| groups.add(record, kind, target));
    }
    groups
}

/// The field `HasFoo` has the getter `hasFoo`. So, by custom, have the field `Foo` and the level `Foo`.
fn add_getters(names: &mut Names) {
    for record in names.of_class("SubtargetFeature") {
        // `FieldName` was called `Attribute` before LLVM 17.
        let field = record.string("FieldName").or(record.string("Attribute")).unwrap_or_default();
        let Some((first, rest)) = field.split_at_checked(1) else { continue };
        let (value, has_verb) =
            (record.string("Value").unwrap_or_default(), field.starts_with("Has"));
        let is_flag = matches!(value, "true" | "false");
        if is_flag {
            let spelling = if has_verb || field.starts_with("Is") {
                Spelling::Getter
            } else {
                Spelling::LikelyGetter
            };
            names.add_unscoped(record, spelling, first.to_ascii_lowercase() + rest);
        }
        let noun = if is_flag { field } else { value };
        if !(is_flag && has_verb) && noun.starts_with(char::is_alphabetic) {
            names.add_unscoped(record, Spelling::LikelyGetter, format!("has{noun}"));
        }
    }
}

/// Each tool puts its options' ids where it likes. Only clang's are used far from their `.td` file.
fn add_options(names: &mut Names) {
    let has_moved = names.records.dialect().version() >= OPTIONS_MOVED;
    let namespace = if has_moved { "clang::options" } else { "clang::driver::options" };
    let is_clangs = names.records.get("CC1Option").is_some();
    let options = names.of_class_with("Option", "Prefixes");
    for &record in options.iter().chain(&names.of_class("OptionGroup")) {
        let id = format!("OPT_{}", record.string("EnumName").unwrap_or(record.name()));
        match (record.is_anonymous() && record.string("EnumName").is_none(), is_clangs) {
            (true, _) => {}
            (false, true) => names.add(record, Spelling::Constant, namespace, id),
            (false, false) => names.add_unscoped(record, Spelling::Constant, id),
        }
        let name = record.string("Name").unwrap_or_default();
        for prefix in record.list("Prefixes").filter_map(|prefix| prefix.as_str()) {
            names.add_unscoped(record, Spelling::Flag, format!("{prefix}{name}"));
        }
    }
}

impl Groups {
    fn add(&mut self, record: Record, kind: ExportKind, namespace: Option<&str>) {
        let Some(namespace) = namespace else { return };
        let index = record.id().index() as u32;
        match self.0.iter_mut().rfind(|group| group.kind == kind && group.namespace == namespace) {
            Some(group) => group.records.push(index),
            None => {
                let namespace = namespace.to_owned();
                self.0.push(ExportGroup { kind, namespace, records: vec![index] });
            }
        }
    }
}
