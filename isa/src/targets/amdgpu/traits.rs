//! What kind of instruction a record is, as a set of bits.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Bit, Record, Records};

#[derive(Clone, Copy)]
pub(super) enum Trait {
    Vop1,
    Vop2,
    Vop3,
    Vop3Packed,
    Compare,
    Dpp,
    Sdwa,
    ScalarMemory,
    ScalarBuffer,
    Buffer,
    Flat,
    FlatGlobal,
    FlatScratch,
    DataShare,
    Image,
    Gather,
    Loads,
    Stores,
    ReturningAtomic,
    SilentAtomic,
    /// Its 16-bit sources come in pairs, so that `op_sel_hi` is all ones by default.
    Packed,
    /// Its `op_sel` has an element for the result.
    SelectsResultHalf,
    ClampsIntegers,
    Dot,
    Matrix,
    WaveMatrix,
    /// It has one encoding only, so its mnemonic needs no `_e32` or `_e64`.
    SingleEncoding,
    ReadsVcc,
    ReadsM0,
    WritesVcc,
    WritesExec,
    // These follow from the operands: see `Plan`.
    HasVectorPair,
    SpellsTfe,
    // These follow from the mnemonic: see `Opcode`.
    VectorAlu,
    /// Its sources change places, as in `v_subrev_f32`.
    Reversed,
    ShiftsPair,
    WritesLane,
    /// Its `op_sel` is two switches that have nothing to do with its sources.
    PermutesLanes,
    IndexesSource,
    MovesAccumulator,
    NegatesByLaneGroup,
    SizedByFormats,
    WaitsOnRegister,
    SynchronizesWaves,
    TakesOddTuple,
    /// llvm-mc prefers its VOPD3 form, and compares none of that form's sources.
    StaysLongDual,
    /// It stores to LDS, but takes the cache hints of a load.
    LoadsToLds,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Traits(u64);

/// Bits of `TSFlags`, by the names that the `.td` files assign them from.
const TARGET_FLAGS: &[(&str, Trait)] = &[
    ("VOP1", Trait::Vop1),
    ("VOP2", Trait::Vop2),
    ("VOP3", Trait::Vop3),
    ("VOP3P", Trait::Vop3Packed),
    ("VOPC", Trait::Compare),
    ("DPP", Trait::Dpp),
    ("SDWA", Trait::Sdwa),
    ("SMRD", Trait::ScalarMemory),
    ("MUBUF", Trait::Buffer),
    ("MTBUF", Trait::Buffer),
    ("FLAT", Trait::Flat),
    ("FlatGlobal", Trait::FlatGlobal),
    ("IsNonFlatSeg", Trait::FlatGlobal),
    ("FlatScratch", Trait::FlatScratch),
    ("DS", Trait::DataShare),
    ("MIMG", Trait::Image),
    ("VIMAGE", Trait::Image),
    ("VSAMPLE", Trait::Image),
    ("Gather4", Trait::Gather),
    ("IsAtomicRet", Trait::ReturningAtomic),
    ("IsAtomicNoRet", Trait::SilentAtomic),
    ("IsPacked", Trait::Packed),
    ("VOP3_OPSEL", Trait::SelectsResultHalf),
    ("IntClamp", Trait::ClampsIntegers),
    ("IsDOT", Trait::Dot),
    ("IsMAI", Trait::Matrix),
    ("IsWMMA", Trait::WaveMatrix),
    ("IsSWMMAC", Trait::WaveMatrix),
];

const RECORD_FLAGS: [(&str, Trait); 4] = [
    ("mayLoad", Trait::Loads),
    ("mayStore", Trait::Stores),
    ("is_buffer", Trait::ScalarBuffer),
    ("IsSingle", Trait::SingleEncoding),
];

/// A list of implicit operands, and a register in it.
const IMPLICIT_REGISTERS: [(&str, &str, Trait); 4] = [
    ("Uses", "VCC", Trait::ReadsVcc),
    ("Uses", "M0", Trait::ReadsM0),
    ("Defs", "VCC", Trait::WritesVcc),
    ("Defs", "EXEC", Trait::WritesExec),
];

impl Traits {
    pub(super) fn has(self, wanted: Trait) -> bool {
        self.0 >> wanted as u32 & 1 != 0
    }

    pub(super) fn has_any<const N: usize>(self, wanted: [Trait; N]) -> bool {
        wanted.into_iter().any(|wanted| self.has(wanted))
    }

    pub(super) fn set(&mut self, which: Trait, holds: bool) {
        self.0 |= u64::from(holds) << which as u32;
    }

    pub(super) fn is_atomic(self) -> bool {
        self.has_any([Trait::ReturningAtomic, Trait::SilentAtomic])
    }

    pub(super) fn is_vector_memory(self) -> bool {
        self.has_any([Trait::Buffer, Trait::Flat, Trait::DataShare, Trait::Image])
    }

    pub(super) fn new(record: Record, flag_positions: &[(usize, Trait)]) -> Self {
        let mut traits = Self::default();
        let flags = record.value("TSFlags").and_then(|value| value.as_bits()).unwrap_or_default();
        for &(position, which) in flag_positions {
            traits.set(which, matches!(flags.get(position), Some(Bit::One)));
        }
        for (field, which) in RECORD_FLAGS {
            traits.set(which, record.flag(field));
        }
        for (list, register, which) in IMPLICIT_REGISTERS {
            traits.set(
                which,
                record
                    .list(list)
                    .filter_map(|value| value.as_record())
                    .any(|listed| listed.name() == register),
            );
        }
        traits
    }
}

/// Real instructions copy `TSFlags` whole from their pseudos, so their own `VOP3P` or `IsPacked`
/// fields say nothing. The positions come from any record that still assigns it bit by bit.
pub(super) fn target_flag_positions(records: &Records) -> Vec<(usize, Trait)> {
    let positions = |record: Record| {
        let sources = record.field("TSFlags")?.bit_sources();
        let position = |name: &str| {
            sources.iter().position(|source| {
                source.as_ref().and_then(|source| source.name.as_deref()) == Some(name)
            })
        };
        position("VOP3")?;
        Some(
            TARGET_FLAGS
                .iter()
                .filter_map(|&(name, which)| Some((position(name)?, which)))
                .collect(),
        )
    };
    records.derived_from("InstSI").find_map(positions).unwrap_or_default()
}
