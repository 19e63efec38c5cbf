//! What the records say of each instruction's part in a packet.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Record, RecordId, Records, Value};

use crate::model::Isa;

/// Operands are given by their positions among the record's.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Traits {
    /// The operand that a constant extender widens, and how many low bits its field leaves out.
    pub(super) extendable: Option<(u8, u8)>,
    pub(super) is_always_extended: bool,
    /// The register that a later instruction of the packet can read as `.new`.
    pub(super) produced: Option<u8>,
    pub(super) consumed: Option<u8>,
    pub(super) is_vector: bool,
    /// Two that use memory, or two that branch, keep their order.
    pub(super) uses_memory: bool,
    pub(super) stores: bool,
    pub(super) branches: bool,
    /// It has a one for each slot that can run it.
    pub(super) slots: u8,
}

/// The list is indexed by `InstructionId`.
pub(super) fn gather(records: &Records, isa: &Isa) -> Vec<Traits> {
    let mut slots: FxHashMap<RecordId, u8> = FxHashMap::default();
    for row in records.derived_from("InstrItinData") {
        let stage = row.list("Stages").next().and_then(Value::as_record);
        let units = stage.into_iter().flat_map(|it| it.list("Units").filter_map(Value::as_record));
        let numbers = units.filter_map(|it| {
            it.name().strip_prefix("SLOT")?.parse::<u8>().ok().filter(|&it| it < 4)
        });
        // The tiny cores come last, and have fewer slots than the others.
        if let Some(class) = row.record("TheClass") {
            *slots.entry(class.id()).or_default() |= numbers.fold(0, |mask, it| mask | 1 << it);
        }
    }
    let read = |record: Record| {
        let position =
            |flag, field| record.flag(flag).then(|| record.int(field).unwrap_or(0) as u8);
        let alignment = record.int("opExtentAlign").unwrap_or(0) as u8 & 3;
        Traits {
            extendable: position("isExtendable", "opExtendable").map(|it| (it, alignment)),
            is_always_extended: record.flag("isExtended"),
            produced: position("hasNewValue", "opNewValue"),
            consumed: position("isNewValue", "opNewValue"),
            is_vector: record.record("Type").is_some_and(|it| it.name().starts_with("TypeCVI")),
            uses_memory: record.flag("mayLoad") || record.flag("mayStore"),
            stores: record.flag("mayStore"),
            branches: record.flag("isBranch") || record.flag("isCall"),
            slots: record
                .record("Itinerary")
                .and_then(|it| slots.get(&it.id()).copied())
                .filter(|&it| it != 0)
                .unwrap_or(0b1111),
        }
    };
    isa.instructions().map(|it| records.get(it.name()).map(read).unwrap_or_default()).collect()
}
