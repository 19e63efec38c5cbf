//! The kinds of operand. Each turns arguments into the field that `Inst` takes its bits from, and
//! that field into text. `table` chooses one for an operand's record.

mod address;
mod distance;
mod element;
mod list;
mod modified;
mod number;
mod offset;
mod register;
mod shift;
mod system;
mod table;
mod vector;

pub(super) use self::modified::thumb_constant;
pub(super) use self::register::Successor;
pub(super) use self::shift::decode_shift;
pub(super) use self::table::{Site, kind_of};
pub(super) use self::vector::{Structure, VectorList};
use super::arguments::Arguments;
use super::registers::{File, Names};
use crate::syntax::Line;

pub(super) trait Kind: Send + Sync {
    /// Takes the operand's arguments, and gives its field.
    fn read(&self, arguments: &mut Arguments) -> Option<u32>;

    fn print(&self, field: u32, out: &mut Writer);

    /// Completes "the operand must be ...".
    fn expectation(&self, names: &Names) -> String;

    /// The part of an address that is at fault after this many arguments, and what it must be.
    fn faulty_part(&self, _read: usize, _names: &Names) -> Option<(&'static str, String)> {
        None
    }

    fn judge(&self, _field: u32) -> Verdict {
        Verdict::Valid
    }

    /// Where several forms fit a statement, those whose operands have an earlier turn win.
    fn turn(&self) -> Turn {
        Turn::Plain
    }

    /// The register that an address starts from.
    fn base(&self, _field: u32) -> Option<u32> {
        None
    }

    /// The vector register in an address.
    fn vector(&self, _field: u32) -> Option<u32> {
        None
    }

    /// If an alias writes the negative or the inverse of its record's number, gives the latter.
    fn complement(&self, _written: i64) -> Option<u32> {
        None
    }

    /// A field that makes an example that reads well, if most do not.
    fn example(&self) -> Option<u32> {
        None
    }
}

/// What a decoder makes of a field, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Valid,
    /// It is printed, but the architecture does not say what it does.
    Unpredictable,
    Invalid,
    /// Another record has these bits.
    Foreign,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    Early,
    Plain,
    Late,
    Last,
}

/// A line, with all that an operand needs to print itself.
pub(super) struct Writer<'a> {
    pub(super) line: &'a mut Line,
    pub(super) names: &'a Names,
    /// The whole instruction, since a few operands depend on another.
    pub(super) word: u32,
}

impl Verdict {
    fn invalid_unless(is_valid: bool) -> Verdict {
        if is_valid { Verdict::Valid } else { Verdict::Invalid }
    }

    fn unpredictable_unless(is_valid: bool) -> Verdict {
        if is_valid { Verdict::Valid } else { Verdict::Unpredictable }
    }
}

impl Writer<'_> {
    #[inline]
    pub(super) fn text(&mut self, text: &str) -> &mut Self {
        self.line.text(text);
        self
    }

    #[inline]
    pub(super) fn register(&mut self, file: File, number: u32) -> &mut Self {
        self.line.text(self.names.name(file, number));
        self
    }

    #[inline]
    pub(super) fn number(&mut self, value: impl Into<i64>) -> &mut Self {
        self.line.text("#").decimal(value);
        self
    }
}

/// The numbers of a mask's ones, in rising order.
fn ones(mut mask: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(lowest)
    })
}

/// Whether a mask has a one at this position.
#[inline]
fn has(mask: u32, position: u32) -> bool {
    mask.checked_shr(position).is_some_and(|rest| rest & 1 == 1)
}
