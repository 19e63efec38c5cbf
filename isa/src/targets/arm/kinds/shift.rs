//! Shifts, and the registers that they apply to.

use super::register::Class;
use super::{Kind, Verdict, Writer};
use crate::targets::arm::arguments::{Argument, Arguments, Shift, Spelled};
use crate::targets::arm::registers::{File, Names, PC};

const ANY_SHIFT: &str = "`lsl` or `ror` by #0 to #31, `lsr` or `asr` by #0 to #32, or `rrx`";

/// `r1, lsl #2`
pub(super) struct ShiftedByNumber(pub(super) Class);

/// `r1, lsl r2`
pub(super) struct ShiftedByRegister;

/// The `, lsl #2` or `, asr #2` of `ssat` and `usat`.
pub(super) struct SaturationShift {
    pub(super) longest: i64,
}

/// A shift of one kind, which is not printed if it is by 0.
pub(super) struct FixedShift {
    pub(super) shift: Shift,
    pub(super) least: i64,
    pub(super) most: i64,
    pub(super) step: i64,
}

/// The amount in bits 11 to 7, and the kind in bits 6 and 5.
pub(super) fn encode_shift((shift, amount): (Shift, i64)) -> Option<u32> {
    let kind = match (shift, amount) {
        (Shift::Uxtw, _) => return None,
        (Shift::Rrx, _) => Shift::Ror,
        (_, 0) => Shift::Lsl,
        (_, 1..=31) | (Shift::Lsr | Shift::Asr, 32) => shift,
        _ => return None,
    };
    Some((amount as u32 & 31) << 7 | (kind as u32) << 5)
}

pub(crate) fn decode_shift(field: u32) -> (Shift, u32) {
    match (Shift::ENCODED[field as usize >> 5 & 3], field >> 7 & 31) {
        (Shift::Ror, 0) => (Shift::Rrx, 0),
        (shift @ (Shift::Lsr | Shift::Asr), 0) => (shift, 32),
        other => other,
    }
}

/// Prints nothing for a shift by 0.
#[inline]
pub(super) fn print_shift((shift, amount): (Shift, u32), out: &mut Writer) {
    if amount != 0 {
        out.text(", ").text(shift.name()).text(" ").number(amount);
    } else if shift == Shift::Rrx {
        out.text(", rrx");
    }
}

impl Kind for ShiftedByNumber {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        Some(self.0.read(arguments)? | encode_shift(arguments.shift(Spelled::InMixedCase)?)?)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        self.0.print(field & 15, out);
        print_shift(decode_shift(field), out);
    }

    fn expectation(&self, names: &Names) -> String {
        format!("{} and then {ANY_SHIFT}", self.0.expectation(names))
    }

    fn judge(&self, field: u32) -> Verdict {
        self.0.judge(field & 15)
    }

    fn example(&self) -> Option<u32> {
        Some(2 << 7 | 3)
    }
}

impl Kind for ShiftedByRegister {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let shifted = arguments.register(File::Core)?;
        arguments.take(|argument| match argument {
            Argument::ShiftBy(shift, by) if by.file == File::Core && shift != Shift::Uxtw => {
                Some(by.number << 8 | (shift as u32) << 5 | shifted)
            }
            _ => None,
        })
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.register(File::Core, field & 15).text(", ");
        out.text(Shift::ENCODED[field as usize >> 5 & 3].name());
        out.text(" ").register(File::Core, field >> 8);
    }

    fn expectation(&self, _: &Names) -> String {
        "a register and then `lsl`, `lsr`, `asr` or `ror` by another".to_owned()
    }

    fn judge(&self, field: u32) -> Verdict {
        Verdict::unpredictable_unless(field & 15 != PC && field >> 8 != PC)
    }

    fn example(&self) -> Option<u32> {
        Some(4 << 8 | 3)
    }
}

impl Kind for SaturationShift {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        match arguments.shift(Spelled::Plainly)? {
            (Shift::Lsl, amount @ 0..=31) => Some(amount as u32),
            (Shift::Asr, amount @ 1..) if amount <= self.longest => Some(32 | amount as u32),
            _ => None,
        }
    }

    fn print(&self, field: u32, out: &mut Writer) {
        print_shift(decode_shift((field & 31) << 7 | (field & 32) << 1), out);
    }

    fn expectation(&self, _: &Names) -> String {
        format!("`lsl` by #0 to #31, or `asr` by #1 to #{}", self.longest)
    }

    fn judge(&self, field: u32) -> Verdict {
        Verdict::invalid_unless(field != 32 || self.longest == 32)
    }
}

impl Kind for FixedShift {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let loosest =
            if self.shift == Shift::Ror { Spelled::Plainly } else { Spelled::InMixedCase };
        let (shift, amount) = arguments.shift(loosest)?;
        let fits = (self.least..=self.most).contains(&amount) && amount % self.step == 0;
        (shift == self.shift && fits).then_some((amount / self.step) as u32)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        let amount = if field < self.least as u32 { 32 } else { field * self.step as u32 };
        print_shift((self.shift, amount), out);
    }

    fn expectation(&self, _: &Names) -> String {
        let FixedShift { least, most, step, .. } = *self;
        let multiple =
            if step > 1 { format!("a multiple of {step}") } else { "an integer".to_owned() };
        format!("`{}` by {multiple} in the range [{least}, {most}]", self.shift.name())
    }
}
