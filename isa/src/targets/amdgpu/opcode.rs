//! What sets one instruction record apart from the others that share its [`Plan`].

use std::sync::Arc;

use super::data::{AmdgpuData, ImageShape};
use super::gpu::Gpu;
use super::kind::Kinds;
use super::plan::{Plan, Plans};
use super::registers::Register;
use super::traits::{Trait, Traits};
use super::value::MOST_OPERANDS;
use super::vocabulary::{split_mnemonic, split_suffix};
use crate::model::{Instruction, InstructionId};

pub(super) struct Opcode {
    pub(super) instruction: InstructionId,
    pub(super) mnemonic: Box<str>,
    /// What an assembled word starts from.
    pub(super) blank_word: u128,
    pub(super) image: Option<ImageShape>,
    pub(super) plan: Arc<Plan>,
}

/// Where a packed instruction keeps `op_sel_hi` of each source.
const OP_SEL_HI_BITS: u128 = 1 << 59 | 1 << 60 | 1 << 14;

impl Opcode {
    /// Gives `None` for a record with no encoding, or larger than any real one.
    pub(super) fn compile(
        instruction: Instruction,
        data: &AmdgpuData,
        gpu: &Gpu,
        kinds: &Kinds,
        plans: &Plans,
    ) -> Option<Self> {
        let encoding = instruction.encoding().filter(|it| {
            it.size() <= size_of::<u128>() && instruction.operands().len() <= MOST_OPERANDS
        })?;
        let (mnemonic, operand_text) = split_mnemonic(instruction.asm_string());
        let mut traits = data.traits(instruction.id());
        add_quirks(&mut traits, split_suffix(mnemonic).0, gpu);
        let has_brain_dot = instruction.asm_string().contains("v_dual_dot2acc_f32_bf16");
        traits.set(Trait::StaysLongDual, gpu.gfx1250 && has_brain_dot);
        Some(Self {
            instruction: instruction.id(),
            mnemonic: mnemonic.into(),
            blank_word: encoding.blank() | customary_bits(traits, gpu) & encoding.ignored(),
            image: data.image_shape(instruction.id()),
            plan: plans.get(instruction, encoding, operand_text, traits, gpu, kinds),
        })
    }
}

/// The traits that no record states. This file is the only place that knows instructions by name.
fn add_quirks(traits: &mut Traits, name: &str, gpu: &Gpu) {
    traits.set(Trait::VectorAlu, name.starts_with("v_"));
    traits.set(Trait::Reversed, name.contains("rev_") && !name.contains("bfrev"));
    traits.set(
        Trait::ShiftsPair,
        matches!(name, "v_lshlrev_b64" | "v_lshrrev_b64" | "v_ashrrev_i64"),
    );
    traits.set(Trait::WritesLane, name == "v_writelane_b32");
    traits.set(Trait::PermutesLanes, name.starts_with("v_permlane") && !name.contains("swap"));
    traits.set(Trait::IndexesSource, name.starts_with("v_movrels"));
    traits.set(Trait::MovesAccumulator, name.starts_with("v_accvgpr"));
    traits.set(Trait::NegatesByLaneGroup, gpu.gfx940 && name.starts_with("v_mfma_f64"));
    traits.set(Trait::SizedByFormats, name.starts_with("v_mfma") && name.ends_with("_f8f6f4"));
    traits.set(Trait::WaitsOnRegister, name.starts_with("s_waitcnt_"));
    traits.set(Trait::SynchronizesWaves, name.starts_with("ds_gws"));
    traits.set(Trait::LoadsToLds, name.contains("_load_") && name.contains("_to_lds"));
    traits.set(Trait::TakesOddTuple, name == "ds_read_b96_tr_b6");
}

/// Bits that the hardware ignores, and that AMD's assemblers set all the same.
fn customary_bits(traits: Traits, gpu: &Gpu) -> u128 {
    match traits.has(Trait::Vop3) {
        true if traits.has_any([Trait::Vop3Packed, Trait::MovesAccumulator]) => OP_SEL_HI_BITS,
        true if traits.has(Trait::WritesExec) && gpu.generation >= 10 => {
            Register::EXEC_LO.code(gpu).into()
        }
        _ => 0,
    }
}
