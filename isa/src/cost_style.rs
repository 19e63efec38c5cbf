//! The C++ that a target's scheduling predicates call, where it only looks at the instruction.

use crate::model::{Instruction, InstructionId};
use crate::syntax::MachineOperand;

/// An instruction whose operands are known.
#[derive(Clone, Copy)]
pub(crate) struct Instance<'a> {
    pub(crate) instruction: Instruction<'a>,
    pub(crate) bytes: &'a [u8],
    /// They are worked out only for an instruction whose cost depends on them.
    pub(crate) operands: &'a dyn Fn() -> Option<&'a [MachineOperand]>,
}

/// Names are as the records write them, with their scopes. `None` leaves the choice open.
pub(crate) trait CostStyle: Sync {
    /// The value of a constant that `CheckImmOperand_s` names.
    fn constant(&self, _name: &str) -> Option<i64> {
        None
    }

    /// What a `FunctionMapper` makes of an operand.
    fn mapped(&self, _function: &str, _operand: i64) -> Option<i64> {
        None
    }

    /// What the function of a `CheckFunctionPredicate` says.
    fn holds(&self, _function: &str, _instance: Instance) -> Option<bool> {
        None
    }

    /// Another record with the same bits and text. It counts if a model leaves this one out.
    fn twin(&self, _instruction: Instruction) -> Option<InstructionId> {
        None
    }

    /// Some text, in lower case, that every statement has which changes the cost of later ones.
    fn state_marker(&self) -> Option<&'static str> {
        None
    }

    /// The record whose cost an instruction has after those before it. `state` starts as 0.
    fn scheduled_as(&self, _instance: Instance, _state: &mut u64) -> Option<InstructionId> {
        None
    }
}

pub(crate) struct PlainCosts;

impl CostStyle for PlainCosts {}
