//! What the records say about AMDGPU's instructions beyond the target-independent model.
//! It is gathered at index time and stored with that model.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Record, Records};

use super::traits::{Traits, target_flag_positions};
use super::vocabulary::Vocabulary;
use crate::model::{InstructionId, Isa, Lazy};

#[derive(Serialize, Deserialize)]
pub(super) struct AmdgpuData {
    pub(super) release: u32,
    pub(super) dimensions: Vec<Dimension>,
    /// This is indexed by `InstructionId`.
    traits: Vec<Traits>,
    /// These are sorted by instruction, for a binary search.
    image_shapes: Lazy<Vec<ImageShape>>,
    image_families: Lazy<Vec<ImageFamily>>,
    pub(super) vocabulary: Vocabulary,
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

impl AmdgpuData {
    pub(super) fn gather(records: &Records, isa: &Isa) -> Self {
        let mut data = Self {
            release: records.dialect().version(),
            dimensions: records.derived_from("AMDGPUDimProps").map(Dimension::new).collect(),
            traits: Vec::new(),
            image_shapes: Lazy::default(),
            image_families: Lazy::default(),
            vocabulary: Vocabulary::gather(isa),
        };
        let flag_positions = target_flag_positions(records);
        let mut families = FxHashMap::default();
        for instruction in isa.instructions() {
            let record = instruction.encoding().and_then(|_| records.get(instruction.name()));
            data.traits.push(
                record.map(|record| Traits::new(record, &flag_positions)).unwrap_or_default(),
            );
            if let Some(record) = record
                && let (Some(operation), Some(encoding)) =
                    (record.record("BaseOpcode"), record.record("MIMGEncoding"))
            {
                let family =
                    *families.entry((operation.id(), encoding.id())).or_insert_with(|| {
                        data.image_families.push(ImageFamily::new(operation, encoding));
                        data.image_families.len() - 1
                    });
                data.image_families[family].shapes.push(data.image_shapes.len() as u32);
                data.image_shapes.push(ImageShape {
                    instruction: instruction.id(),
                    family: family as u16,
                    data_dwords: small_number(record, "VDataDwords"),
                    address_dwords: small_number(record, "VAddrDwords"),
                });
            }
        }
        data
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

fn small_number(record: Record, field: &str) -> u8 {
    record.int(field).unwrap_or(0) as u8
}
