//! What AArch64's records say beyond the model. It is gathered at index time and stored with that.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Record, Records};

use super::rules;
use crate::machine::Machine;
use crate::model::{FeatureId, Id, Isa};
use crate::operands::Value;

#[derive(Serialize, Deserialize)]
pub(super) struct AArch64Data {
    /// This is indexed by `Table`, and each is in the order of its definitions.
    tables: Vec<Vec<Entry>>,
    /// This is indexed by `InstructionId`.
    pub(super) traits: Vec<Traits>,
    /// Whether the tree's llvm-mc prints `{ z0.d - z2.d }`.
    pub(super) prints_ranges: bool,
}

/// A table of named operands in AArch64SystemOperands.td.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Table {
    AddressTranslation,
    DataCache,
    InstructionCache,
    TranslationBuffer,
    DataBarrier,
    DataBarrierNxs,
    InstructionBarrier,
    TraceBarrier,
    ProfilingBarrier,
    BranchTarget,
    StoreHint,
    Prefetch,
    SvePrefetch,
    RangePrefetch,
    Pattern,
    VectorCount,
    Float,
    WideStateField,
    NarrowStateField,
    StreamingControl,
    SystemRegister,
}

/// The classes of each table's records, in the order of [`Table`]. Older trees have the later ones.
const CLASSES: [&str; Table::SystemRegister as usize + 1] = [
    "AT",
    "DC",
    "IC",
    "TLBIEntry TLBI",
    "DB",
    "DBnXS",
    "ISB",
    "TSB",
    "PSB",
    "BTI",
    "PHint",
    "PRFM",
    "SVEPRFM",
    "RPRFM",
    "SVEPREDPAT",
    "SVEVECLENSPECIFIER",
    "ExactFPImm",
    "PStateImm0_15 PState",
    "PStateImm0_1 PState",
    "SVCR",
    "SysReg",
];

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) name: String,
    pub(super) value: Value,
    /// The number that it may be written as, where that is not its value.
    pub(super) numeral: Option<String>,
    requires: Vec<FeatureId>,
    pub(super) needs_register: bool,
    pub(super) is_readable: bool,
    pub(super) is_writable: bool,
}

/// What the checks of a whole instruction go by.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Traits {
    /// Whether some of its registers must differ.
    pub(super) has_rules: bool,
    /// Whether it may follow `movprfx`.
    pub(super) is_destructive: bool,
    /// It is 0 for an instruction that no predicated prefix may precede.
    pub(super) element_size: u8,
}

impl AArch64Data {
    pub(super) fn gather(records: &Records, isa: &Isa) -> AArch64Data {
        let tables = CLASSES.iter().map(|classes| {
            let class = classes.split(' ').find(|class| records.class(class).is_some());
            let entries = class.into_iter().flat_map(|class| records.derived_from(class));
            entries.filter_map(|record| Entry::read(record, isa)).collect()
        });
        let traits = isa.instructions().map(|instruction| {
            let value = |field| records.get(instruction.name())?.record(field)?.int("Value");
            Traits {
                has_rules: rules::apply_to(instruction),
                is_destructive: value("DestructiveInstType").is_some_and(|it| it != 0),
                element_size: value("ElementSize").unwrap_or(0) as u8,
            }
        });
        AArch64Data {
            tables: tables.collect(),
            traits: traits.collect(),
            prints_ranges: records.dialect().version() >= 16,
        }
    }

    /// It is there once the machine has a rewriter, which says so if the stored data is damaged.
    pub(super) fn of(machine: &Machine) -> Option<Arc<AArch64Data>> {
        machine.isa().target_data.get().ok()
    }

    pub(super) fn table(&self, table: Table) -> &[Entry] {
        self.tables.get(table as usize).map_or(&[], Vec::as_slice)
    }

    /// The entries that a CPU has the features for.
    pub(super) fn available<'a>(
        &'a self,
        table: Table,
        machine: &'a Machine,
    ) -> impl Iterator<Item = &'a Entry> {
        let has_all = machine.has("all");
        self.table(table).iter().filter(move |it| has_all || it.missing(machine).next().is_none())
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.tables.iter().flatten()
    }
}

impl Entry {
    /// The names of the features that it needs and the CPU lacks.
    pub(super) fn missing<'a>(&'a self, machine: &'a Machine) -> impl Iterator<Item = &'a str> {
        let missing = self.requires.iter().filter(|&&it| !machine.features().contains(it));
        missing.map(|it| machine.isa().features[it.index()].name.as_str())
    }

    fn read(record: Record, isa: &Isa) -> Option<Entry> {
        // The features are C++: `{AArch64::FeaturePAN, AArch64::FeatureXS}`.
        let code = record.string("RequiresStr").or(record.string("Requires")).unwrap_or_default();
        let names = code.split(|it: char| !it.is_alphanumeric() && it != '_');
        let requires =
            names.filter_map(|name| isa.features.iter().position(|it| it.record == name));
        let is_not_off = |field| record.int(field) != Some(0);
        let repr = record.string("Repr").map(str::to_owned);
        Some(Entry {
            name: record.string("Name")?.to_owned(),
            value: record.int("Encoding").or(record.int("Enum"))?,
            numeral: repr.or(record.int("ImmValue").map(|it| it.to_string())),
            requires: requires.map(FeatureId::new).collect(),
            needs_register: is_not_off("NeedsReg"),
            is_readable: is_not_off("Readable"),
            is_writable: is_not_off("Writeable"),
        })
    }
}
