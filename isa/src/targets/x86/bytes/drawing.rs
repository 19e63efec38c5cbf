//! Collects a layout's segments, byte after byte, each with its operand and its line.

use std::cmp::Reverse;

use super::operands::little_endian;
use crate::model::Isa;
use crate::reply::{Segment, SegmentKind, StrayBits};
use crate::syntax::Line;
use crate::targets::x86::operation::Role;
use crate::targets::x86::records::{Origins, Plan, Setter};

/// What some bits are for.
#[derive(Clone, Copy)]
pub(super) enum Use {
    Fixed(Setter),
    Operand(Role, Setter),
    /// A prefix such as `lock`, which is written but is no operand.
    Written,
    /// Nothing depends on them. An assembler would give them this value.
    Spare(u8, Setter),
}

/// The width, the name and the use of each field of a byte, the highest first.
type Fields<'a> = &'a [(u32, &'static str, Use)];

pub(super) struct Drawing<'a> {
    isa: &'a Isa,
    plan: Plan<'a>,
    bytes: &'a [u8],
    line: &'a Line,
    origins: Option<&'a Origins>,
    position: usize,
    segments: Vec<Segment>,
    strays: Vec<StrayBits>,
}

impl<'a> Drawing<'a> {
    pub(super) fn new(
        isa: &'a Isa,
        plan: Plan<'a>,
        bytes: &'a [u8],
        line: &'a Line,
        origins: Option<&'a Origins>,
    ) -> Drawing<'a> {
        let (segments, strays) = Default::default();
        Drawing { isa, plan, bytes, line, origins, position: 0, segments, strays }
    }

    /// The offset of the next byte.
    pub(super) fn position(&self) -> usize {
        self.position
    }

    pub(super) fn finish(mut self) -> (Vec<Segment>, Vec<StrayBits>) {
        self.segments.sort_by_key(|segment| Reverse(segment.low));
        (self.segments, self.strays)
    }

    /// Each field is named for the `part` too, as `ModRM.reg` is.
    pub(super) fn byte(&mut self, part: &str, fields: Fields) {
        let Some(&byte) = self.bytes.get(self.position) else { return };
        let mut low = 8;
        for &(width, name, usage) in fields {
            low -= width;
            let name = if name.is_empty() { part.to_owned() } else { format!("{part}.{name}") };
            let value = u64::from(byte) >> low & ((1 << width) - 1);
            self.add(name, self.position as u32 * 8 + low, width, value, usage);
        }
        self.position += 1;
    }

    /// A little-endian number is one segment, however many bytes it has.
    pub(super) fn number(&mut self, name: &str, size: usize, usage: Use) {
        let Some(bytes) = self.bytes.get(self.position..self.position + size).filter(|_| size > 0)
        else {
            return;
        };
        self.add(
            name.to_owned(),
            self.position as u32 * 8,
            size as u32 * 8,
            little_endian(bytes) as u64,
            usage,
        );
        self.position += size;
    }

    fn add(&mut self, name: String, low: u32, width: u32, value: u64, usage: Use) {
        let high = low + width - 1;
        let (kind, slot, setter) = match usage {
            Use::Fixed(setter) => (SegmentKind::Fixed, None, setter),
            Use::Operand(role, setter) => (SegmentKind::Field, self.plan.slot(role), setter),
            Use::Written => (SegmentKind::Field, None, Setter::Form),
            Use::Spare(usual, setter) => {
                if value != u64::from(usual) {
                    self.strays.push(StrayBits { high, low, value, field: Some(name.clone()) });
                }
                (SegmentKind::Unused, None, setter)
            }
        };
        let operands = self.isa.instruction(self.plan.instruction).operands();
        let index = slot.map(|slot| usize::from(slot.operand));
        self.segments.push(Segment {
            high,
            low,
            kind,
            field: Some(name),
            field_low: 0,
            operand: index.map(|index| operands[index].name.clone()),
            operand_type: slot.map(|slot| self.isa.operand_kind(slot.kind).name.clone()),
            text: index.and_then(|index| self.line.operand_text(index)).map(str::to_owned),
            value: Some(value),
            place: self.origins.and_then(|origins| origins.place(self.plan.instruction, setter)),
        });
    }
}
