//! What the records say about AMDGPU's instructions beyond the target-independent model.
//! It is gathered at index time and stored with that model.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Bit, Record, Records};

use crate::model::{InstructionId, Isa};

#[derive(Serialize, Deserialize)]
pub(crate) struct Facts {
    pub(super) release: u32,
    pub(super) dimensions: Vec<Dimension>,
    /// By instruction.
    traits: Vec<Traits>,
    /// Sorted by instruction.
    image_shapes: Vec<ImageShape>,
    image_families: Vec<ImageFamily>,
}

/// A value of an image instruction's `dim:`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Dimension {
    pub(super) name: String,
    pub(super) code: u32,
    pub(super) coordinates: u8,
    pub(super) gradients: u8,
    pub(super) is_multisampled: bool,
}

/// One image operation in one encoding. It has a record for each size of its data and its address,
/// all with the same bits.
#[derive(Serialize, Deserialize)]
pub(super) struct ImageFamily {
    pub(super) extra_arguments: u8,
    pub(super) has_coordinates: bool,
    pub(super) has_level: bool,
    pub(super) has_gradients: bool,
    pub(super) has_short_gradients: bool,
    pub(super) needs_multisampling: bool,
    /// For a ray tracing operation, whether its address has 16-bit parts.
    pub(super) ray_a16: Option<bool>,
    /// Whether each address has a register field of its own.
    pub(super) is_scattered: bool,
    /// Indexes of its shapes.
    shapes: Vec<u32>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct ImageShape {
    pub(super) instruction: InstructionId,
    family: u16,
    pub(super) data_dwords: u8,
    pub(super) address_dwords: u8,
}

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

impl Facts {
    pub(super) fn gather(records: &Records, isa: &Isa) -> Self {
        let mut facts = Self {
            release: records.dialect().version(),
            dimensions: records.derived_from("AMDGPUDimProps").map(Dimension::new).collect(),
            traits: Vec::new(),
            image_shapes: Vec::new(),
            image_families: Vec::new(),
        };
        let flag_positions = target_flag_positions(records);
        let mut families = FxHashMap::default();
        for instruction in isa.instructions() {
            let record = instruction.encoding().and_then(|_| records.get(instruction.name()));
            facts.traits.push(
                record.map(|record| Traits::new(record, &flag_positions)).unwrap_or_default(),
            );
            if let Some(record) = record
                && let (Some(operation), Some(encoding)) =
                    (record.record("BaseOpcode"), record.record("MIMGEncoding"))
            {
                let family =
                    *families.entry((operation.id(), encoding.id())).or_insert_with(|| {
                        facts.image_families.push(ImageFamily::new(operation, encoding));
                        facts.image_families.len() - 1
                    });
                facts.image_families[family].shapes.push(facts.image_shapes.len() as u32);
                facts.image_shapes.push(ImageShape {
                    instruction: instruction.id(),
                    family: family as u16,
                    data_dwords: small_number(record, "VDataDwords"),
                    address_dwords: small_number(record, "VAddrDwords"),
                });
            }
        }
        facts
    }

    pub(super) fn traits(&self, instruction: InstructionId) -> Traits {
        self.traits[instruction.index()]
    }

    pub(super) fn image_shape(&self, instruction: InstructionId) -> Option<ImageShape> {
        let found = self
            .image_shapes
            .binary_search_by_key(&instruction.index(), |shape| shape.instruction.index());
        found.ok().map(|index| self.image_shapes[index])
    }

    pub(super) fn image_family(&self, shape: ImageShape) -> &ImageFamily {
        &self.image_families[usize::from(shape.family)]
    }

    /// The member of `shape`'s family that has these sizes.
    pub(super) fn reshape(
        &self,
        shape: ImageShape,
        data_dwords: u8,
        address_dwords: u8,
    ) -> Option<InstructionId> {
        let mut shapes =
            self.image_family(shape).shapes.iter().map(|&index| self.image_shapes[index as usize]);
        let found = shapes.find(|shape| {
            shape.data_dwords == data_dwords && shape.address_dwords == address_dwords
        });
        found.map(|shape| shape.instruction)
    }
}

impl Dimension {
    fn new(record: Record) -> Self {
        Self {
            name: record.string("AsmSuffix").unwrap_or_default().to_owned(),
            code: small_number(record, "Encoding").into(),
            coordinates: small_number(record, "NumCoords"),
            gradients: small_number(record, "NumGradients"),
            is_multisampled: record.flag("MSAA"),
        }
    }
}

impl ImageFamily {
    fn new(operation: Record, encoding: Record) -> Self {
        Self {
            extra_arguments: small_number(operation, "NumExtraArgs"),
            has_coordinates: operation.flag("Coordinates"),
            has_level: operation.flag("LodOrClampOrMip"),
            has_gradients: operation.flag("Gradients"),
            has_short_gradients: operation.flag("G16"),
            needs_multisampling: operation.flag("MSAA"),
            ray_a16: operation.flag("BVH").then(|| operation.name().ends_with("_a16")),
            is_scattered: encoding.name().ends_with("NSA") || encoding.name().ends_with("Gfx12"),
            shapes: Vec::new(),
        }
    }
}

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

    fn new(record: Record, flag_positions: &[(usize, Trait)]) -> Self {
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
fn target_flag_positions(records: &Records) -> Vec<(usize, Trait)> {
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

fn small_number(record: Record, field: &str) -> u8 {
    record.int(field).unwrap_or(0) as u8
}
