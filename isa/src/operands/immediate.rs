//! The spelling of a number.

use super::{Spelling, Value};
use crate::model::low_bits;
use crate::syntax::{Base, Cursor, Line};

/// A number in a range, which can be written as any constant expression.
#[derive(Clone, Copy)]
pub(crate) struct Immediate {
    pub(crate) least: Value,
    pub(crate) most: Value,
    /// This many low bits must be zero.
    pub(crate) alignment_bits: u8,
    /// The field leaves out this many low bits.
    pub(crate) shift: u8,
    /// A decoded value's sign is extended from this width.
    pub(crate) signed_width: Option<u8>,
    pub(crate) is_nonzero: bool,
    /// Whether a field whose value is out of the range makes the bytes no instruction.
    pub(crate) is_strict: bool,
    /// A 32-bit machine takes `0xffffffff` for -1.
    pub(crate) wraps_at_32_bits: bool,
    /// Whether it is a distance in bytes from the instruction, as a branch's is.
    pub(crate) is_distance: bool,
    pub(crate) relocation: Option<&'static RelocationOperator>,
}

/// An operator such as `%hi(...)`, which takes a part of a constant.
pub(crate) struct RelocationOperator {
    pub(crate) name: &'static str,
    pub(crate) apply: fn(Value) -> Value,
}

impl Immediate {
    pub(crate) fn between(least: Value, most: Value) -> Immediate {
        Immediate {
            least,
            most,
            alignment_bits: 0,
            shift: 0,
            signed_width: None,
            is_nonzero: false,
            is_strict: false,
            wraps_at_32_bits: false,
            is_distance: false,
            relocation: None,
        }
    }

    /// `width` is from 1 to 64.
    pub(crate) fn of_width(width: u8, is_signed: bool) -> Immediate {
        let most = low_bits(width - 1) as Value;
        if is_signed || width == 64 {
            Immediate { signed_width: Some(width), ..Immediate::between(!most, most) }
        } else {
            Immediate::between(0, low_bits(width) as Value)
        }
    }

    /// Lets the number be written as this part of a wider one.
    pub(crate) fn or_inside(self, operator: &'static RelocationOperator) -> Immediate {
        Immediate { relocation: Some(operator), ..self }
    }
}

impl Spelling for Immediate {
    fn decode(&self, field: u64) -> Option<Value> {
        let unused = self.signed_width.map_or(0, |width| 64 - width);
        let value = ((field << self.shift << unused) as Value) >> unused;
        let is_valid =
            if self.is_strict { self.accepts(value) } else { value != 0 || !self.is_nonzero };
        is_valid.then_some(value)
    }

    fn encode(&self, value: Value) -> u64 {
        (value >> self.shift) as u64
    }

    fn accepts(&self, value: Value) -> bool {
        (self.least..=self.most).contains(&value)
            && value as u64 & low_bits(self.alignment_bits) == 0
            && (value != 0 || !self.is_nonzero)
    }

    fn implied(&self) -> Option<Value> {
        (self.least == self.most).then_some(self.least)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        let start = line.position();
        line.decimal(value);
        if self.is_distance {
            line.refer(start, Base::Start, value);
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let value = match cursor.integer() {
            Some(value) => {
                let wrapped = u32::try_from(value).ok().filter(|_| self.wraps_at_32_bits);
                wrapped.map_or(value, |value| value.cast_signed().into())
            }
            None => cursor.attempt(|cursor| self.relocation?.parse(cursor))?,
        };
        self.accepts(value).then_some(value)
    }

    fn expectation(&self) -> String {
        let most = self.most & !(low_bits(self.alignment_bits) as Value);
        let nonzero = if self.is_nonzero { ", other than 0" } else { "" };
        let range = match (self.implied(), self.alignment_bits) {
            (Some(only), _) => only.to_string(),
            (None, 0) => format!("an integer in the range [{}, {most}]{nonzero}", self.least),
            (None, bits) => {
                let multiple = 1u64 << bits;
                format!("a multiple of {multiple} in the range [{}, {most}]{nonzero}", self.least)
            }
        };
        let meaning = if self.is_distance { "a distance in bytes, which is " } else { "" };
        format!("{meaning}{range}")
    }
}

impl RelocationOperator {
    fn parse(&self, cursor: &mut Cursor) -> Option<Value> {
        cursor.require(self.name)?;
        cursor.require("(")?;
        cursor.integer().filter(|_| cursor.eat(b')')).map(self.apply)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field_of(immediate: Immediate, text: &str) -> Option<u64> {
        immediate.parse(&mut Cursor::new(text), &[]).map(|it| immediate.encode(it) & 0xf)
    }

    #[test]
    fn one_declaration_prints_and_parses() {
        let (signed, unsigned) = (Immediate::of_width(4, true), Immediate::of_width(4, false));
        for (immediate, text, field, refused) in [
            (signed, "-8", 8, "8"),
            (Immediate { alignment_bits: 2, ..signed }, "-4", 12, "-2"),
            (unsigned, "3", 3, "-1"),
        ] {
            let mut line = Line::default();
            immediate.print(immediate.decode(field).unwrap(), &[], &mut line);
            assert_eq!(line.as_str(), text);
            assert_eq!(field_of(immediate, text), Some(field), "{text}");
            assert_eq!(field_of(immediate, refused), None, "{refused}");
        }
    }

    #[test]
    fn a_relocation_operator_takes_part_of_an_expression() {
        const HIGH: RelocationOperator = RelocationOperator { name: "%hi", apply: |it| it >> 4 };
        let nibble = Immediate::of_width(4, false);
        assert_eq!(field_of(nibble.or_inside(&HIGH), "%hi(0x50 + 0x21)"), Some(7));
        assert_eq!(field_of(nibble.or_inside(&HIGH), "%hi(0x100)"), None);
        assert_eq!(field_of(nibble, "%hi(0x50)"), None);
    }
}
