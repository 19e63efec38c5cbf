//! Constants that are stored in a form of their own. The value of each is its field.

use super::numbers::{integer, literal, truncated};
use crate::model::sign_extended;
use crate::operands::{Spelling, Value};
use crate::syntax::{Cursor, Line};

/// Twelve bits, which the bit above them shifts left by twelve.
pub(super) struct Addend {
    /// `add` takes a negative number as an alias of `sub`, and the other way round.
    pub(super) is_negated: bool,
}

/// SVE's eight bits, which the bit above them shifts left by eight.
pub(super) struct ShiftedByte {
    pub(super) element_width: u32,
    pub(super) is_signed: bool,
}

/// A floating-point number with a sign, three bits of exponent and four of fraction.
pub(super) struct SmallFloat;

/// One of two floating-point numbers, as they are printed.
pub(super) struct EitherFloat(pub(super) [String; 2]);

/// A 64-bit number whose bytes are each all zeros or all ones.
pub(super) struct ByteMask;

/// Any 64-bit number, for an idiom to judge.
pub(super) struct AnyInteger;

impl Spelling for Addend {
    fn decode(&self, field: u64) -> Option<Value> {
        (field < 1 << 13).then_some(field as Value)
    }

    fn split(&self, value: Value) -> Option<[Value; 2]> {
        Some([value & 0xfff, 12 * (value >> 12)])
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        line.text("#").decimal(value & 0xfff);
        if value > 0xfff {
            line.text(", lsl #12");
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let (number, is_shifted) = shifted(cursor, 12)?;
        let number = if self.is_negated { number.checked_neg()? } else { number };
        (Value::from(self.is_negated)..=0xfff)
            .contains(&number)
            .then(|| number | Value::from(is_shifted) << 12)
    }

    fn expectation(&self) -> String {
        "an integer in the range [-4095, 4095], which may be shifted left by 12".to_owned()
    }
}

impl ShiftedByte {
    /// The field for a number, if an element of this width can be given it.
    pub(super) fn field_of(&self, number: Value) -> Option<Value> {
        let element = if self.is_signed { truncated(number, self.element_width)? } else { number };
        let fits =
            |byte: Value| byte == if self.is_signed { sign_extended(byte, 8) } else { byte & 0xff };
        if number & 0xff != 0 || number == 0 {
            return fits(element).then_some(element & 0xff);
        }
        (self.element_width > 8 && element != 0 && fits(element >> 8))
            .then_some(0x100 | element >> 8 & 0xff)
    }
}

impl Spelling for ShiftedByte {
    fn decode(&self, field: u64) -> Option<Value> {
        (field < 0x100 || self.element_width > 8).then_some(field as Value)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        let byte = if self.is_signed { sign_extended(value, 8) } else { value & 0xff };
        match value {
            0x100 => line.text("#0, lsl #8"),
            _ => line.text("#").decimal(byte << (value >> 8 << 3)),
        };
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        match shifted(cursor, 8)? {
            (0, true) => self.decode(0x100),
            (number, true) => self.field_of(number.checked_mul(0x100)?),
            (number, false) => self.field_of(number),
        }
    }

    fn expectation(&self) -> String {
        let range = if self.is_signed { "[-128, 127]" } else { "[0, 255]" };
        let shift = if self.element_width > 8 { ", which may be shifted left by 8" } else { "" };
        format!("an integer in the range {range}{shift}")
    }
}

impl Spelling for SmallFloat {
    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        line.text(&format!("#{:.8}", small_float(value)));
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let number = float(cursor)?;
        (0..0x100).find(|&field| small_float(field) == number)
    }

    fn expectation(&self) -> String {
        "a number ±n/16 × 2^e, with n from 16 to 31 and e from -3 to 4".to_owned()
    }
}

impl Spelling for EitherFloat {
    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        line.text("#").text(&self.0[usize::from(value != 0)]);
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let bits = float(cursor)?.to_bits();
        let position = self.0.iter().position(|it| it.parse().map(f64::to_bits) == Ok(bits))?;
        Some(position as Value)
    }

    fn expectation(&self) -> String {
        self.0.join(" or ")
    }
}

impl Spelling for ByteMask {
    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        match byte_mask(value) {
            0 => line.text("#0000000000000000"),
            mask => line.text(&format!("#{mask:#016x}")),
        };
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let number = integer(cursor)?;
        let field = (0..8).fold(0, |field, byte| field | (number >> (8 * byte) & 1) << byte);
        (byte_mask(field) == number).then_some(field)
    }

    fn expectation(&self) -> String {
        "a 64-bit number each of whose bytes is 0 or 0xff".to_owned()
    }
}

impl Spelling for AnyInteger {
    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        line.text("#").decimal(value);
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        integer(cursor)
    }

    fn expectation(&self) -> String {
        "an integer".to_owned()
    }
}

/// Reads `#1, lsl #12`, or the same number written whole. Says whether it is shifted.
fn shifted(cursor: &mut Cursor, amount: Value) -> Option<(Value, bool)> {
    let number = integer(cursor)?;
    if cursor.eat(b',') {
        cursor.eat_token("lsl").then(|| cursor.eat(b'#'))?;
        match literal(cursor)? {
            0 => {}
            written => return (written == amount).then_some((number, true)),
        }
    }
    let is_shifted = number != 0 && Value::from(number.trailing_zeros()) >= amount;
    Some((if is_shifted { number >> amount } else { number }, is_shifted))
}

/// A decimal number, or in hexadecimal the field of a [`SmallFloat`].
fn float(cursor: &mut Cursor) -> Option<f64> {
    cursor.eat(b'#');
    cursor.float().or_else(|| {
        let is_negative = cursor.eat(b'-');
        let word =
            cursor.attempt(|it| Some(it.word()).filter(|it| it.starts_with(char::is_numeric)))?;
        match word.strip_prefix("0x") {
            Some(_) if is_negative => None,
            Some(digits) => Some(small_float(u8::from_str_radix(digits, 16).ok()?.into())),
            None => word.parse().ok().map(|it: f64| if is_negative { -it } else { it }),
        }
    })
}

fn small_float(field: Value) -> f64 {
    let exponent = sign_extended(field >> 4, 3) + 1;
    let magnitude = (16 + (field & 15)) as f64 * 2f64.powi(exponent as i32 - 4);
    if field & 0x80 == 0 { magnitude } else { -magnitude }
}

fn byte_mask(field: Value) -> Value {
    (0..8).fold(0, |mask, byte| mask | ((field >> byte & 1) * 0xff) << (8 * byte))
}
