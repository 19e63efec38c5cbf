//! What a row of an operand table is told about the operand that it is to spell.

use std::sync::Arc;

use super::table::split_template;
use super::{Registers, Spelling};
use crate::machine::Machine;
use crate::model::{OperandKind, Register};

/// A row gives `None` for an operand that it cannot spell after all.
pub(crate) type Spell = fn(Site) -> Option<Arc<dyn Spelling>>;

/// A kind of operand, in a field of some shape, on one CPU.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) machine: &'a Machine,
    pub(crate) kind: &'a OperandKind,
    /// The word holds these bits of the operand's field. They are 0 if it has no field.
    pub(crate) stored_bits: u64,
}

impl<'a> Site<'a> {
    /// The field's width, if the word holds all of it and it is narrow enough to be scaled.
    pub(crate) fn width(self) -> Option<u8> {
        let width = self.stored_bits.trailing_ones();
        let is_whole = width == self.stored_bits.count_ones();
        (is_whole && (1..32).contains(&width)).then_some(width as u8)
    }

    /// The template arguments of the `PrintMethod`, such as the `8` of `printImmScale<8>`.
    pub(crate) fn print_arguments(self) -> &'a str {
        split_template(&self.kind.print_method).1
    }

    /// The members of the operand's register class, each printed by the first of its `names`.
    pub(crate) fn registers(self, names: impl Fn(&Register) -> Vec<String>) -> Option<Registers> {
        let (isa, prefix) = (self.machine.isa(), self.machine.conventions().register_prefix);
        let class = isa.register_class(self.kind.register_class?);
        Some(Registers::new(isa, class, self.stored_bits, prefix, names))
    }
}
