//! Wide constants that are made from one byte, by rotating or repeating it.

use super::{Kind, Turn, Verdict, Writer};
use crate::targets::arm::arguments::{Argument, Arguments, word_of};
use crate::targets::arm::place::Place;
use crate::targets::arm::registers::{Names, PC};

/// What Thumb multiplies a byte by to repeat it, by the two bits above it.
const REPEATERS: [u32; 4] = [1, 0x0001_0001, 0x0100_0100, 0x0101_0101];

/// ARM's constant: a byte, rotated right by twice the four bits above it.
pub(super) struct Rotated {
    pub(super) is_unsigned: bool,
    /// The result of `mov`, whose constant is an address if that is `pc`.
    pub(super) result: Place,
}

/// The distance of ARM's `adr`: a rotated byte, under two bits that say to add or to subtract it.
pub(super) struct RotatedDistance;

pub(super) struct ThumbConstant;

/// The field with the least rotation.
pub(super) fn rotated_byte(value: u32) -> Option<u32> {
    (0..16).find_map(|turns| {
        let byte = value.rotate_left(2 * turns);
        (byte <= 0xff).then_some(turns << 8 | byte)
    })
}

pub(crate) fn thumb_constant(value: u32) -> Option<u32> {
    let repeated = REPEATERS.iter().zip(0..).find_map(|(&repeater, mode)| {
        let byte = value >> repeater.trailing_zeros() & 0xff;
        (byte * repeater == value).then_some(mode << 8 | byte)
    });
    repeated.or_else(|| {
        let rotation = value.leading_zeros() + 8;
        let byte = value.rotate_left(rotation);
        (byte <= 0xff).then_some(rotation << 7 | byte & 0x7f)
    })
}

fn rotated_value(field: u32) -> u32 {
    (field & 0xff).rotate_right((field >> 8 & 15) * 2)
}

impl Kind for Rotated {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let mut number = || {
            arguments.take(|argument| match argument {
                Argument::BareSigned(value) => Some(value),
                Argument::MinusZero => Some(0),
                _ => argument.number(),
            })
        };
        match (number()?, number()) {
            (value, None) => rotated_byte(word_of(value)?),
            (byte @ 0..=255, Some(by @ 0..=30)) if by % 2 == 0 => Some((by << 7 | byte) as u32),
            _ => None,
        }
    }

    fn print(&self, field: u32, out: &mut Writer) {
        let value = rotated_value(field);
        if field > 0xff && rotated_byte(value) != Some(field) {
            out.number(field & 0xff).text(", ").number(field >> 8 << 1);
        } else if self.is_unsigned || self.result.extract(out.word) == PC {
            out.number(value);
        } else {
            out.number(value.cast_signed());
        }
    }

    fn expectation(&self, _: &Names) -> String {
        "a number in the range [0, 255], which may be rotated by an even number of bits".to_owned()
    }

    fn turn(&self) -> Turn {
        Turn::Early
    }
}

impl Kind for RotatedDistance {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let value = word_of(arguments.number()?)?;
        let added = rotated_byte(value).map(|field| 0b10 << 12 | field);
        let subtracted = rotated_byte(value.wrapping_neg()).map(|field| 0b01 << 12 | field);
        match value.cast_signed() {
            i32::MIN => Some(0b01 << 12),
            0.. => added.or(subtracted),
            _ => subtracted.or(added),
        }
    }

    fn print(&self, field: u32, out: &mut Writer) {
        let sign = if field >> 12 == 0b01 { "#-" } else { "#" };
        out.line.text(sign).decimal(rotated_value(field));
    }

    fn expectation(&self, _: &Names) -> String {
        "a distance in bytes, which is in the range [-255, 255] and may be rotated by an even \
         number of bits"
            .to_owned()
    }

    /// LLVM shows these bits as the `add` or `sub` that they are.
    fn judge(&self, _: u32) -> Verdict {
        Verdict::Foreign
    }

    fn example(&self) -> Option<u32> {
        Some(0b10 << 12 | 8)
    }
}

impl Kind for ThumbConstant {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        thumb_constant(word_of(arguments.number()?)?)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.number(match REPEATERS.get(field as usize >> 8) {
            Some(repeater) => (field & 0xff) * repeater,
            None => (field & 0x7f | 0x80).rotate_right(field >> 7),
        });
    }

    fn expectation(&self, _: &Names) -> String {
        "a number in the range [0, 255], which may be shifted left or repeated as in 0x00ab00ab, \
         0xab00ab00 and 0xabababab"
            .to_owned()
    }

    fn turn(&self) -> Turn {
        Turn::Late
    }
}
