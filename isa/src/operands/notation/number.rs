//! The pieces of a notation that are a number, or a word that stands for one.

use crate::model::low_bits;
use crate::operands::{Spelling, Value};
use crate::syntax::{Base, Cursor, Line};

/// What is written is the field times `scale`, plus `offset`.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) is_signed: bool,
    /// Whether a number of the other sign is taken too, if it has the field's width.
    pub(super) wraps: bool,
    pub(super) scale: i64,
    pub(super) offset: i64,
    pub(super) digits: Digits,
    /// The field names an address: from this base, in steps of so many bytes, with this bias.
    pub(super) reach: Option<(Base, i64, i64)>,
}

#[derive(Clone, Copy)]
pub(super) enum Digits {
    Decimal,
    /// A number that is not negative has a plus sign.
    WithSign,
    Hex,
    /// Hexadecimal digits with no `0x` before them.
    BareHex,
    /// A negative number is its two's complement in this many bits.
    HexOfWidth(u8),
}

pub(super) struct Number {
    style: Style,
    stored_bits: u64,
    width: u8,
}

/// The word for each value of a field, in order. `?` is a value that has none, and `a=b` has two.
pub(super) struct Words(pub(super) Vec<String>);

/// Works like [`Words`] that are all numbers. An alias then names a number, and not its field.
pub(super) struct Listed(Vec<Option<Value>>);

impl Default for Style {
    fn default() -> Style {
        Style {
            is_signed: false,
            wraps: false,
            scale: 1,
            offset: 0,
            digits: Digits::Decimal,
            reach: None,
        }
    }
}

impl Number {
    pub(super) fn new(style: Style, stored_bits: u64) -> Number {
        Number {
            style,
            stored_bits,
            width: stored_bits.checked_ilog2().map_or(0, |it| it as u8 + 1),
        }
    }

    fn extended(&self, field: u64, is_signed: bool) -> i64 {
        let unused = if is_signed && self.width > 0 { 64 - self.width } else { 0 };
        ((field & self.stored_bits) << unused) as i64 >> unused
    }

    fn written(&self, field: u64, is_signed: bool) -> Value {
        self.extended(field, is_signed)
            .wrapping_mul(self.style.scale)
            .wrapping_add(self.style.offset)
    }

    fn signs(&self) -> [bool; 2] {
        [self.style.is_signed, self.style.is_signed != self.style.wraps]
    }
}

impl Spelling for Number {
    fn decode(&self, field: u64) -> Option<Value> {
        Some(self.written(field, self.style.is_signed))
    }

    fn encode(&self, value: Value) -> u64 {
        value.wrapping_sub(self.style.offset).wrapping_div(self.style.scale) as u64
    }

    fn accepts(&self, value: Value) -> bool {
        self.signs().iter().any(|&sign| self.written(self.encode(value), sign) == value)
    }

    fn implied(&self) -> Option<Value> {
        (self.stored_bits == 0).then_some(self.style.offset)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        let start = line.position();
        match self.style.digits {
            Digits::Decimal => line.decimal(value),
            Digits::WithSign => line.text(if value < 0 { "" } else { "+" }).decimal(value),
            Digits::Hex => line.hex(value),
            Digits::BareHex => line.hex_digits(value as u64),
            Digits::HexOfWidth(width) => line.text("0x").hex_digits(value as u64 & low_bits(width)),
        };
        if let Some((base, scale, bias)) = self.style.reach {
            let is_signed = self.style.is_signed || matches!(base, Base::Start | Base::End);
            let steps = self.extended(self.encode(value), is_signed);
            line.refer(start, base, steps.wrapping_mul(scale).wrapping_add(bias));
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let value = match self.style.digits {
            Digits::BareHex => Value::from_str_radix(cursor.identifier(), 16).ok()?,
            _ => cursor.integer()?,
        };
        let narrow = u32::try_from(value)
            .ok()
            .filter(|_| matches!(self.style.digits, Digits::HexOfWidth(32)));
        let mut meanings = [value].into_iter().chain(narrow.map(|it| it.cast_signed().into()));
        self.decode(self.encode(meanings.find(|&it| self.accepts(it))?))
    }

    fn expectation(&self) -> String {
        let top = self.stored_bits & !low_bits(self.width.saturating_sub(1));
        let ends = self.signs().map(|is_signed| match is_signed {
            true => [top, self.stored_bits ^ top].map(|it| self.written(it, true)),
            false => [0, self.stored_bits].map(|it| self.written(it, false)),
        });
        let ends = ends.as_flattened();
        let (least, most) = (ends.iter().min().unwrap_or(&0), ends.iter().max().unwrap_or(&0));
        match self.style.scale.unsigned_abs() << (self.stored_bits.trailing_zeros() % 64) {
            _ if least == most => least.to_string(),
            1 => format!("an integer in the range [{least}, {most}]"),
            step => format!("a multiple of {step} in the range [{least}, {most}]"),
        }
    }
}

impl Listed {
    pub(super) fn new(words: &[String]) -> Option<Listed> {
        // With a leading zero it is a name, as SPARC's condition `03` is.
        let number = |word: &String| word.parse().ok().filter(|it: &Value| it.to_string() == *word);
        let numbers =
            words.iter().map(|it| if it == "?" { Some(None) } else { number(it).map(Some) });
        numbers.collect::<Option<_>>().map(Listed)
    }
}

impl Spelling for Listed {
    fn decode(&self, field: u64) -> Option<Value> {
        *self.0.get(field as usize)?
    }

    fn encode(&self, value: Value) -> u64 {
        self.0.iter().position(|it| *it == Some(value)).unwrap_or(0) as u64
    }

    fn accepts(&self, value: Value) -> bool {
        self.0.contains(&Some(value))
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        line.decimal(value);
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        cursor.integer().filter(|&it| self.accepts(it))
    }

    fn expectation(&self) -> String {
        format!(
            "one of {}",
            self.0.iter().flatten().map(Value::to_string).collect::<Vec<_>>().join(", ")
        )
    }
}

impl Words {
    fn word(&self, value: Value) -> Option<&str> {
        self.0.get(value as usize)?.split('=').next().filter(|it| *it != "?")
    }
}

impl Spelling for Words {
    fn decode(&self, field: u64) -> Option<Value> {
        self.word(field as Value).map(|_| field as Value)
    }

    fn accepts(&self, value: Value) -> bool {
        self.word(value).is_some()
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        line.text(self.word(value).unwrap_or_default());
    }

    /// A word may run on into the next, since some are part of a mnemonic.
    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let words = self
            .0
            .iter()
            .zip(0..)
            .flat_map(|(all, value)| all.split('=').map(move |it| (it, value)));
        let start = *cursor;
        let fitting =
            words.filter(|(word, _)| *word != "?" && { start }.require_loosely(word).is_some());
        let (word, value) = fitting.min_by_key(|(word, _)| std::cmp::Reverse(word.len()))?;
        cursor.require_loosely(word).map(|()| value)
    }

    fn expectation(&self) -> String {
        let words = (0..self.0.len() as Value).filter_map(|value| self.word(value));
        format!("one of {}", words.filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", "))
    }
}
