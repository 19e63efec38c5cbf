//! The spelling of an operand whose syntax only the target's C++ knows.

use std::sync::Arc;

use super::plan::Slot;
use crate::operands::{Spelling, Value};
use crate::syntax::{Cursor, Line};

/// `<name=0x1f>`, or `<name>` for an operand whose bits the records do not place.
pub(super) struct RawField {
    name: String,
    stored_bits: u64,
    /// Converts the slot's value, if that is not the field itself.
    inner: Option<Arc<dyn Spelling>>,
}

impl RawField {
    pub(super) fn new(slot: &Slot) -> RawField {
        RawField {
            name: slot.name.clone(),
            stored_bits: slot.stored_bits(),
            inner: slot.spelling.clone(),
        }
    }
}

impl Spelling for RawField {
    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        let field = self.inner.as_ref().map_or(value as u64, |inner| inner.encode(value));
        match self.stored_bits {
            0 => line.unknown(&self.name),
            stored_bits => line.raw_field(&self.name, field & stored_bits),
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        if self.stored_bits == 0 {
            return (cursor.eat(b'<') && cursor.eat_token(&self.name) && cursor.eat(b'>'))
                .then_some(0);
        }
        let field = cursor.raw_field(&self.name, self.stored_bits).ok()??;
        self.inner.as_ref().map_or(Some(field as Value), |inner| inner.decode(field))
    }

    fn expectation(&self) -> String {
        let RawField { name, stored_bits, .. } = self;
        let written = match stored_bits {
            0 => format!("`<{name}>`"),
            _ => format!("its raw field, from `<{name}=0>` to `<{name}={stored_bits:#x}>`"),
        };
        format!("written as {written}, since only the target's C++ knows its syntax")
    }
}
