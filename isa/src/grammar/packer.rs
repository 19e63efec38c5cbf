//! Turns operations into bytes, with a plan for each instruction that is made on first use.

use std::sync::{Arc, OnceLock};

use super::Operation;
use super::plan::Plan;
use crate::machine::Machine;
use crate::memo::Memo;
use crate::model::{FormatId, InstructionId, Isa};
use crate::operands::{OperandTables, Spellings, Value};
use crate::syntax::Encoded;

pub(crate) struct Packer {
    pub(crate) machine: Arc<Machine>,
    pub(super) spellings: Spellings,
    by_format: Memo<FormatId, Arc<Plan>>,
    by_instruction: Vec<OnceLock<Arc<Plan>>>,
}

impl Packer {
    pub(super) fn new(machine: Arc<Machine>, operands: OperandTables) -> Packer {
        Packer {
            spellings: Spellings::new(Arc::clone(&machine), operands),
            by_format: Memo::new(),
            by_instruction: machine.isa().instructions().map(|_| OnceLock::new()).collect(),
            machine,
        }
    }

    pub(crate) fn isa(&self) -> &Isa {
        self.machine.isa()
    }

    #[inline]
    pub(crate) fn pack(&self, operation: &Operation) -> Encoded {
        let instruction = self.isa().instruction(operation.instruction);
        let blank = instruction.encoding().map_or(0, |encoding| encoding.blank());
        self.machine
            .encoded(instruction, self.plan(instruction.id()).pack(blank, &operation.values))
    }

    /// Where the operand or part of this name is among an operation's values. It searches.
    pub(crate) fn position(&self, id: InstructionId, name: &str) -> Option<usize> {
        let plan = self.plan(id);
        plan.slots.iter().position(|slot| slot.name == name).or_else(|| {
            let operands = self.isa().instruction(id).operands();
            plan.only_slot(operands.iter().position(|operand| operand.name == name)?)
        })
    }

    /// What each value of an operation is in its field. There are zeros after the last.
    pub(crate) fn fields(&self, operation: &Operation) -> [u64; 8] {
        let slots = &self.plan(operation.instruction).slots;
        std::array::from_fn(|at| {
            slots.get(at).map_or(0, |it| it.encode(operation.values[at]) & it.stored_bits())
        })
    }

    /// The values of an operation that are registers, with their positions.
    pub(crate) fn registers(&self, operation: &Operation) -> impl Iterator<Item = (usize, Value)> {
        let slots = &self.plan(operation.instruction).slots;
        let values = operation.values.iter().copied().enumerate();
        values.filter(|&(at, _)| self.isa().operand_kind(slots[at].kind).register_class.is_some())
    }

    #[inline]
    pub(super) fn plan(&self, id: InstructionId) -> &Plan {
        self.by_instruction[id.index()].get_or_init(|| {
            let instruction = self.isa().instruction(id);
            let build = |_: &FormatId| Plan::new(instruction, &self.spellings).into();
            self.by_format.get(instruction.format(), build)
        })
    }
}
