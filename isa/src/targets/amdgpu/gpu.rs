//! The few things about a GPU that operand syntax depends on, looked up once.

use std::ops::RangeInclusive;

use super::data::{AmdgpuData, Dimension};
use crate::machine::Machine;

pub(super) const WAVE32: &str = "FeatureWavefrontSize32";
pub(super) const WAVE64: &str = "FeatureWavefrontSize64";

pub(super) struct Gpu {
    pub(super) name: String,
    /// The 9 of gfx9.
    pub(super) generation: u8,
    /// The LLVM release of the tree, where releases spell things differently.
    pub(super) release: u32,
    pub(super) dimensions: Vec<Dimension>,
    pub(super) wave32: bool,
    pub(super) wave64: bool,
    /// CDNA 2 or later.
    pub(super) gfx90a: bool,
    /// CDNA 3 or later.
    pub(super) gfx940: bool,
    /// RDNA 2 or later.
    pub(super) gfx10_b: bool,
    pub(super) gfx1250: bool,
    pub(super) inverse_two_pi: bool,
    pub(super) vop3_literals: bool,
    pub(super) long_literals: bool,
    pub(super) integer_clamp: bool,
    pub(super) scalar_dpp_src1: bool,
    pub(super) mfma_inline_bug: bool,
    pub(super) xnack_mask: bool,
    pub(super) gds: bool,
    pub(super) packed_d16: bool,
    pub(super) g16: bool,
    /// Image addresses may be scattered over any registers.
    pub(super) nsa: bool,
    /// The last scattered address may be a tuple.
    pub(super) partial_nsa: bool,
}

impl Gpu {
    pub(super) fn new(machine: &Machine, data: &AmdgpuData) -> Self {
        let has = |feature: &str| machine.has(feature);
        let generation = (9..=15)
            .rev()
            .find(|generation| has(&format!("FeatureGFX{generation}")))
            .unwrap_or(if has("FeatureVolcanicIslands") {
                8
            } else if has("FeatureSeaIslands") {
                7
            } else {
                6
            });
        Self {
            name: machine.title().to_owned(),
            generation,
            release: data.release,
            dimensions: data.dimensions.clone(),
            wave32: has(WAVE32),
            wave64: has(WAVE64),
            gfx90a: has("FeatureGFX90AInsts"),
            gfx940: has("FeatureGFX940Insts"),
            gfx10_b: has("FeatureGFX10_BEncoding"),
            gfx1250: has("FeatureGFX1250Insts"),
            inverse_two_pi: has("FeatureInv2PiInlineImm"),
            vop3_literals: has("FeatureVOP3Literal"),
            long_literals: has("Feature64BitLiterals"),
            integer_clamp: has("FeatureIntClamp"),
            scalar_dpp_src1: has("FeatureDPPSrc1SGPR"),
            mfma_inline_bug: has("FeatureMFMAInlineLiteralBug"),
            xnack_mask: (8..=9).contains(&generation)
                && (has("FeatureSupportsXNACK") || has("FeatureXNACK")),
            // Every GPU had it before the records began to say so.
            gds: has("FeatureGDS") || machine.isa().feature("FeatureGDS").is_none(),
            packed_d16: generation >= 8 && !has("FeatureUnpackedD16VMem"),
            g16: has("FeatureG16"),
            nsa: has("FeatureNSAEncoding"),
            partial_nsa: has("FeaturePartialNSAEncoding"),
        }
    }

    pub(super) fn is(&self, generations: RangeInclusive<u8>) -> bool {
        generations.contains(&self.generation)
    }

    pub(super) fn scalar_registers(&self) -> u32 {
        match self.generation {
            ..=7 => 104,
            8 | 9 => 102,
            _ => 106,
        }
    }

    /// The length is in bytes, and includes a literal.
    pub(super) fn longest_instruction(&self) -> usize {
        match (self.nsa, self.vop3_literals) {
            (true, _) => 20,
            (false, _) if self.generation >= 12 && self.release >= 21 => 16,
            (false, true) => 12,
            (false, false) if self.gfx940 && self.release >= 20 => 16,
            (false, false) => 8,
        }
    }

    pub(super) fn dimension(&self, code: u32) -> Option<&Dimension> {
        self.dimensions.iter().find(|dimension| dimension.code == code)
    }
}
