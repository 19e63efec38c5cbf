//! Shifts, extensions, insertions and extractions, which are all one of three instructions.
//!
//! Each of those rotates its source right, and keeps the bits up to a highest one. If that bit was
//! among those rotated round, the field lands higher up and is inserted. If not, it is extracted.

use super::{is_zero_register, width, zero_register};
use crate::grammar::{Idiom, Subject};
use crate::operands::{Spell, Value, spelled};
use crate::targets::aarch64::constants::AnyInteger;
use crate::targets::aarch64::registers::Single;

const SOURCE: usize = 1;
const ROTATION: usize = 2;
const HIGHEST: usize = 3;

pub(super) const SIGNED: [Idiom; 6] = [
    extension::<8>("sxtb $Rd, $Rn", NARROW_SOURCE),
    extension::<16>("sxth $Rd, $Rn", NARROW_SOURCE),
    extension::<32>("sxtw $Rd, $Rn", NARROW_SOURCE),
    right_shift("asr $Rd, $Rn, $shift"),
    insertion("sbfiz $Rd, $Rn, $lsb, $width"),
    extraction("sbfx $Rd, $Rn, $lsb, $width"),
];

pub(super) const UNSIGNED: [Idiom; 7] = [
    extension::<8>("uxtb $Rd, $Rn", NARROW_RESULT),
    extension::<16>("uxth $Rd, $Rn", NARROW_RESULT),
    Idiom { to_written: |_, _| false, ..extension::<32>("uxtw $Rd, $Rn", NARROW_SOURCE) },
    LEFT_SHIFT,
    right_shift("lsr $Rd, $Rn, $shift"),
    insertion("ubfiz $Rd, $Rn, $lsb, $width"),
    extraction("ubfx $Rd, $Rn, $lsb, $width"),
];

pub(super) const MERGING: [Idiom; 3] =
    [CLEAR, insertion("bfi $Rd, $Rn, $lsb, $width"), extraction("bfxil $Rd, $Rn, $lsb, $width")];

type Operands = &'static [(&'static str, usize, Option<Spell>)];

const OPERANDS: Operands = &[
    ("Rd", 0, None),
    ("Rn", SOURCE, None),
    ("shift", ROTATION, None),
    ("lsb", ROTATION, None),
    ("width", HIGHEST, Some(|_| spelled(AnyInteger))),
];

/// The source of a 64-bit extension is written as a 32-bit register.
const NARROW_SOURCE: Operands =
    &[("Rd", 0, None), ("Rn", SOURCE, Some(|it| spelled(Single::narrowed(it)?)))];

/// Only the 32-bit record extends with zeros, since that clears the upper half anyway.
const NARROW_RESULT: Operands = &[
    ("Rd", 0, Some(|it| spelled(Single::new(it, "").filter(Single::is_narrow)?.also("x")))),
    ("Rn", SOURCE, None),
];

const LEFT_SHIFT: Idiom = Idiom {
    asm_string: "lsl $Rd, $Rn, $shift",
    operands: OPERANDS,
    to_written: |subject, values| {
        values[HIGHEST] + 1 == values[ROTATION] && to_position(subject, values)
    },
    to_record: |subject, values| {
        values[HIGHEST] = width(subject) - values[ROTATION];
        from_position(subject, values)
    },
};

const CLEAR: Idiom = Idiom {
    asm_string: "bfc $Rd, $lsb, $width",
    operands: OPERANDS,
    to_written: |subject, values| {
        is_zero_register(subject, values[SOURCE])
            && (values[ROTATION] == 0 || values[HIGHEST] < values[ROTATION])
            && subject.machine.has("v8.2a")
            && to_position(subject, values)
    },
    to_record: |subject, values| {
        values[SOURCE] = zero_register(subject, width(subject));
        from_position(subject, values)
    },
};

const fn extension<const BITS: Value>(asm_string: &'static str, operands: Operands) -> Idiom {
    Idiom {
        asm_string,
        operands,
        to_written: |subject, values| {
            (values[ROTATION], values[HIGHEST]) == (0, BITS - 1) && BITS < width(subject)
        },
        to_record: |subject, values| {
            (values[ROTATION], values[HIGHEST]) = (0, BITS - 1);
            (BITS < width(subject)).then_some(()).ok_or("the result must have 64 bits".to_owned())
        },
    }
}

const fn right_shift(asm_string: &'static str) -> Idiom {
    Idiom {
        asm_string,
        operands: OPERANDS,
        to_written: |subject, values| values[HIGHEST] == width(subject) - 1,
        to_record: |subject, values| {
            values[HIGHEST] = width(subject) - 1;
            Ok(())
        },
    }
}

const fn insertion(asm_string: &'static str) -> Idiom {
    Idiom {
        asm_string,
        operands: OPERANDS,
        to_written: |subject, values| {
            values[HIGHEST] < values[ROTATION] && to_position(subject, values)
        },
        to_record: from_position,
    }
}

const fn extraction(asm_string: &'static str) -> Idiom {
    Idiom {
        asm_string,
        operands: OPERANDS,
        to_written: |_, values| {
            values[HIGHEST] -= values[ROTATION] - 1;
            true
        },
        to_record: |subject, values| {
            check_fit(subject, values)?;
            values[HIGHEST] += values[ROTATION] - 1;
            Ok(())
        },
    }
}

/// Turns an insertion's operands into the lowest bit and the width of its field. It always holds.
fn to_position(subject: Subject, values: &mut [Value]) -> bool {
    values[ROTATION] = -values[ROTATION] & (width(subject) - 1);
    values[HIGHEST] += 1;
    true
}

fn from_position(subject: Subject, values: &mut [Value]) -> Result<(), String> {
    check_fit(subject, values)?;
    values[ROTATION] = -values[ROTATION] & (width(subject) - 1);
    values[HIGHEST] -= 1;
    Ok(())
}

fn check_fit(subject: Subject, written: &[Value]) -> Result<(), String> {
    let (lowest, bits) = (written[ROTATION], written[HIGHEST]);
    let room = width(subject) - lowest;
    if (1..=room).contains(&bits) {
        return Ok(());
    }
    Err(format!("a field from bit {lowest} must have a width in the range [1, {room}], not {bits}"))
}
