//! The pseudo instruction that the compiler has for each vector instruction, grouping and width.

use tdgrok_tablegen::Records;

use crate::model::{InstructionId, Isa};

/// The key has the instruction, `vlmul`, and the bits of an element or 0 for any. It is sorted.
pub(super) type VectorPseudos = Vec<((InstructionId, u8, u8), InstructionId)>;

pub(super) fn read(records: &Records, isa: &Isa) -> VectorPseudos {
    let pseudos = records.derived_from("RISCVVPseudo").filter_map(|record| {
        let base = isa.find(record.record("BaseInstr")?.name())?.id();
        let key = (base, record.int("VLMul")? as u8, record.int("SEW").unwrap_or(0) as u8);
        Some((key, isa.find(record.name())?.id()))
    });
    let mut pseudos: Vec<_> = pseudos.collect();
    pseudos.sort_unstable();
    pseudos.dedup_by_key(|it| it.0);
    pseudos
}
