//! Reads words and integer expressions from a statement in lower case.

/// Brackets and signs nest no deeper than this.
const DEPTH_LIMIT: u32 = 64;

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    text: &'a str,
    position: usize,
}

type Operator = fn(i64, i64) -> Option<i64>;

/// With the precedence that GNU's assembler gives them, which is not C's.
const OPERATORS: [(&str, u8, Operator); 10] = [
    ("+", 1, |left, right| Some(left.wrapping_add(right))),
    ("-", 1, |left, right| Some(left.wrapping_sub(right))),
    ("|", 2, |left, right| Some(left | right)),
    ("&", 2, |left, right| Some(left & right)),
    ("^", 2, |left, right| Some(left ^ right)),
    ("*", 3, |left, right| Some(left.wrapping_mul(right))),
    ("/", 3, i64::checked_div),
    ("%", 3, i64::checked_rem),
    ("<<", 3, |left, right| left.checked_shl(right.try_into().ok()?)),
    (">>", 3, |left, right| Some((left as u64).checked_shr(right.try_into().ok()?)? as i64)),
];

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Cursor { text, position: 0 }
    }

    pub(crate) fn position(&self) -> usize {
        self.position
    }

    /// What is left, after any spaces.
    #[inline]
    pub(crate) fn rest(&mut self) -> &'a str {
        let bytes = self.text.as_bytes();
        while bytes.get(self.position).is_some_and(u8::is_ascii_whitespace) {
            self.position += 1;
        }
        &self.text[self.position..]
    }

    /// Takes `expected` if it comes next.
    #[inline]
    pub(crate) fn eat(&mut self, expected: &str) -> bool {
        let rest = self.rest().as_bytes();
        // Tokens are too short for a call of `memcmp` to pay.
        let is_next =
            rest.len() >= expected.len() && expected.bytes().zip(rest).all(|(a, b)| a == *b);
        self.position += if is_next { expected.len() } else { 0 };
        is_next
    }

    pub(crate) fn expect(&mut self, expected: &str) -> Option<()> {
        self.eat(expected).then_some(())
    }

    /// Whether the last thing taken was only the start of a word.
    pub(crate) fn is_inside_word(&self) -> bool {
        self.text.as_bytes().get(self.position).is_some_and(|&byte| is_word_byte(byte))
    }

    /// Takes letters, digits and underscores.
    #[inline]
    pub(crate) fn word(&mut self) -> &'a str {
        self.take_while(is_word_byte)
    }

    /// Takes a word that may have dots in it, as a mnemonic may.
    #[inline]
    pub(crate) fn dotted_word(&mut self) -> &'a str {
        self.take_while(|byte| is_word_byte(byte) || byte == b'.')
    }

    /// `accepts` must refuse every byte outside ASCII.
    #[inline]
    pub(crate) fn take_while(&mut self, accepts: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().position(|byte| !accepts(byte)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    /// Runs `parse`, and goes back if it fails.
    #[inline]
    pub(crate) fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = *self;
        let parsed = parse(self);
        if parsed.is_none() {
            *self = start;
        }
        parsed
    }

    /// A constant expression, in 64-bit arithmetic.
    pub(crate) fn integer(&mut self) -> Option<i64> {
        self.attempt(|cursor| cursor.expression(0, 0))
    }

    fn expression(&mut self, weakest: u8, depth: u32) -> Option<i64> {
        let mut value = self.term(depth)?;
        while let Some((precedence, apply)) = self.attempt(|cursor| cursor.operator(weakest)) {
            value = apply(value, self.expression(precedence, depth)?)?;
        }
        Some(value)
    }

    /// Takes an operator that binds tighter than `weakest`. One with no term after it is the
    /// instruction's own punctuation.
    #[inline]
    fn operator(&mut self, weakest: u8) -> Option<(u8, Operator)> {
        let first = *self.rest().as_bytes().first().filter(|&&first| first != b',')?;
        let mut candidates = OPERATORS.iter().filter(|(sign, ..)| sign.as_bytes()[0] == first);
        let &(_, precedence, apply) = candidates.find(|(sign, ..)| self.eat(sign))?;
        let has_term =
            self.rest().starts_with(|next: char| next.is_ascii_digit() || "(-+~".contains(next));
        (precedence > weakest && has_term).then_some((precedence, apply))
    }

    fn term(&mut self, depth: u32) -> Option<i64> {
        let first = *self.rest().as_bytes().first().filter(|_| depth < DEPTH_LIMIT)?;
        if first.is_ascii_digit() {
            return number(self.word());
        }
        self.position += usize::from(first.is_ascii());
        match first {
            b'-' => Some(self.term(depth + 1)?.wrapping_neg()),
            b'+' => self.term(depth + 1),
            b'~' => Some(!self.term(depth + 1)?),
            b'(' => self.expression(0, depth + 1).filter(|_| self.eat(")")),
            _ => None,
        }
    }
}

#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn number(word: &str) -> Option<i64> {
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x', ..] => (&word[2..], 16),
        [b'0', b'b', ..] => (&word[2..], 2),
        [b'0', _, ..] => (&word[1..], 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| value as i64)
}

#[cfg(test)]
mod tests {
    use super::Cursor;

    #[test]
    fn evaluates_as_an_assembler_does() {
        for (text, value, rest) in [
            ("0x10(sp)", Some(16), "(sp)"),
            ("-010 + 0b11", Some(-5), ""),
            ("1 + 2 << 3 | 1", Some(18), ""),
            ("~(4 * 2), a0", Some(-9), ", a0"),
            ("0xffffffffffffffff", Some(-1), ""),
            ("4 + r1", Some(4), "+ r1"),
            ("0x10000000000000000", None, "0x10000000000000000"),
            ("1 / 0", None, "1 / 0"),
            ("(sp)", None, "(sp)"),
        ] {
            let mut cursor = Cursor::new(text);
            assert_eq!((cursor.integer(), cursor.rest()), (value, rest), "{text}");
        }
    }

    #[test]
    fn refuses_extreme_nesting() {
        for opening in ["(", "-", "1+1|1*("] {
            let text = format!("{}1{}", opening.repeat(100_000), ")".repeat(100_000));
            assert_eq!(Cursor::new(&text).integer(), None);
        }
    }
}
