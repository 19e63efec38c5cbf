//! Tells whether a variant's predicate holds for an instruction, as far as that can be known.

use crate::cost_style::{CostStyle, Instance};
use crate::model::schedule::{Relation, Schedule, Test};
use crate::model::{InstructionId, RegisterId, TestId};
use crate::syntax::MachineOperand;

/// A predicate with more parts than this is left open. LLVM's largest has under a hundred.
const MOST_STEPS: usize = 1000;

pub(super) struct Judge<'a, 'j> {
    pub(super) schedule: &'a Schedule,
    pub(super) style: &'a dyn CostStyle,
    pub(super) instruction: InstructionId,
    pub(super) instance: Option<Instance<'j>>,
}

impl Judge<'_, '_> {
    pub(super) fn verdict(&self, test: TestId) -> Option<bool> {
        self.within(test, &mut { MOST_STEPS })
    }

    fn within(&self, test: TestId, steps: &mut usize) -> Option<bool> {
        *steps = steps.checked_sub(1)?;
        match &self.schedule.tests[test.index()] {
            Test::Constant(holds) => Some(*holds),
            Test::Not(inner) => self.within(*inner, steps).map(|it| !it),
            Test::All(parts) => self.has_any(parts, false, steps).map(|it| !it),
            Test::Any(parts) => self.has_any(parts, true, steps),
            Test::Opcode(opcodes) => Some(opcodes.contains(&self.instruction)),
            Test::Switch { cases, default } => {
                let case = cases.iter().find(|it| it.0.contains(&self.instruction));
                self.within(case.map_or(*default, |it| it.1), steps)
            }
            Test::OperandCount(count) => Some((self.instance?.operands)()?.len() == *count),
            Test::IsRegister(at) => Some(matches!(self.operand(*at)?, MachineOperand::Register(_))),
            Test::IsImmediate(at) => {
                Some(matches!(self.operand(*at)?, MachineOperand::Immediate(_)))
            }
            Test::SameRegister(first, second) => {
                Some(self.register(*first)? == self.register(*second)?)
            }
            Test::Register(at, register) => Some(self.register(*at)? == *register),
            Test::Immediate { operand, function, relation } => {
                self.compare(*operand, function, relation)
            }
            Test::Function(name) => self.style.holds(name, self.instance?),
            Test::OnlyInCompiler => self.instance.map(|_| false),
            Test::Code => None,
        }
    }

    fn has_any(&self, parts: &[TestId], wanted: bool, steps: &mut usize) -> Option<bool> {
        let mut otherwise = Some(false);
        for &part in parts {
            match self.within(part, steps) {
                Some(verdict) if verdict == wanted => return Some(true),
                Some(_) => {}
                None => otherwise = None,
            }
        }
        otherwise
    }

    fn operand(&self, at: usize) -> Option<MachineOperand> {
        (self.instance?.operands)()?.get(at).copied().filter(|&it| it != MachineOperand::Unknown)
    }

    fn register(&self, at: usize) -> Option<Option<RegisterId>> {
        let MachineOperand::Register(register) = self.operand(at)? else { return None };
        Some(register)
    }

    fn compare(&self, at: usize, function: &str, relation: &Relation) -> Option<bool> {
        let MachineOperand::Immediate(value) = self.operand(at)? else { return None };
        let value = if function.is_empty() { value } else { self.style.mapped(function, value)? };
        Some(match relation {
            Relation::Equal(other) => value == *other,
            Relation::Named(name) => {
                value == name.parse().ok().or_else(|| self.style.constant(name))?
            }
            Relation::Less(other) => value < *other,
            Relation::Greater(other) => value > *other,
            Relation::NotZero => value != 0,
        })
    }
}
