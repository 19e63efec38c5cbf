//! The spellings of RISC-V's own kinds of operand.

use crate::operands::{Keywords, NO_REGISTER, Registers, Site, Spelling, Value};
use crate::syntax::{Cursor, Line};

/// The operand of `c.lui`: six signed bits, written as the 20 bits that `lui` would take.
pub(super) struct UpperImmediate {
    pub(super) decodes_zero: bool,
}

impl Spelling for UpperImmediate {
    fn decode(&self, field: u64) -> Option<Value> {
        Some((field as Value) << 58 >> 58 & 0xfffff).filter(|&it| it != 0 || self.decodes_zero)
    }

    fn accepts(&self, value: Value) -> bool {
        matches!(value, 1..=31 | 0xfffe0..=0xfffff)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        line.decimal(value);
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        cursor.integer().filter(|&value| self.accepts(value))
    }

    fn expectation(&self) -> String {
        "an integer in the range [1, 31] or [0xfffe0, 0xfffff]".to_owned()
    }
}

/// A register that is written `(a0)` or `0(a0)`.
pub(super) struct ZeroOffset(pub(super) Registers);

impl Spelling for ZeroOffset {
    fn decode(&self, field: u64) -> Option<Value> {
        self.0.decode(field)
    }

    fn encode(&self, value: Value) -> u64 {
        self.0.encode(value)
    }

    fn print(&self, value: Value, others: &[Value], line: &mut Line) {
        line.text("(");
        self.0.print(value, others, line);
        line.text(")");
    }

    fn parse(&self, cursor: &mut Cursor, others: &[Value]) -> Option<Value> {
        if cursor.integer().is_some_and(|offset| offset != 0) {
            return None;
        }
        cursor.require("(")?;
        self.0.parse(cursor, others).filter(|_| cursor.eat(b')'))
    }

    fn expectation(&self) -> String {
        format!("{} in brackets, with no offset but 0", self.0.expectation())
    }
}

/// Two registers that are written `a1(a0)`. The field has the base's number above the offset's.
pub(super) struct Indexed(pub(super) Registers);

impl Spelling for Indexed {
    fn print(&self, value: Value, others: &[Value], line: &mut Line) {
        for (number, after) in [(value & 31, "("), (value >> 5, ")")] {
            self.0.print(self.0.decode(number as u64).unwrap_or(NO_REGISTER), others, line);
            line.text(after);
        }
    }

    fn parse(&self, cursor: &mut Cursor, others: &[Value]) -> Option<Value> {
        let offset = self.0.parse(cursor, others).filter(|_| cursor.eat(b'('))?;
        let base = self.0.parse(cursor, others).filter(|_| cursor.eat(b')'))?;
        Some((self.0.encode(base) << 5 | self.0.encode(offset)) as Value)
    }

    fn expectation(&self) -> String {
        "two registers, as in `a1(a0)`".to_owned()
    }
}

/// `, v0.t` or nothing. The field is 1 for nothing.
pub(super) struct Mask {
    pub(super) v0: Value,
}

impl Spelling for Mask {
    fn decode(&self, field: u64) -> Option<Value> {
        Some(if field == 0 { self.v0 } else { NO_REGISTER })
    }

    fn encode(&self, value: Value) -> u64 {
        (value != self.v0).into()
    }

    fn accepts(&self, value: Value) -> bool {
        value == self.v0
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        if value == self.v0 {
            line.text(", v0.t");
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        if !cursor.eat(b',') {
            return Some(NO_REGISTER);
        }
        cursor.attempt(|cursor| (cursor.word() == "v0.t").then_some(self.v0))
    }

    fn expectation(&self) -> String {
        "`v0.t` or left out".to_owned()
    }
}

/// Letters of `iorw`, in that order, or `0`.
pub(super) struct FenceSet;

const FENCE_LETTERS: [(&str, Value); 4] = [("i", 8), ("o", 4), ("r", 2), ("w", 1)];

impl Spelling for FenceSet {
    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        for (letter, _) in FENCE_LETTERS.iter().filter(|(_, bit)| value & bit != 0) {
            line.text(letter);
        }
        line.text(if value == 0 { "0" } else { "" });
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let word = cursor.identifier();
        let mut letters = Cursor::new(word);
        let present = FENCE_LETTERS.iter().filter(|(letter, _)| letters.eat_text(letter));
        let value = present.map(|(_, bit)| bit).sum();
        (word == "0" || (value != 0 && letters.at_end())).then_some(value)
    }

    fn expectation(&self) -> String {
        "letters of `iorw` in that order, or 0".to_owned()
    }
}

pub(super) struct RoundingMode {
    allowed: Keywords,
    /// This mode is meant when none is written.
    omitted: Option<Value>,
    /// Since the mode became optional, its comma is no longer in the `AsmString`.
    separator: &'static str,
}

const ROUNDING_MODES: Keywords = Keywords {
    what: "a rounding mode",
    words: &[("rne", 0), ("rtz", 1), ("rdn", 2), ("rup", 3), ("rmm", 4), ("dyn", 7)],
};

impl RoundingMode {
    pub(super) fn new(site: Site) -> RoundingMode {
        let mut kinds = site.machine.isa().operand_kinds.iter();
        let is_optional = kinds.any(|it| it.match_name() == "FRMArg" && it.is_optional());
        let mode = |word| ROUNDING_MODES.value_of(word);
        let (allowed, omitted) = match site.kind.match_name() {
            "RTZArg" => (Keywords { words: &[("rtz", 1)], ..ROUNDING_MODES }, mode("dyn")),
            "FRMArgLegacy" => (ROUNDING_MODES, mode("rne")),
            _ => (ROUNDING_MODES, mode("dyn").filter(|_| is_optional)),
        };
        RoundingMode { allowed, omitted, separator: if is_optional { ", " } else { "" } }
    }
}

impl Spelling for RoundingMode {
    fn decode(&self, field: u64) -> Option<Value> {
        ROUNDING_MODES.decode(field)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        if let Some(word) = ROUNDING_MODES.word_for(value).filter(|_| self.omitted != Some(value)) {
            line.text(self.separator).text(word);
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        if cursor.eat_text(self.separator.trim()) {
            self.allowed.value_of(cursor.identifier())
        } else {
            self.omitted.filter(|&value| self.allowed.word_for(value).is_some())
        }
    }

    fn expectation(&self) -> String {
        self.allowed.expectation()
    }
}

/// The operand of `fli`: an index into the table of the Zfa extension.
pub(super) struct FloatConstant;

#[rustfmt::skip]
const FLOAT_CONSTANTS: [&str; 32] = [
    "-1.0", "min", "1.52587890625e-05", "3.0517578125e-05",
    "0.00390625", "0.0078125", "0.0625", "0.125",
    "0.25", "0.3125", "0.375", "0.4375", "0.5", "0.625", "0.75", "0.875",
    "1.0", "1.25", "1.5", "1.75", "2.0", "2.5", "3.0", "4.0",
    "8.0", "16.0", "128.0", "256.0", "32768.0", "65536.0", "inf", "nan",
];

impl Spelling for FloatConstant {
    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        line.text(FLOAT_CONSTANTS[value as usize % FLOAT_CONSTANTS.len()]);
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let written =
            cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b".+-".contains(&byte));
        // A bare integer could be meant as an index.
        let number = written.parse::<f64>().ok().filter(|_| written.contains(['.', 'e']));
        let is_meant = |constant: &&str| {
            *constant == written || (number.is_some() && constant.parse().ok() == number)
        };
        FLOAT_CONSTANTS.iter().position(is_meant).map(|index| index as Value)
    }

    fn expectation(&self) -> String {
        format!("one of {}", FLOAT_CONSTANTS.join(", "))
    }
}

/// `e32, m1, ta, mu`, or a number for the values that are reserved.
pub(super) struct VectorType {
    most: Value,
}

/// The parts in the order in which they are written, each with its lowest bit in `vtype`.
const VECTOR_TYPE_PARTS: [(u32, &[&str]); 4] = [
    (3, &["e8", "e16", "e32", "e64"]),
    (0, &["m1", "m2", "m4", "m8", "", "mf8", "mf4", "mf2"]),
    (6, &["tu", "ta"]),
    (7, &["mu", "ma"]),
];

impl VectorType {
    pub(super) fn new(site: Site) -> VectorType {
        VectorType { most: site.stored_bits() as Value }
    }
}

impl Spelling for VectorType {
    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        let index = |shift: u32, names: &[&str]| (value >> shift) as usize % names.len();
        let names = VECTOR_TYPE_PARTS.map(|(shift, names)| names[index(shift, names)]);
        let named_bits: usize =
            VECTOR_TYPE_PARTS.iter().map(|&(shift, names)| index(shift, names) << shift).sum();
        if named_bits as Value == value && !names.contains(&"") {
            line.text(&names.join(", "));
        } else {
            line.decimal(value);
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        if let Some(value) = cursor.integer() {
            return (0..=self.most).contains(&value).then_some(value);
        }
        let mut value = 0;
        for (position, (shift, names)) in VECTOR_TYPE_PARTS.iter().enumerate() {
            let word = (position == 0 || cursor.eat(b',')).then(|| cursor.identifier())?;
            value |= names.iter().position(|name| *name == word && !word.is_empty())? << shift;
        }
        Some(value as Value)
    }

    fn expectation(&self) -> String {
        format!(
            "`e8|e16|e32|e64, m1|m2|m4|m8|mf2|mf4|mf8, ta|tu, ma|mu`, or an integer up to {}",
            self.most
        )
    }
}
