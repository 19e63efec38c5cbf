//! The spelling of a plain number.

use super::{Spelling, Value};
use crate::model::low_bits;
use crate::syntax::{Cursor, Line};

/// A number in a range.
#[derive(Clone, Copy)]
pub(crate) struct Immediate {
    pub(crate) least: Value,
    pub(crate) most: Value,
    /// How many low bits must be zero.
    pub(crate) alignment_bits: u8,
    /// How many low bits the field leaves out.
    pub(crate) shift: u8,
    /// The width from which a decoded value's sign is extended.
    pub(crate) signed_width: Option<u8>,
    pub(crate) is_nonzero: bool,
    /// Written before and after the number.
    pub(crate) prefix: &'static str,
    pub(crate) suffix: &'static str,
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
            prefix: "",
            suffix: "",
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
}

impl Spelling for Immediate {
    fn decode(&self, field: u64) -> Option<Value> {
        let unused = self.signed_width.map_or(0, |width| 64 - width);
        let value = ((field << self.shift << unused) as Value) >> unused;
        (value != 0 || !self.is_nonzero).then_some(value)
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
        line.text(self.prefix).decimal(value).text(self.suffix);
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        cursor.require(self.prefix)?;
        cursor.integer().filter(|&value| self.accepts(value) && cursor.eat_text(self.suffix))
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
        match (self.prefix, self.suffix) {
            ("", _) => range,
            (prefix, "") => format!("`{prefix}` and {range}"),
            (prefix, suffix) => format!("{range} between `{prefix}` and `{suffix}`"),
        }
    }
}
