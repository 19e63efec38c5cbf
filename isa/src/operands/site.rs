//! What a row of an operand table is told about the operand that it is to spell.

use std::sync::Arc;

use super::table::split_template;
use super::{Registers, Spelling};
use crate::machine::Machine;
use crate::model::{OperandKind, Register, low_bits};

/// A row gives `None` for an operand that it cannot spell after all.
pub(crate) type Spell = fn(Site) -> Option<Arc<dyn Spelling>>;

/// A kind of operand, in a field of some shape, on one CPU.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) machine: &'a Machine,
    pub(crate) kind: &'a OperandKind,
    pub(crate) shape: Shape,
    /// Spells any other operand on this CPU, such as a part of this one.
    pub(crate) speller: &'a dyn Speller,
}

pub(crate) trait Speller {
    fn spell(&self, site: Site) -> Option<Arc<dyn Spelling>>;
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    /// The word holds these bits of the operand's field. They are 0 if it has no field.
    pub(crate) stored_bits: u64,
    /// If the parts have fields of their own, the operand's is all of those, the first lowest.
    pub(crate) part_widths: [u8; 4],
}

impl Shape {
    pub(crate) fn whole(stored_bits: u64) -> Shape {
        Shape { stored_bits, ..Shape::default() }
    }

    /// The lowest bit and the width of a part, if the parts have fields of their own.
    pub(crate) fn part_place(self, index: usize) -> Option<(u8, u8)> {
        let width = *self.part_widths.get(index).filter(|_| self.part_widths != [0; _])?;
        Some((self.part_widths[..index].iter().sum(), width))
    }
}

impl<'a> Site<'a> {
    pub(crate) fn stored_bits(self) -> u64 {
        self.shape.stored_bits
    }

    /// The field's width, if the word holds all of it and it is narrow enough to be scaled.
    pub(crate) fn width(self) -> Option<u8> {
        let width = self.stored_bits().trailing_ones();
        let is_whole = width == self.stored_bits().count_ones();
        (is_whole && (1..32).contains(&width)).then_some(width as u8)
    }

    /// The template arguments of the `PrintMethod`, such as the `8` of `printImmScale<8>`.
    pub(crate) fn print_arguments(self) -> &'a str {
        split_template(&self.kind.print_method).1
    }

    /// The template argument of the `DecoderMethod` at this position, if it is a number.
    pub(crate) fn decoder_argument(self, index: usize) -> Option<i64> {
        split_template(&self.kind.decoder_method).1.split(',').nth(index)?.trim().parse().ok()
    }

    /// The members of the operand's register class, each printed by the first of its `names`.
    pub(crate) fn registers(self, names: impl Fn(&Register) -> Vec<String>) -> Option<Registers> {
        self.numbered_registers(|register| (register.encoding, names(register)))
    }

    /// Works like [`Site::registers`], where a field does not hold a register's `HWEncoding`.
    pub(crate) fn numbered_registers(
        self,
        describe: impl Fn(&Register) -> (u16, Vec<String>),
    ) -> Option<Registers> {
        let (isa, prefix) = (self.machine.isa(), self.machine.register_prefix());
        let class = isa.register_class(self.kind.register_class?);
        Some(Registers::numbered(isa, class, self.stored_bits(), prefix, describe))
    }

    pub(crate) fn spelling(self) -> Option<Arc<dyn Spelling>> {
        self.speller.spell(self)
    }

    pub(crate) fn with_kind<'b>(self, kind: &'b OperandKind, stored_bits: u64) -> Site<'b>
    where
        'a: 'b,
    {
        Site {
            machine: self.machine,
            kind,
            shape: Shape::whole(stored_bits),
            speller: self.speller,
        }
    }

    /// An entry of the operand's `MIOperandInfo`, unless that has parts itself.
    pub(crate) fn part(self, index: usize) -> Option<Site<'a>> {
        let kind = self.machine.isa().operand_kind(self.kind.parts.get(index)?.1);
        let (low, width) = self.shape.part_place(index).unwrap_or((0, 0));
        let stored_bits = self.stored_bits().checked_shr(low.into()).unwrap_or(0) & low_bits(width);
        kind.parts.is_empty().then(|| self.with_kind(kind, stored_bits))
    }
}
