//! What X86's scheduling predicates ask of an instruction.

use super::operation::{Operation, Role};
use super::records::Plan;
use super::registers::Register;
use crate::cost_style::{CostStyle, Instance};
use crate::model::{Id, Isa, RegisterId};
use crate::syntax::MachineOperand;

/// A condition's number is its place here.
const CONDITIONS: [&str; 16] =
    ["O", "NO", "B", "AE", "E", "NE", "BE", "A", "S", "NS", "P", "NP", "L", "GE", "LE", "G"];
const LOCK: u8 = 0xf0;
const OTHER_PREFIXES: [u8; 10] = [0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3];

pub(super) struct X86Costs;

impl CostStyle for X86Costs {
    fn constant(&self, name: &str) -> Option<i64> {
        let name = name.strip_prefix("X86::COND_")?;
        CONDITIONS.iter().position(|&it| it == name).map(|it| it as i64)
    }

    fn holds(&self, function: &str, instance: Instance) -> Option<bool> {
        let after_others = instance.bytes.iter().find(|it| !OTHER_PREFIXES.contains(it));
        (function == "X86_MC::hasLockPrefix").then_some(after_others == Some(&LOCK))
    }
}

pub(super) fn machine_operands(
    isa: &Isa,
    plan: Plan,
    operation: &Operation,
) -> Vec<MachineOperand> {
    let register = |wanted: Register| {
        let index = plan.data.registers.iter().position(|&it| it == wanted);
        MachineOperand::Register(index.map(RegisterId::new))
    };
    let (address, mut operands) = (&operation.address, Vec::new());
    for (operand, index) in isa.instruction(plan.instruction).operands().iter().zip(0..) {
        let slot = plan.slots.iter().find(|it| it.operand == operand.tied_to.unwrap_or(index));
        match slot.map(|it| it.role) {
            Some(Role::Memory) => operands.extend([
                register(address.base),
                MachineOperand::Immediate(1 << address.shift),
                register(address.index),
                MachineOperand::Immediate(address.displacement),
                register(address.segment),
            ]),
            Some(role) if role.is_register() => operands.push(register(operation.register(role))),
            Some(role) if !role.is_address() => {
                operands.push(MachineOperand::Immediate(operation.number(role)));
            }
            _ => {
                let parts = isa.operand_kind(operand.kind).parts.len().max(1);
                operands.extend(std::iter::repeat_n(MachineOperand::Unknown, parts));
            }
        }
    }
    operands
}
