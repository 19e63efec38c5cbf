//! Numbers, and integer expressions with the GNU assembler's precedence, which is not C's.

use super::{Cursor, Parsed};

/// Brackets and prefix operators may nest this deep.
const DEEPEST: u32 = 64;

type Operation = fn(i64, i64) -> Option<i64>;

/// Spelling, binding strength and meaning. A longer spelling precedes its prefixes.
/// A comparison that holds is -1.
const OPERATORS: [(&str, u8, Operation); 19] = [
    ("||", 1, |left, right| Some(i64::from(left != 0 || right != 0))),
    ("&&", 2, |left, right| Some(i64::from(left != 0 && right != 0))),
    ("<<", 6, |left, right| left.checked_shl(right.try_into().ok()?)),
    (">>", 6, |left, right| Some((left as u64).checked_shr(right.try_into().ok()?)? as i64)),
    ("==", 3, |left, right| Some(-i64::from(left == right))),
    ("!=", 3, |left, right| Some(-i64::from(left != right))),
    ("<>", 3, |left, right| Some(-i64::from(left != right))),
    ("<=", 3, |left, right| Some(-i64::from(left <= right))),
    (">=", 3, |left, right| Some(-i64::from(left >= right))),
    ("<", 3, |left, right| Some(-i64::from(left < right))),
    (">", 3, |left, right| Some(-i64::from(left > right))),
    ("+", 4, |left, right| Some(left.wrapping_add(right))),
    ("-", 4, |left, right| Some(left.wrapping_sub(right))),
    ("|", 5, |left, right| Some(left | right)),
    ("^", 5, |left, right| Some(left ^ right)),
    ("&", 5, |left, right| Some(left & right)),
    ("*", 6, |left, right| Some(left.wrapping_mul(right))),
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

    /// An expression in 64-bit arithmetic.
    pub(crate) fn expression(&mut self) -> Parsed<i64> {
        let value = self.operation(0, 0)?;
        let mut ahead = *self;
        if ahead.operator().is_some() { Err(ahead.expected("an integer")) } else { Ok(value) }
    }

    /// An expression, if a valid one comes next. An operator with no number after it is left, as
    /// the instruction's own punctuation: `4 + r1`.
    pub(crate) fn integer(&mut self) -> Option<i64> {
        // `(sp)` is common, and not worth a message.
        let inside = Cursor::new(self.rest().trim_start_matches('('));
        self.attempt(|cursor| inside.at_number().then(|| cursor.operation(0, 0).ok())?)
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
        let is_octal = matches!(word.as_bytes(), [b'0', b'0'..=b'9', ..]);
        if is_octal || !word.contains(['.', exponent_marks[0], exponent_marks[1]]) {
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
        while let Some((spelling, strength, apply)) = self.attempt(|cursor| {
            cursor.operator().filter(|&(_, strength, _)| strength > weaker && cursor.at_number())
        }) {
            let right = self.operation(strength, depth)?;
            value = apply(value, right)
                .ok_or_else(|| format!("`{value} {spelling} {right}` has no value"))?;
        }
        Ok(value)
    }

    #[inline]
    fn operator(&mut self) -> Option<(&'static str, u8, Operation)> {
        self.peek().filter(|byte| {
            matches!(
                byte,
                b'|' | b'&' | b'<'..=b'>' | b'!' | b'+' | b'-' | b'^' | b'*' | b'/' | b'%'
            )
        })?;
        OPERATORS.iter().find(|(spelling, ..)| self.eat_text(spelling)).copied()
    }

    fn nested_term(&mut self, depth: u32) -> Parsed<i64> {
        if depth > DEEPEST {
            return Err(format!("an expression may nest at most {DEEPEST} deep"));
        }
        let Some(opening @ (b'(' | b'-' | b'+' | b'~' | b'!')) = self.peek() else {
            return self.digits();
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

    fn digits(&mut self) -> Parsed<i64> {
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
    Some(digits as f64 / 16f64.powi(fraction.len() as i32) * 2f64.powi(i32::from(exponent)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evaluates_as_an_assembler_does() {
        for (text, value, rest) in [
            ("0x10(sp)", Some(16), "(sp)"),
            ("-(0X10 - 010) * 0b11", Some(-24), ""),
            ("2 + 3 & 1", Some(3), ""),
            ("1 + 2 << 3 | 1", Some(18), ""),
            ("3 > 2", Some(-1), ""),
            ("~(4 * 2), a0", Some(-9), ", a0"),
            ("0xffffffffffffffff", Some(-1), ""),
            ("4 + r1", Some(4), "+ r1"),
            ("1 / 0", None, "1 / 0"),
            ("(sp)", None, "(sp)"),
        ] {
            let mut cursor = Cursor::new(text);
            assert_eq!((cursor.integer(), cursor.rest()), (value, rest), "{text}");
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
        let nested = |opening: &str| format!("{}1", opening.repeat(100_000));
        for (text, fault) in [
            ("1 / 0", "`1 / 0` has no value"),
            ("1 << 64", "`1 << 64` has no value"),
            ("4 + r1", "expected an integer, found `r1`"),
            ("09", "`09` starts with 0, so it must be octal"),
            (
                "0x10000000000000000",
                "`0x10000000000000000` is out of range: it needs more than 64 bits",
            ),
            (&nested("-"), "an expression may nest at most 64 deep"),
            (&nested("1+1|1*("), "an expression may nest at most 64 deep"),
        ] {
            assert_eq!(Cursor::new(text).expression().unwrap_err(), fault);
        }
    }
}
