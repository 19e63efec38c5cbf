//! A vector instruction's cost depends on the last `vsetvli`, so it takes that of a pseudo.

use super::data::RiscvData;
use super::vector_pseudos::VectorPseudos;
use crate::cost_style::{CostStyle, Instance};
use crate::model::schedule::entry;
use crate::model::{InstructionId, is_named, sign_extended};
use crate::syntax::MachineOperand;

/// The state is `vtype` with this bit.
const IS_SET: u64 = 1 << 8;

pub(super) struct RiscvCosts;

impl CostStyle for RiscvCosts {
    fn state_marker(&self) -> Option<&'static str> {
        Some("vset")
    }

    fn scheduled_as(&self, instance: Instance, state: &mut u64) -> Option<InstructionId> {
        let instruction = instance.instruction;
        if matches!(instruction.name(), "VSETVLI" | "VSETIVLI")
            && let Some(&MachineOperand::Immediate(vtype)) = (instance.operands)()?.get(2)
        {
            *state = IS_SET | vtype as u64 & 0x3f;
        }
        if *state == 0 {
            return None;
        }
        let data = instruction.isa().target_data.get::<RiscvData>().ok()?;
        let pseudos = data.vector_pseudos.get::<VectorPseudos>().ok()?;
        let find = |grouping: i64, width: u64| {
            entry(&pseudos, &(instruction.id(), grouping as u8 & 7, width as u8)).copied()
        };
        let (grouping, width) = (sign_extended(*state as i64, 3), 8 << (*state >> 3 & 3));
        match own_width(instruction.name()) {
            // A load or a store keeps the ratio of the width to the grouping.
            Some(own) => {
                find(grouping + i64::from(own.ilog2()) - i64::from(u64::ilog2(width)), own)
            }
            None => find(grouping, width).or_else(|| find(grouping, 0)),
        }
    }
}

/// The bits of an element, if a load or a store says so itself.
fn own_width(record: &str) -> Option<u64> {
    if matches!(record, "VLM_V" | "VSM_V") {
        return Some(8);
    }
    let digits = record.strip_suffix("_V")?.trim_start_matches(char::is_alphabetic);
    digits.parse().ok().filter(|&it| it > 0 && is_named("VLE*|VSE*|VLSE*|VSSE*", record))
}
