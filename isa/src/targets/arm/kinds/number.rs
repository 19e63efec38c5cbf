//! Operands that are a plain number.

use super::{Kind, Turn, Verdict, Writer};
use crate::targets::arm::arguments::{Argument, Arguments, Lane, word_of};
use crate::targets::arm::registers::Names;

/// A number in a range. The field counts steps from an origin.
#[derive(Clone, Copy)]
pub(super) struct Number {
    least: i64,
    most: i64,
    /// It is negative where the field counts down.
    step: i64,
    origin: i64,
    /// The field is too narrow for `most`, and holds 0 for it.
    wraps: bool,
    /// A field that is out of range belongs to another instruction.
    is_checked: bool,
    is_distance: bool,
}

/// The operand of `movw` and `movt`, which can be a half of a wider number.
pub(super) struct Halfword(pub(super) Number);

/// A power of two up to 8.
pub(super) struct PowerOfTwo;

/// `#lsb, #width`, which is stored as the numbers of the lowest and the highest bit.
pub(super) struct BitField;

/// `[1]` after a register. The field counts from the first of the lanes.
pub(super) struct LaneIndex(pub(super) std::ops::Range<u32>);

/// The negative or the inverse of the number that an alias's record takes.
pub(super) struct Complement {
    pub(super) apply: fn(u32) -> u32,
    /// Gives the field for the record's number.
    pub(super) encode: fn(u32) -> Option<u32>,
    pub(super) turn: Turn,
    /// In ARM, an operand that can be a rotated byte can have a sign and no `#`.
    pub(super) may_be_bare: bool,
}

impl Number {
    pub(super) fn between(least: i64, most: i64) -> Number {
        Number {
            least,
            most,
            step: 1,
            origin: 0,
            wraps: false,
            is_checked: false,
            is_distance: false,
        }
    }

    /// A branch's distance, from a signed field of this many bits.
    pub(super) fn distance(width: u32, step: i64) -> Number {
        let half = 1 << (width - 1);
        Number::between(-half * step, (half - 1) * step).in_steps(step).of_bytes()
    }

    pub(super) fn in_steps(self, step: i64) -> Number {
        Number { step, ..self }
    }

    pub(super) fn counted_from(self, origin: i64) -> Number {
        Number { origin, ..self }
    }

    /// From 1 to `most`, stored as how much less than `origin` it is.
    pub(super) fn counted_down(most: i64, origin: i64) -> Number {
        Number::between(1, most).in_steps(-1).counted_from(origin)
    }

    pub(super) fn wrapping(self) -> Number {
        Number { wraps: true, ..self }
    }

    pub(super) fn checked(self) -> Number {
        Number { is_checked: true, ..self }
    }

    pub(super) fn of_bytes(self) -> Number {
        Number { is_distance: true, ..self }
    }

    #[inline]
    pub(super) fn encode(&self, value: i64) -> Option<u32> {
        if !(self.least..=self.most).contains(&value) {
            return None;
        }
        let offset = value - self.origin;
        if self.step == 1 {
            return Some(offset as u32);
        }
        (offset % self.step == 0).then_some((offset / self.step) as u32)
    }

    #[inline]
    pub(super) fn decode(&self, field: u32) -> i64 {
        let value = i64::from(field) * self.step + self.origin;
        match value {
            0 if self.wraps => self.most,
            _ if self.least < 0 && self.step > 0 && value > self.most => value + 2 * self.least,
            _ => value,
        }
    }
}

impl Kind for Number {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        self.encode(arguments.number()?)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.number(self.decode(field));
    }

    fn expectation(&self, _: &Names) -> String {
        let Number { least, most, .. } = *self;
        let meaning = if self.is_distance { "a distance in bytes, which is " } else { "" };
        match self.step.abs() {
            _ if least == most => format!("#{least}"),
            step if least + step == most => format!("#{least} or #{most}"),
            1 => format!("{meaning}an integer in the range [{least}, {most}]"),
            step => format!("{meaning}a multiple of {step} in the range [{least}, {most}]"),
        }
    }

    fn example(&self) -> Option<u32> {
        self.encode(self.least).filter(|_| self.is_checked)
    }

    fn judge(&self, field: u32) -> Verdict {
        let is_own = !self.is_checked || self.encode(self.decode(field)).is_some();
        if is_own { Verdict::Valid } else { Verdict::Foreign }
    }
}

impl Kind for Halfword {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let half =
            arguments.take(|it| if let Argument::Half(half) = it { Some(half) } else { None });
        half.or_else(|| self.0.read(arguments))
    }

    fn print(&self, field: u32, out: &mut Writer) {
        self.0.print(field, out);
    }

    fn expectation(&self, names: &Names) -> String {
        self.0.expectation(names)
    }
}

impl Kind for PowerOfTwo {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let value = arguments.number()?;
        (0..4).find(|exponent| 1 << exponent == value)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.number(1 << (field & 3));
    }

    fn expectation(&self, _: &Names) -> String {
        "#1, #2, #4 or #8".to_owned()
    }
}

impl Kind for BitField {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let mut number =
            || arguments.take(|it| if let Argument::Number(it) = it { Some(it) } else { None });
        let (low, width) = (number()?, number()?);
        ((0..32).contains(&low) && (1..=32 - low).contains(&width))
            .then(|| ((low + width - 1) << 5 | low) as u32)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        let high = field >> 5;
        let low = high.min(field & 31);
        out.number(low).text(", ").number(high - low + 1);
    }

    fn expectation(&self, _: &Names) -> String {
        "`#lsb, #width`, with lsb in the range [0, 31] and width in [1, 32 - lsb]".to_owned()
    }

    fn judge(&self, field: u32) -> Verdict {
        Verdict::unpredictable_unless(field & 31 <= field >> 5)
    }

    fn example(&self) -> Option<u32> {
        Some(11 << 5 | 4)
    }
}

impl Kind for LaneIndex {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let Lane::One(index) = arguments.lane()? else { return None };
        self.0.contains(&index).then(|| index - self.0.start)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.line.text("[").decimal(field + self.0.start).text("]");
    }

    fn expectation(&self, _: &Names) -> String {
        format!("a lane in brackets, in the range [{}, {}]", self.0.start, self.0.end - 1)
    }
}

impl Kind for Complement {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let written = arguments.take(|argument| match argument {
            Argument::BareSigned(value) if self.may_be_bare => Some(value),
            _ => argument.number(),
        });
        let written = word_of(written?)?;
        // The instruction that was written comes first, if it can hold the number.
        (self.encode)((self.apply)(written)).filter(|_| (self.encode)(written).is_none())
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.line.raw_field("complement", field.into());
    }

    fn expectation(&self, _: &Names) -> String {
        "a number whose negative or inverse fits the opposite instruction".to_owned()
    }

    fn turn(&self) -> Turn {
        self.turn
    }

    fn complement(&self, written: i64) -> Option<u32> {
        word_of(written).map(self.apply)
    }
}
