//! Floating-point constants of 4 or 8 bytes, which are printed in hexadecimal.

use crate::model::low_bits;
use crate::syntax::{Cursor, Parsed};

/// The bits of the fraction and of the exponent.
fn widths(size: usize) -> (u8, u8) {
    if size == 4 { (23, 8) } else { (52, 11) }
}

pub(super) fn text(bits: u64, size: usize) -> String {
    let (fraction_width, exponent_width) = widths(size);
    let (fraction, exponent) =
        (bits & low_bits(fraction_width), bits >> fraction_width & low_bits(exponent_width));
    let sign = if bits >> (8 * size - 1) == 1 { "-" } else { "" };
    match (exponent == low_bits(exponent_width), fraction) {
        (true, 0) => format!("{sign}infinity"),
        (true, _) if fraction == 1 << (fraction_width - 1) => format!("{sign}nan"),
        (true, _) => format!("{sign}nan:{fraction:#x}"),
        (false, 0) if exponent == 0 => format!("{sign}0x0p0"),
        (false, _) => {
            let count = usize::from(fraction_width.div_ceil(4));
            let digits =
                format!(".{:0count$x}", fraction << (4 * count - usize::from(fraction_width)));
            let power = exponent.max(1) as i64 - low_bits(exponent_width - 1) as i64;
            format!(
                "{sign}0x{}{}p{power}",
                u8::from(exponent > 0),
                digits.trim_end_matches('0').trim_end_matches('.')
            )
        }
    }
}

pub(super) fn parse(cursor: &mut Cursor, size: usize) -> Parsed<u64> {
    let (fraction_width, exponent_width) = widths(size);
    let sign = u64::from(cursor.eat(b'-')) << (8 * size - 1);
    let infinity = sign | low_bits(exponent_width) << fraction_width;
    if cursor.eat_token("infinity") || cursor.eat_token("inf") {
        return Ok(infinity);
    }
    if cursor.eat_token("nan") {
        let payload =
            if cursor.eat(b':') { cursor.term()? as u64 } else { 1 << (fraction_width - 1) };
        let fits = (1..=low_bits(fraction_width)).contains(&payload);
        return fits
            .then_some(infinity | payload)
            .ok_or_else(|| format!("{payload:#x} is no payload of a NaN"));
    }
    let number = cursor.float().map_or_else(|| cursor.term().map(|it| it as f64), Ok)?;
    Ok(sign | if size == 4 { (number as f32).to_bits().into() } else { number.to_bits() })
}
