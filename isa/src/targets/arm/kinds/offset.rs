//! What is added to an address, inside its brackets or after them.

use super::register::Class;
use super::shift::{decode_shift, encode_shift, print_shift};
use super::{Kind, Verdict, Writer};
use crate::targets::arm::arguments::{Argument, Arguments, Shift, Spelled};
use crate::targets::arm::registers::{File, Names};

/// A number of `width` bits, in steps. If it has a sign, the bit above them is set to add it.
#[derive(Clone, Copy)]
pub(super) struct Displacement {
    pub(super) width: u32,
    pub(super) step: u32,
    pub(super) direction: Direction,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Up,
    Down,
    Either,
}

/// `r1` or `-r1`, and perhaps a shift.
pub(super) struct SignedIndex {
    /// This bit is set to add it.
    pub(super) sign_bit: u32,
    pub(super) has_shift: bool,
}

/// ARM's halfword and doubleword transfers take a number or a register, as a bit says.
pub(super) struct NumberOrIndex {
    pub(super) number_bit: u32,
}

/// A register with no sign, and a scale in the `scale_width` bits below it.
pub(super) struct ScaledIndex {
    pub(super) class: Class,
    pub(super) scale_width: u32,
    /// A shift that has no bits, and must be written.
    pub(super) fixed: Option<(Shift, u32)>,
}

/// An offset whose `AsmString` leaves it to print its own comma.
pub(super) struct AfterComma(pub(super) Displacement);

impl Displacement {
    pub(super) fn new(width: u32, step: u32, direction: Direction) -> Displacement {
        Displacement { width, step, direction }
    }

    /// The field for `#0`.
    pub(super) fn zero(&self) -> u32 {
        u32::from(self.direction != Direction::Up) << self.width
    }

    fn most(&self) -> u32 {
        ((1 << self.width) - 1) * self.step
    }
}

impl Kind for Displacement {
    #[inline]
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let value = arguments.number()?;
        let size = if value == i64::from(i32::MIN) {
            0
        } else {
            u32::try_from(value.unsigned_abs()).ok()?
        };
        let wrong_way = if value < 0 { Direction::Up } else { Direction::Down };
        let fits =
            size <= self.most() && size & (self.step - 1) == 0 && self.direction != wrong_way;
        fits.then(|| size >> self.step.trailing_zeros() | if value < 0 { 0 } else { self.zero() })
    }

    #[inline]
    fn print(&self, field: u32, out: &mut Writer) {
        let sign = if field & self.zero() == self.zero() { "#" } else { "#-" };
        out.line.text(sign).decimal((field & ((1 << self.width) - 1)) * self.step);
    }

    fn expectation(&self, _: &Names) -> String {
        let (most, step) = (self.most(), self.step);
        let multiple =
            if step > 1 { format!("a multiple of {step}") } else { "an integer".to_owned() };
        match self.direction {
            Direction::Up => format!("{multiple} in the range [0, {most}]"),
            Direction::Down => format!("{multiple} in the range [-{most}, -1]"),
            Direction::Either => format!("{multiple} in the range [-{most}, {most}]"),
        }
    }

    fn example(&self) -> Option<u32> {
        Some(if self.direction == Direction::Down { 4 } else { self.zero() | 4 })
    }
}

impl Kind for SignedIndex {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let is_added = arguments.mark(b'+').is_some() || arguments.mark(b'-').is_none();
        let index = arguments.register(File::Core)?;
        let shift = self.has_shift.then(|| arguments.shift(Spelled::AsSynonym)).flatten();
        Some(u32::from(is_added) << self.sign_bit | shift.map_or(Some(0), encode_shift)? | index)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        if field >> self.sign_bit & 1 == 0 {
            out.text("-");
        }
        out.register(File::Core, field & 15);
        if self.has_shift {
            print_shift(decode_shift(field), out);
        }
    }

    fn expectation(&self, _: &Names) -> String {
        let shift = if self.has_shift { " and a shift by a number" } else { "" };
        format!("a register, which may have a sign{shift}")
    }

    fn example(&self) -> Option<u32> {
        Some(1 << self.sign_bit | 7)
    }
}

impl NumberOrIndex {
    const NUMBER: Displacement = Displacement { width: 8, step: 1, direction: Direction::Either };
    const INDEX: SignedIndex = SignedIndex { sign_bit: 8, has_shift: false };

    /// The field for `#0`.
    pub(super) fn zero(&self) -> u32 {
        1 << self.number_bit | NumberOrIndex::NUMBER.zero()
    }
}

impl Kind for NumberOrIndex {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        match arguments.rest.first()? {
            Argument::Register(_) | Argument::Mark(_) => NumberOrIndex::INDEX.read(arguments),
            _ => Some(1 << self.number_bit | NumberOrIndex::NUMBER.read(arguments)?),
        }
    }

    fn print(&self, field: u32, out: &mut Writer) {
        match field >> self.number_bit & 1 {
            0 => NumberOrIndex::INDEX.print(field, out),
            _ => NumberOrIndex::NUMBER.print(field, out),
        }
    }

    fn expectation(&self, names: &Names) -> String {
        let (number, index) = (NumberOrIndex::NUMBER, NumberOrIndex::INDEX);
        format!("{}, or {}", number.expectation(names), index.expectation(names))
    }

    fn judge(&self, field: u32) -> Verdict {
        Verdict::unpredictable_unless(field >> self.number_bit & 1 == 1 || field & 0xf0 == 0)
    }

    fn example(&self) -> Option<u32> {
        Some(self.zero() | 4)
    }
}

impl Kind for ScaledIndex {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        arguments.mark(b'+');
        let index = self.class.read(arguments)?;
        let scale = match (arguments.shift(Spelled::AsSynonym), self.fixed) {
            (None, None) => 0,
            (Some((shift, by)), Some(fixed)) if (shift, by) == (fixed.0, fixed.1.into()) => 0,
            (Some(shift), None) if self.scale_width > 0 => {
                encode_shift(shift).filter(|field| field & !(3 << 7) == 0)? >> 7
            }
            _ => return None,
        };
        Some(index << self.scale_width | scale)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        self.class.print(field >> self.scale_width, out);
        print_shift(self.fixed.unwrap_or((Shift::Lsl, field & ((1 << self.scale_width) - 1))), out);
    }

    fn expectation(&self, names: &Names) -> String {
        let index = self.class.expectation(names);
        match self.fixed {
            Some((shift, by)) => format!("{index} and `{} #{by}`", shift.name()),
            None if self.scale_width > 0 => format!("{index}, which may have `lsl` by #0 to #3"),
            None => index,
        }
    }

    fn judge(&self, field: u32) -> Verdict {
        self.class.judge(field >> self.scale_width)
    }

    fn vector(&self, field: u32) -> Option<u32> {
        (self.class.file == File::Quad).then_some(field)
    }

    fn example(&self) -> Option<u32> {
        Some(7 << self.scale_width)
    }
}

impl Kind for AfterComma {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        // LLVM reads no `#-0` for the seven bits that ARMv8.1-M has.
        self.0.read(arguments).filter(|&field| field != 0 || self.0.width != 7)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        self.0.print(field, out.text(", "));
    }

    fn expectation(&self, names: &Names) -> String {
        self.0.expectation(names)
    }

    fn example(&self) -> Option<u32> {
        self.0.example()
    }
}
