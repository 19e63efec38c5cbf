//! Most integer instructions have a second record for 64-bit registers, and a model may list only that.

use crate::cost_style::CostStyle;
use crate::model::{Instruction, InstructionId};

pub(super) struct PowerPcCosts;

impl CostStyle for PowerPcCosts {
    /// That of `SUBF` is `SUBF8`, and that of `SUBF_rec` is `SUBF8_rec`.
    fn twin(&self, instruction: Instruction) -> Option<InstructionId> {
        let name = instruction.name();
        let (stem, suffix) = name.split_at(name.find('_').unwrap_or(name.len()));
        let twin = instruction.isa().find(&format!("{stem}8{suffix}"))?;
        (twin.mnemonic() == instruction.mnemonic()).then(|| twin.id())
    }
}
