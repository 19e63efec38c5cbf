//! The spelling of an operand whose syntax only the target's C++ knows.

use std::sync::Arc;

use super::Packer;
use super::plan::Slot;
use crate::model::InstructionId;
use crate::operands::{Shape, Spelling, Value, notation};
use crate::syntax::{Cursor, Line};

/// `<name=0x1f>`, or `<name>` for an operand whose bits the records do not place.
pub(super) struct RawField {
    name: String,
    stored_bits: u64,
    /// Converts the slot's value, if that is not the field itself.
    inner: Option<Arc<dyn Spelling>>,
    advice: Option<String>,
}

/// The line of `tdgrok.toml` that would spell an operand, if it has bits and no spelling.
pub(super) fn advice(packer: &Packer, id: InstructionId, operand: usize) -> Option<String> {
    let (isa, plan) = (packer.isa(), packer.plan(id));
    let own = &isa.instruction(id).operands()[operand];
    let slots: Vec<&Slot> =
        plan.slots.iter().filter(|it| it.operand == operand && !it.fields.is_empty()).collect();
    let shape = match slots[..] {
        [only] if only.kind == own.kind => {
            Some(only.shape()).filter(|_| only.spelling.is_none())?
        }
        [_, ..] => Some(Shape { stored_bits: u64::MAX, part_widths: [8; _] })
            .filter(|_| packer.spellings.get(own.kind, Shape::default()).is_none())?,
        [] => return None,
    };
    let (kind, line) =
        (isa.operand_kind(own.kind), notation::guess(packer.spellings.site(own.kind, shape)));
    let key =
        if kind.record == kind.name { kind.record.clone() } else { format!("'{}'", kind.name) };
    kind.notation.is_empty().then(|| {
        format!("only C++ says how `{}` is written; to say it in tdgrok.toml, start from `{key} = \"{line}\"` under `[target.{}.operands]`", own.name, isa.name())
    })
}

impl RawField {
    pub(super) fn new(slot: &Slot, advice: Option<String>) -> RawField {
        RawField {
            name: slot.name.clone(),
            stored_bits: slot.stored_bits(),
            inner: slot.spelling.clone(),
            advice,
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
        let cause = self.advice.as_deref().unwrap_or("only the target's C++ knows its syntax");
        format!("written as {written} ({cause})")
    }
}
