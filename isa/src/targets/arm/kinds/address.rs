//! Operands in brackets.

use super::offset::Displacement;
use super::register::Class;
use super::{Kind, Verdict, Writer};
use crate::targets::arm::arguments::Arguments;
use crate::targets::arm::registers::{File, Names, PC};

/// `[r0]`
pub(super) struct Pointer(pub(super) Class);

/// `[r0, offset]`
pub(super) struct Address<Offset> {
    base: Class,
    /// The bits of the field that hold the base.
    base_mask: u32,
    offset: Offset,
    /// Where the offset starts in the field. It is 0 unless the base is below it.
    offset_shift: u32,
    /// The offset that need not be written.
    zero: Option<u32>,
    prints_zero: bool,
}

/// `[pc, #8]`, which can be written as the distance alone.
pub(super) struct Literal {
    pub(super) offset: Displacement,
    pub(super) may_lack_brackets: bool,
}

impl Kind for Pointer {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        arguments.mark(b'[')?;
        let base = self.0.read(arguments)?;
        arguments.mark(b']').map(|()| base)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        self.0.print(field, out.text("["));
        out.text("]");
    }

    fn expectation(&self, names: &Names) -> String {
        format!("{} in brackets", self.0.expectation(names))
    }

    fn judge(&self, field: u32) -> Verdict {
        self.0.judge(field)
    }

    fn base(&self, field: u32) -> Option<u32> {
        Some(field)
    }

    fn example(&self) -> Option<u32> {
        Some(6)
    }
}

impl<Offset> Address<Offset> {
    /// The base is in the four bits from `shift` on, and the offset is in the others.
    pub(super) fn new(base: Class, shift: u32, offset: Offset) -> Self {
        Address {
            base,
            base_mask: 15 << shift,
            offset,
            offset_shift: 0,
            zero: None,
            prints_zero: false,
        }
    }

    /// The base is in the lowest `width` bits, and the offset is above it.
    pub(super) fn base_lowest(base: Class, width: u32, offset: Offset) -> Self {
        Address {
            base_mask: (1 << width) - 1,
            offset_shift: width,
            ..Address::new(base, 0, offset)
        }
    }

    pub(super) fn with_zero(self, zero: u32, prints_zero: bool) -> Self {
        Address { zero: Some(zero), prints_zero, ..self }
    }

    #[inline]
    fn split(&self, field: u32) -> (u32, u32) {
        let base = (field & self.base_mask) >> self.base_mask.trailing_zeros();
        (base, (field & !self.base_mask) >> self.offset_shift)
    }

    #[inline]
    fn join(&self, base: u32, offset: u32) -> u32 {
        base << self.base_mask.trailing_zeros() | offset << self.offset_shift
    }
}

impl<Offset: Kind> Kind for Address<Offset> {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        arguments.mark(b'[')?;
        let base = self.base.read(arguments)?;
        if arguments.mark(b']').is_some() {
            return Some(self.join(base, self.zero?));
        }
        let offset = self.offset.read(arguments)?;
        arguments.mark(b']').map(|()| self.join(base, offset))
    }

    fn print(&self, field: u32, out: &mut Writer) {
        let (base, offset) = self.split(field);
        self.base.print(base, out.text("["));
        if self.prints_zero || Some(offset) != self.zero {
            self.offset.print(offset, out.text(", "));
        }
        out.text("]");
    }

    fn expectation(&self, _: &Names) -> String {
        "an address in brackets".to_owned()
    }

    fn faulty_part(&self, read: usize, names: &Names) -> Option<(&'static str, String)> {
        match read {
            0 => None,
            1 => Some(("base", self.base.expectation(names))),
            _ => Some(("offset", self.offset.expectation(names))),
        }
    }

    fn judge(&self, field: u32) -> Verdict {
        let (base, offset) = self.split(field);
        self.base.judge(base).max(self.offset.judge(offset))
    }

    fn base(&self, field: u32) -> Option<u32> {
        Some(self.split(field).0)
    }

    fn vector(&self, field: u32) -> Option<u32> {
        let (base, offset) = self.split(field);
        if self.base.file == File::Quad { Some(base) } else { self.offset.vector(offset) }
    }

    fn example(&self) -> Option<u32> {
        Some(self.join(6, self.offset.example()?))
    }
}

impl Kind for Literal {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        if arguments.mark(b'[').is_none() {
            return self.offset.read(arguments).filter(|_| self.may_lack_brackets);
        }
        Class::only(PC).read(arguments)?;
        // `[pc]` is left to the 32-bit form, whose offset has a sign.
        if self.offset.zero() != 0 && arguments.mark(b']').is_some() {
            return Some(self.offset.zero());
        }
        let offset = self.offset.read(arguments)?;
        arguments.mark(b']').map(|()| offset)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        self.offset.print(field, out.text("[").register(File::Core, PC).text(", "));
        out.text("]");
    }

    fn expectation(&self, names: &Names) -> String {
        format!("a distance in bytes from `pc`, which is {}", self.offset.expectation(names))
    }

    fn faulty_part(&self, read: usize, names: &Names) -> Option<(&'static str, String)> {
        (read > 1).then(|| ("offset", self.offset.expectation(names)))
    }

    fn example(&self) -> Option<u32> {
        self.offset.example()
    }
}
