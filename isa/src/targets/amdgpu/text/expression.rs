//! Numbers, and integer expressions with the GNU assembler's precedence.

use super::{Cursor, Parsed};

/// Brackets and prefix operators may nest this deep.
const DEEPEST: u32 = 64;

type Operation = fn(i64, i64) -> Option<i64>;

/// Spelling, binding strength and meaning. A longer spelling precedes its prefixes.
/// A comparison that holds is -1.
const OPERATORS: [(&str, u8, Operation); 19] = [
    ("||", 1, |a, b| Some(i64::from(a != 0 || b != 0))),
    ("&&", 2, |a, b| Some(i64::from(a != 0 && b != 0))),
    ("<<", 6, |a, b| Some(a.wrapping_shl(b as u32))),
    (">>", 6, |a, b| Some((a as u64).wrapping_shr(b as u32) as i64)),
    ("==", 3, |a, b| Some(-i64::from(a == b))),
    ("!=", 3, |a, b| Some(-i64::from(a != b))),
    ("<>", 3, |a, b| Some(-i64::from(a != b))),
    ("<=", 3, |a, b| Some(-i64::from(a <= b))),
    (">=", 3, |a, b| Some(-i64::from(a >= b))),
    ("<", 3, |a, b| Some(-i64::from(a < b))),
    (">", 3, |a, b| Some(-i64::from(a > b))),
    ("+", 4, |a, b| Some(a.wrapping_add(b))),
    ("-", 4, |a, b| Some(a.wrapping_sub(b))),
    ("|", 5, |a, b| Some(a | b)),
    ("^", 5, |a, b| Some(a ^ b)),
    ("&", 5, |a, b| Some(a & b)),
    ("*", 6, |a, b| Some(a.wrapping_mul(b))),
    ("/", 6, i64::checked_div),
    ("%", 6, i64::checked_rem),
];

impl Cursor<'_> {
    /// Whether what comes next can only be a number or an expression.
    pub(crate) fn at_number(self) -> bool {
        matches!(
            self.rest().as_bytes(),
            [b'0'..=b'9' | b'-' | b'+' | b'~' | b'!' | b'(', ..] | [b'.', b'0'..=b'9', ..]
        )
    }

    pub(crate) fn expression(&mut self) -> Parsed<i64> {
        self.operation(0, 0)
    }

    /// An expression with no operator outside brackets, as between the bars of `|x|`.
    pub(crate) fn term(&mut self) -> Parsed<i64> {
        self.nested_term(0)
    }

    /// A number with a point or an exponent, and its sign.
    pub(crate) fn float(&mut self) -> Option<f64> {
        let mut ahead = *self;
        let sign = if ahead.eat(b'-') { -1.0 } else { 1.0 };
        if !matches!(ahead.peek()?, b'0'..=b'9' | b'.') {
            return None;
        }
        let word = ahead.peek_word();
        let is_hex = strip_radix(word, "0x").is_some();
        let exponent_marks = if is_hex { ['p', 'P'] } else { ['e', 'E'] };
        if !word.contains(['.', exponent_marks[0], exponent_marks[1]]) {
            return None;
        }
        let mut length = word.len();
        if word.ends_with(exponent_marks) && ahead.rest()[length..].starts_with(['+', '-']) {
            length += 1 + ahead.rest()[length + 1..].bytes().take_while(u8::is_ascii_digit).count();
        }
        let text = &ahead.rest()[..length];
        let value = if is_hex { hex_float(&text[2..])? } else { text.parse().ok()? };
        ahead.advance(length);
        *self = ahead;
        Some(sign * value)
    }

    fn operation(&mut self, weaker: u8, depth: u32) -> Parsed<i64> {
        let mut value = self.nested_term(depth)?;
        while self.peek().is_some_and(|byte| b"|&<>=!+-^*/%".contains(&byte))
            && let Some(&(spelling, strength, apply)) =
                OPERATORS.iter().find(|(spelling, ..)| self.rest().starts_with(spelling))
            && strength > weaker
        {
            self.advance(spelling.len());
            let right = self.operation(strength, depth)?;
            value = apply(value, right)
                .ok_or_else(|| format!("`{value} {spelling} {right}` has no value"))?;
        }
        Ok(value)
    }

    fn nested_term(&mut self, depth: u32) -> Parsed<i64> {
        if depth > DEEPEST {
            return Err(format!("an expression may nest at most {DEEPEST} deep"));
        }
        let Some(opening @ (b'(' | b'-' | b'+' | b'~' | b'!')) = self.peek() else {
            return self.integer();
        };
        self.advance(1);
        if opening == b'(' {
            let value = self.operation(0, depth + 1)?;
            return self.expect(b')').map(|()| value);
        }
        let value = self.nested_term(depth + 1)?;
        Ok(match opening {
            b'-' => value.wrapping_neg(),
            b'~' => !value,
            b'!' => i64::from(value == 0),
            _ => value,
        })
    }

    fn integer(&mut self) -> Parsed<i64> {
        let word = self.peek_word();
        let (digits, radix) = if let Some(digits) = strip_radix(word, "0x") {
            (digits, 16)
        } else if let Some(digits) = strip_radix(word, "0b") {
            (digits, 2)
        } else {
            (word, if word.starts_with('0') { 8 } else { 10 })
        };
        match u64::from_str_radix(digits, radix) {
            Ok(value) => {
                self.advance(word.len());
                Ok(value as i64)
            }
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
                Err(format!("`{}` is out of range: it needs more than 64 bits", self.excerpt()))
            }
            Err(_) if radix == 8 && word.bytes().all(|byte| byte.is_ascii_digit()) => {
                Err(format!("`{}` starts with 0, so it must be octal", self.excerpt()))
            }
            Err(_) => Err(self.expected("an integer")),
        }
    }
}

fn strip_radix<'a>(word: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, digits) = word.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(digits)
}

/// `1.8p3`, the part after `0x`.
fn hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = exponent.parse::<i16>().ok()?;
    Some(digits as f64 * 2f64.powi(i32::from(exponent)) / 16f64.powi(fraction.len() as i32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bitwise_operators_bind_tighter_than_sums() {
        for (text, value) in [
            ("1 + 2 | 4", 7),
            ("2 + 3 & 1", 3),
            ("1 << 4 + 1", 17),
            ("-(0x10 - 010) * 0b11", -24),
            ("3 > 2", -1),
        ] {
            assert_eq!(Cursor::new(text).expression(), Ok(value), "{text}");
        }
    }

    #[test]
    fn floats_are_told_from_integers() {
        for (text, value) in [
            ("-1.5", Some(-1.5)),
            ("1e-2,", Some(0.01)),
            (".5", Some(0.5)),
            ("0x1.8p1", Some(3.0)),
            ("0x1e", None),
            ("12", None),
        ] {
            assert_eq!(Cursor::new(text).float(), value, "{text}");
        }
    }

    #[test]
    fn faults_are_named() {
        let fault = |text: &str| Cursor::new(text).expression().unwrap_err();
        assert_eq!(fault("1 / 0"), "`1 / 0` has no value");
        assert_eq!(fault("09"), "`09` starts with 0, so it must be octal");
        assert_eq!(fault(&"(".repeat(100_000)), "an expression may nest at most 64 deep");
    }
}
