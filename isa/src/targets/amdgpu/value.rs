//! The values of an instruction's operands.

use std::ops::{Index, IndexMut};

use super::constant::Constant;
use super::registers::Register;

pub(super) const MOST_OPERANDS: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Value {
    /// Counts as 0, or as `off`.
    #[default]
    Absent,
    Number(u32),
    Register(Register),
    Constant(Constant),
}

/// The values are indexed like the slots of a plan.
#[derive(Clone, Default)]
pub(super) struct Operands(pub(super) [Value; MOST_OPERANDS]);

impl Value {
    pub(super) fn number(self) -> u32 {
        if let Self::Number(number) = self { number } else { 0 }
    }

    pub(super) fn register(self) -> Option<Register> {
        if let Self::Register(register) = self { Some(register) } else { None }
    }

    pub(super) fn literal(self) -> Option<u64> {
        if let Self::Constant(constant) = self { constant.literal() } else { None }
    }

    pub(super) fn is_long_literal(self) -> bool {
        matches!(self, Self::Constant(Constant::LongLiteral(_)))
    }
}

impl Index<usize> for Operands {
    type Output = Value;

    fn index(&self, index: usize) -> &Value {
        &self.0[index]
    }
}

impl IndexMut<usize> for Operands {
    fn index_mut(&mut self, index: usize) -> &mut Value {
        &mut self.0[index]
    }
}
