//! A position in one statement. Blanks between tokens never matter, and neither does letter case
//! unless a method says so.

use std::borrow::Cow;
use std::ops::RangeInclusive;

/// The error is a finished sentence for the user, so only real faults may build one: an operand
/// that merely is not at the cursor is `Ok(None)`.
pub(crate) type Parsed<T> = Result<T, String>;

/// A cursor always rests on a token or at the end. Copy it to look ahead.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor<'a> {
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let mut cursor = Self { rest: text };
        cursor.advance(0);
        cursor
    }

    pub(crate) fn rest(self) -> &'a str {
        self.rest
    }

    pub(crate) fn at_end(self) -> bool {
        self.rest.is_empty()
    }

    pub(crate) fn peek(self) -> Option<u8> {
        self.rest.bytes().next()
    }

    /// The text between `self` and a later position.
    pub(crate) fn until(self, end: Self) -> &'a str {
        self.rest[..self.rest.len() - end.rest.len()].trim_end()
    }

    /// Steps over `length` bytes, then over blanks.
    pub(crate) fn advance(&mut self, length: usize) {
        self.rest = self.rest[length..].trim_ascii_start();
    }

    pub(crate) fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == Some(punctuation);
        if found {
            self.advance(1);
        }
        found
    }

    pub(crate) fn expect(&mut self, punctuation: u8) -> Parsed<()> {
        if self.eat(punctuation) {
            return Ok(());
        }
        Err(self.expected(&format!("`{}`", char::from(punctuation))))
    }

    /// Takes `text` in this very letter case, even from the start of a word.
    #[inline]
    pub(crate) fn eat_text(&mut self, text: &str) -> bool {
        let rest = self.rest.as_bytes();
        // Tokens are too short for a call of `memcmp` to pay.
        let found = rest.len() >= text.len() && text.bytes().zip(rest).all(|(a, b)| a == *b);
        if found {
            self.advance(text.len());
        }
        found
    }

    /// [`Cursor::eat_text`], for use with `?`.
    pub(crate) fn require(&mut self, text: &str) -> Option<()> {
        self.eat_text(text).then_some(())
    }

    /// Works like [`Cursor::require`] in any letter case, and allows blanks around punctuation.
    pub(crate) fn require_loosely(&mut self, text: &str) -> Option<()> {
        let runs = text.as_bytes().chunk_by(|&a, &b| {
            (is_word_byte(a) || !a.is_ascii()) && (is_word_byte(b) || !b.is_ascii())
        });
        runs.into_iter().try_for_each(|run| {
            self.rest
                .as_bytes()
                .get(..run.len())?
                .eq_ignore_ascii_case(run)
                .then(|| self.advance(run.len()))
        })
    }

    /// Runs `parse`, and goes back if it fails.
    #[inline]
    pub(crate) fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        parse(&mut ahead).inspect(|_| *self = ahead)
    }

    /// `accepts` must refuse every byte outside ASCII.
    #[inline]
    pub(crate) fn take_while(&mut self, accepts: impl Fn(u8) -> bool) -> &'a str {
        let length = self.rest.bytes().position(|byte| !accepts(byte)).unwrap_or(self.rest.len());
        let taken = &self.rest[..length];
        self.advance(length);
        taken
    }

    /// Takes letters, digits and `_`, if there are any.
    #[inline]
    pub(crate) fn identifier(&mut self) -> &'a str {
        self.take_while(is_identifier_byte)
    }

    /// The same with any `.` among them, as in a mnemonic or a number.
    #[inline]
    pub(crate) fn word(&mut self) -> &'a str {
        self.take_while(is_word_byte)
    }

    pub(crate) fn peek_word(mut self) -> &'a str {
        self.word()
    }

    /// Takes `token`, a whole word or some punctuation.
    pub(crate) fn eat_token(&mut self, token: &str) -> bool {
        let Some((head, after)) = self.rest.as_bytes().split_at_checked(token.len()) else {
            return false;
        };
        let is_word = |byte: Option<&u8>| byte.is_some_and(|&byte| is_word_byte(byte));
        let runs_on = || is_word(head.last()) && is_word(after.first());
        let found = head.eq_ignore_ascii_case(token.as_bytes()) && !runs_on();
        if found {
            self.advance(token.len());
        }
        found
    }

    /// Takes `name:`.
    pub(crate) fn eat_key(&mut self, name: &str) -> bool {
        self.eat_before(name, b':')
    }

    /// Takes `name(`.
    pub(crate) fn eat_call(&mut self, name: &str) -> bool {
        self.eat_before(name, b'(')
    }

    /// Takes `name` for `Some(true)`, or `noname` for `Some(false)`.
    pub(crate) fn eat_switch(&mut self, name: &str) -> Option<bool> {
        if self.eat_token(name) {
            return Some(true);
        }
        let mut negated = Self { rest: self.rest.get(2..)? };
        (self.rest[..2].eq_ignore_ascii_case("no") && negated.eat_token(name)).then(|| {
            *self = negated;
            false
        })
    }

    /// Whether a word and then `(` come next.
    pub(crate) fn at_call(mut self) -> bool {
        self.peek().is_some_and(|byte| byte.is_ascii_alphabetic())
            && !self.word().is_empty()
            && self.eat(b'(')
    }

    /// Takes one of `names`, and gives its index.
    pub(crate) fn choice(&mut self, what: &str, names: &[&str]) -> Parsed<u32> {
        match names.iter().position(|name| self.eat_token(name)) {
            Some(index) => Ok(index as u32),
            None => Err(self.expected(&format!("{what} ({})", names.join(", ")))),
        }
    }

    /// An expression whose value lies in `range`, as two's complement.
    pub(crate) fn ranged(&mut self, what: &str, range: RangeInclusive<i64>) -> Parsed<u32> {
        let value = self.expression()?;
        if !range.contains(&value) {
            let (low, high) = range.into_inner();
            return Err(format!("{what} is out of range: {value} is not in {low}..={high}"));
        }
        Ok(value as u32)
    }

    /// `key:value`, if it comes next.
    pub(crate) fn keyed(&mut self, key: &str, range: RangeInclusive<i64>) -> Parsed<Option<u32>> {
        self.eat_key(key).then(|| self.ranged(key, range)).transpose()
    }

    /// `[a,b,...]`, with the first of the `width`-bit elements lowest.
    pub(crate) fn packed_list(
        &mut self,
        what: &str,
        width: usize,
        count: RangeInclusive<usize>,
    ) -> Parsed<u32> {
        self.expect(b'[')?;
        let mut packed = 0;
        for index in 0..*count.end() {
            packed |= self.ranged(what, 0..=(1 << width) - 1)? << (index * width);
            if index + 1 == *count.end()
                || (index + 1 >= *count.start() && self.peek() == Some(b']'))
            {
                break;
            }
            self.expect(b',')?;
        }
        self.expect(b']')?;
        Ok(packed)
    }

    /// `<name=0x1f>`, as [`Line::raw_field`](super::Line::raw_field) prints it.
    pub(crate) fn raw_field(&mut self, name: &str, stored_bits: u64) -> Parsed<Option<u64>> {
        if !(self.eat(b'<') && self.eat_token(name) && self.eat(b'=')) {
            return Ok(None);
        }
        let value = self.term()? as u64;
        self.expect(b'>')?;
        if value & !stored_bits != 0 {
            return Err(format!(
                "{name} is out of range: {value:#x} has bits outside {stored_bits:#x}"
            ));
        }
        Ok(Some(value))
    }

    /// The message for finding something other than `what` here.
    pub(crate) fn expected(self, what: &str) -> String {
        match self.excerpt() {
            "" => format!("expected {what} at the end of the line"),
            found => format!("expected {what}, found `{found}`"),
        }
    }

    /// Gives about one operand's worth of what comes next, for a message.
    pub(crate) fn excerpt(self) -> &'a str {
        const LONGEST: usize = 48;
        let mut depth = 0;
        for (index, character) in self.rest.char_indices() {
            match character {
                _ if index >= LONGEST => return &self.rest[..index],
                '(' | '[' => depth += 1,
                ')' | ']' if depth > 0 => depth -= 1,
                ',' | ' ' | '\t' | ')' | ']' if depth == 0 && index > 0 => {
                    return &self.rest[..index];
                }
                _ => {}
            }
        }
        self.rest
    }

    fn eat_before(&mut self, name: &str, punctuation: u8) -> bool {
        self.attempt(|it| (it.eat_token(name) && it.eat(punctuation)).then_some(())).is_some()
    }
}

#[inline]
pub(crate) fn lower_case(text: &str) -> Cow<'_, str> {
    // With no early exit, the test takes many bytes at a time.
    let has_upper_case = text.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase());
    if has_upper_case { text.to_ascii_lowercase().into() } else { text.into() }
}

#[inline]
pub(crate) fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

#[inline]
fn is_word_byte(byte: u8) -> bool {
    is_identifier_byte(byte) || byte == b'.'
}
