//! The constants of logical instructions: a rotated run of ones, repeated every 2 to 64 bits.
//!
//! The field is `N:immr:imms`. `immr` is the rotation. The leading ones of `!N:imms` give the
//! period, and the bits after the zero that ends them give the length of the run, less one.

use super::constants::ShiftedByte;
use super::numbers::{integer, truncated};
use crate::model::{low_bits, sign_extended};
use crate::operands::{Site, Spelling, Value};
use crate::syntax::{Cursor, Line};

/// Its value is its field.
pub(super) struct Bitmask {
    /// The register or element has this many bits.
    width: u32,
    usage: Usage,
}

#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Plain,
    /// `bic` and `orn` take the complement, as aliases of `and` and `orr`.
    Inverted,
    /// SVE's `mov` means `dupm` only where `dup` cannot make the number.
    Move,
}

impl Bitmask {
    /// The match class has a name such as `SVELogicalImm16Not`.
    pub(super) fn new(site: Site) -> Option<Bitmask> {
        let name = site.kind.match_name();
        let width = name.trim_matches(|it: char| !it.is_ascii_digit()).parse().ok()?;
        let usage = match name {
            _ if name.ends_with("Not") => Usage::Inverted,
            _ if name.contains("Preferred") => Usage::Move,
            _ => Usage::Plain,
        };
        [8, 16, 32, 64].contains(&width).then_some(Bitmask { width, usage })
    }
}

impl Spelling for Bitmask {
    fn decode(&self, field: u64) -> Option<Value> {
        Some(field as Value).filter(|&field| self.accepts(field))
    }

    fn accepts(&self, field: Value) -> bool {
        let Some(mask) = expanded(field).filter(|&mask| has_period(mask, self.width)) else {
            return false;
        };
        let is_duplicate =
            |width| has_period(mask, width) && suits_dup(sign_extended(mask, width), width);
        self.usage != Usage::Move || ![8, 16, 32, 64].into_iter().any(is_duplicate)
    }

    fn print(&self, field: Value, _: &[Value], line: &mut Line) {
        let signed = sign_extended(expanded(field).unwrap_or(0), self.width);
        let unsigned = signed as u64 & low_bits(self.width as u8);
        line.text("#");
        match self.usage {
            Usage::Move if i16::try_from(signed).is_ok() => line.decimal(signed),
            Usage::Move if unsigned <= 0xffff => line.decimal(unsigned as Value),
            _ => line.text("0x").hex_digits(unsigned),
        };
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let number = integer(cursor)?;
        let element = truncated(number, self.width)?;
        match self.usage {
            Usage::Inverted => field_of(!element, self.width),
            Usage::Move if suits_dup(number, self.width) => None,
            _ => field_of(element, self.width),
        }
    }

    fn expectation(&self) -> String {
        let width = self.width;
        format!("a {width}-bit mask that repeats one run of ones, which may be rotated")
    }
}

/// The 64 bits that a field stands for. A run that fills its period stands for none.
pub(super) fn expanded(field: Value) -> Option<Value> {
    let period = 1 << (field >> 6 & 0x40 | !field & 0x3f).checked_ilog2()?;
    let length = (field as u32 & (period - 1)) + 1;
    let run = (length < period).then(|| low_bits(length as u8))?;
    Some(repeated(run, period).rotate_right(field as u32 >> 6 & (period - 1)) as Value)
}

/// The field for the low `width` bits of a number.
pub(super) fn field_of(number: Value, width: u32) -> Option<Value> {
    let mask = repeated(number as u64 & low_bits(width as u8), width);
    let starts = mask & !mask.rotate_left(1);
    let period = 64u32.checked_div(starts.count_ones()).filter(|it| it.is_power_of_two())?;
    let length = mask.rotate_right(starts.trailing_zeros()).trailing_ones();
    let rotation = starts.trailing_zeros().wrapping_neg() & (period - 1);
    let field =
        (period & 64) << 6 | rotation << 6 | (period * 2).wrapping_neg() & 0x3f | (length - 1);
    Some(field.into()).filter(|&field| expanded(field) == Some(mask as Value))
}

fn repeated(element: u64, period: u32) -> u64 {
    element.wrapping_mul(u64::MAX / low_bits(period as u8))
}

fn has_period(mask: Value, period: u32) -> bool {
    mask.rotate_left(period) == mask
}

fn suits_dup(number: Value, element_width: u32) -> bool {
    ShiftedByte { element_width, is_signed: true }.field_of(number).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_are_5334_masks_and_each_has_one_field() {
        let masks: std::collections::BTreeSet<_> = (0..1 << 13).filter_map(expanded).collect();
        assert_eq!(masks.len(), 5334);
        for mask in masks {
            assert_eq!(field_of(mask, 64).and_then(expanded), Some(mask));
        }
        for refused in [0, -1, 5, 0x0f0f_0f0f_0f0f_0f07] {
            assert_eq!(field_of(refused, 64), None, "{refused:#x}");
        }
    }
}
