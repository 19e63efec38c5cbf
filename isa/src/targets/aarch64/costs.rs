//! The functions that AArch64's scheduling predicates call.

use super::modifiers::{EXTENSIONS, SHIFTS};
use crate::cost_style::{CostStyle, Instance};
use crate::syntax::MachineOperand;

pub(super) struct AArch64Costs;

impl CostStyle for AArch64Costs {
    /// The shifts and then the extensions are one enum.
    fn constant(&self, name: &str) -> Option<i64> {
        let name = name.strip_prefix("AArch64_AM::")?;
        let position =
            SHIFTS.iter().chain(&EXTENSIONS).position(|it| it.eq_ignore_ascii_case(name));
        position.map(|it| it as i64)
    }

    fn mapped(&self, function: &str, operand: i64) -> Option<i64> {
        let extension = |number: i64| SHIFTS.len() as i64 + (number & 7);
        Some(match function.strip_prefix("AArch64_AM::")? {
            "getShiftType" => operand >> 6 & 7,
            "getShiftValue" => operand & 63,
            "getArithExtendType" => extension(operand >> 3),
            "getArithShiftValue" => operand & 7,
            "getMemExtendType" => extension(operand >> 1),
            "getMemDoShift" => operand & 1,
            _ => return None,
        })
    }

    fn holds(&self, function: &str, instance: Instance) -> Option<bool> {
        let classes: &[&str] = match function.strip_prefix("AArch64_MC::")? {
            "isHForm" => &["FPR16"],
            "isQForm" => &["FPR128"],
            "isFpOrNEON" => &["FPR8", "FPR16", "FPR32", "FPR64", "FPR128"],
            _ => return None,
        };
        let (isa, operands) = (instance.instruction.isa(), (instance.operands)()?);
        let classes = classes.iter().filter_map(|name| isa.find_register_class(name));
        let mut members = classes.flat_map(|class| &isa.register_class(class).members);
        Some(members.any(|&it| operands.contains(&MachineOperand::Register(Some(it)))))
    }
}
