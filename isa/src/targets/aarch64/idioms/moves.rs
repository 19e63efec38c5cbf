//! `mov` with a number, which is the first of `movz`, `movn` and `orr` that can make it.

use super::{is_zero_register, width, zero_register};
use crate::grammar::{Idiom, Subject};
use crate::model::{low_bits, sign_extended};
use crate::operands::{Value, spelled};
use crate::targets::aarch64::bitmask;
use crate::targets::aarch64::constants::AnyInteger;
use crate::targets::aarch64::numbers::truncated;

const MOVE: Idiom = Idiom {
    asm_string: "mov $Rd, $imm",
    operands: &[("Rd", 0, None), ("imm", 1, Some(|_| spelled(AnyInteger)))],
    to_written: |subject, values| to_number(subject, values, 0),
    to_record: |subject, values| from_number(subject, values, 0),
};

pub(super) const ZEROING: [Idiom; 2] = [
    MOVE,
    Idiom {
        asm_string: "ldr $Rd, =$imm",
        to_written: |_, _| false,
        to_record: |subject, values| {
            let reason = "this number would go into a literal pool, which is no instruction";
            from_number(subject, values, 0).map_err(|_| reason.to_owned())
        },
        ..MOVE
    },
];

pub(super) const INVERTING: [Idiom; 1] = [Idiom {
    to_written: |subject, values| {
        to_number(subject, values, -1) && one_halfword(subject, values[1]).is_none()
    },
    to_record: |subject, values| from_number(subject, values, -1),
    ..MOVE
}];

pub(super) const MASK: [Idiom; 1] = [Idiom {
    asm_string: MOVE.asm_string,
    operands: &[("Rd", 0, None), ("imm", 2, Some(|_| spelled(AnyInteger)))],
    to_written: |subject, values| {
        values[2] = sign_extended(bitmask::expanded(values[2]).unwrap_or(0), width(subject) as u32);
        is_zero_register(subject, values[1])
            && [values[2], !values[2]].into_iter().all(|it| one_halfword(subject, it).is_none())
    },
    to_record: |subject, values| {
        let (number, width) = (values[2], width(subject));
        let field =
            truncated(number, width as u32).and_then(|it| bitmask::field_of(it, width as u32));
        values[1] = zero_register(subject, width);
        values[2] = field.ok_or_else(|| refusal(number))?;
        Ok(())
    },
}];

/// `flipped` has a one for each bit that the instruction inverts.
fn to_number(subject: Subject, values: &mut [Value], flipped: Value) -> bool {
    let (halfword, shift) = (values[1], values[2]);
    values[1] = sign_extended(halfword << shift ^ flipped, width(subject) as u32);
    halfword != 0 || shift == 0
}

fn from_number(subject: Subject, values: &mut [Value], flipped: Value) -> Result<(), String> {
    let number = truncated(values[1], width(subject) as u32);
    let found = number.and_then(|it| one_halfword(subject, it ^ flipped));
    (values[1], values[2]) = found.ok_or_else(|| refusal(values[1]))?;
    Ok(())
}

/// The only halfword of a number that is not zero, and its shift.
fn one_halfword(subject: Subject, number: Value) -> Option<(Value, Value)> {
    let bits = number as u64 & low_bits(width(subject) as u8);
    let shift = bits.trailing_zeros() & 48;
    (bits >> shift <= 0xffff).then(|| ((bits >> shift) as Value, shift.into()))
}

fn refusal(number: Value) -> String {
    format!(
        "no one instruction gives this register {number:#x}: that takes 16 shifted bits, their \
         complement, or a mask that repeats one run of ones"
    )
}
