//! Combinations of operands that the assembler refuses though each is in range.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Records;

use crate::machine::Machine;
use crate::model::Instruction;
use crate::syntax::Miss;
use crate::text::{Grammar, Operation, Value};

/// Which of an instruction's operands must differ from its first.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Rules {
    differs_from_first_source: bool,
    differs_from_second_source: bool,
    differs_from_mask: bool,
    /// T-Head's paired loads may not have all three registers equal.
    differs_from_either: bool,
    /// The last operand, where it has no field and one possible value.
    last_operand: Option<u8>,
}

impl Rules {
    pub(super) fn capture(records: &Records, instruction: Instruction) -> Rules {
        let constraint = records.get(instruction.name()).and_then(|it| it.record("RVVConstraint"));
        let bits = constraint.and_then(|constraint| constraint.int("Value")).unwrap_or(0);
        let name = instruction.name();
        Rules {
            differs_from_first_source: bits & 1 != 0
                || name == "CM_MVSA01"
                || name.ends_with("_VX_M_T"),
            differs_from_second_source: bits & 2 != 0,
            differs_from_mask: bits & 4 != 0,
            differs_from_either: matches!(name, "TH_LWD" | "TH_LWUD" | "TH_LDD"),
            last_operand: match name {
                "TH_LWD" | "TH_LWUD" | "TH_SWD" => Some(3),
                "TH_LDD" | "TH_SDD" => Some(4),
                _ => None,
            },
        }
    }

    #[inline]
    pub(super) fn check(
        self,
        grammar: &Grammar,
        machine: &Machine,
        operation: &Operation,
    ) -> Result<(), Miss> {
        if self == Rules::default() {
            return Ok(());
        }
        self.objection(grammar, machine, operation).map_or(Ok(()), |reason| {
            Err(Miss::Invalid { instruction: Some(operation.instruction), reason })
        })
    }

    #[inline]
    pub(super) fn fill_in(self, operation: &mut Operation) {
        if let Some((value, last)) = self.last_operand.zip(operation.values.last_mut()) {
            *last = value.into();
        }
    }

    fn objection(
        self,
        grammar: &Grammar,
        machine: &Machine,
        operation: &Operation,
    ) -> Option<String> {
        let last = operation.values.last().copied();
        if let Some(only) = self.last_operand.filter(|&only| last != Some(only.into())) {
            return Some(format!("the last operand must be {only}"));
        }
        let mut registers = grammar.registers(machine, operation);
        let (_, destination) = registers.next()?;
        let (first_position, first) = registers.next()?;
        let second = registers.next().filter(|&(position, _)| position == first_position + 1);
        let overlaps_second = second.is_some_and(|(_, second)| second == destination);
        let is_v0 = |value: Value| {
            machine.isa().registers().get(value as usize).is_some_and(|it| it.name == "V0")
        };
        let last_register = grammar.registers(machine, operation).last().map(|(_, value)| value);

        let reason = if (self.differs_from_first_source && first == destination)
            || (self.differs_from_second_source && overlaps_second)
        {
            "the destination register must not overlap the others"
        } else if self.differs_from_mask && last_register == Some(destination) && is_v0(destination)
        {
            "the destination register must not overlap the mask, v0"
        } else if self.differs_from_either && first == destination && overlaps_second {
            "the two destinations and the base must not all be one register"
        } else {
            return None;
        };
        Some(reason.to_owned())
    }
}
