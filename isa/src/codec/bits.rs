//! Maps each bit of an instruction to its field, its operand and the line that set it.

use crate::byte_order::ByteOrder;
use crate::machine::Machine;
use crate::model::{Encoding, Field, Instruction, low_bits};
use crate::reply::{Diagram, Place, Segment, SegmentKind, StrayBits};
use crate::syntax::Line;
use crate::target::Target;

/// A literal is one such word.
const TRAILING_WORD_SIZE: usize = 4;

/// An instruction's bytes, seen as the bits of its record and whatever follows them.
pub(super) struct Bits<'a> {
    instruction: Instruction<'a>,
    encoding: Encoding<'a>,
    bytes: &'a [u8],
    order: ByteOrder,
}

impl Instruction<'_> {
    pub(crate) fn diagram_for(self, target: &dyn Target) -> Option<Diagram> {
        let Some(encoding) = self.encoding() else { return target.diagram(self) };
        let features = self.processor().map(|it| it.features).unwrap_or_default();
        let order = self.isa().byte_order_with(&features);
        let mut layout = segments(self, encoding);
        for segment in layout.iter_mut().filter(|segment| segment.kind == SegmentKind::Fixed) {
            segment.value = Some(slice(encoding.blank(), segment));
        }
        let size = encoding.size();
        Some(Diagram { size, layout, byte_positions: byte_positions(order, size, size) })
    }
}

impl<'a> Bits<'a> {
    pub(super) fn new(machine: &Machine, instruction: Instruction<'a>, bytes: &'a [u8]) -> Self {
        let encoding =
            machine.view(instruction).encoding().expect("only records with bits are encoded");
        Bits { instruction, encoding, bytes, order: machine.byte_order() }
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = (&'a Field, u64)> {
        let word = self.word();
        self.encoding.fields().iter().map(move |field| (field, field.extract(word)))
    }

    pub(super) fn byte_positions(&self) -> Vec<u8> {
        byte_positions(self.order, self.own_size(), self.bytes.len())
    }

    /// The segments with their values, and with their operands as `line` prints them.
    pub(super) fn layout(&self, line: &Line, trailing_name: &str) -> Vec<Segment> {
        let word = self.word();
        let mut own = segments(self.instruction, self.encoding);
        own.retain(|segment| (segment.high as usize) < self.bytes.len() * 8);
        for segment in &mut own {
            segment.value = Some(slice(word, segment));
            let operands = self.instruction.operands();
            let index = operands.iter().position(|it| Some(&it.name) == segment.operand.as_ref());
            segment.text = index.and_then(|index| line.operand_text(index)).map(str::to_owned);
        }

        let start = self.own_size().min(size_of::<u128>());
        let words = self.bytes[start..].chunks(TRAILING_WORD_SIZE).enumerate().rev();
        let trailing = words.map(|(index, bytes)| {
            let low = ((start + index * TRAILING_WORD_SIZE) * 8) as u32;
            Segment {
                high: low + bytes.len() as u32 * 8 - 1,
                field: Some(trailing_name.to_owned()),
                value: Some(ByteOrder::Little.read(bytes) as u64),
                ..blank_segment(low, SegmentKind::Trailing)
            }
        });
        trailing.chain(own).collect()
    }

    /// The bits outside the operands that differ from `clean`, the bytes that an assembler gives.
    pub(super) fn stray_bits(&self, clean: Option<&[u8]>) -> Vec<StrayBits> {
        let word = self.word();
        let clean = clean.and_then(|bytes| bytes.get(..self.own_size()));
        let clean = clean.map_or(self.encoding.blank(), |bytes| self.order.read(bytes));
        // Fixed bits too, as a target can know that its hardware ignores some that the record sets.
        let stray = (word ^ clean) & (self.encoding.ignored() | self.encoding.mask());
        if stray == 0 {
            return Vec::new();
        }
        let segments = segments(self.instruction, self.encoding).into_iter();
        segments
            .filter(|segment| slice(stray, segment) != 0)
            .map(|mut segment| {
                // A field is reported whole. Bits with no name have no other bounds than their own.
                if segment.field.is_none() {
                    let differing = slice(stray, &segment);
                    segment.high = segment.low + differing.ilog2();
                    segment.low += differing.trailing_zeros();
                }
                let value = slice(word, &segment);
                StrayBits { high: segment.high, low: segment.low, value, field: segment.field }
            })
            .collect()
    }

    fn own_size(&self) -> usize {
        self.encoding.size().min(self.bytes.len())
    }

    fn word(&self) -> u128 {
        self.order.read(&self.bytes[..self.own_size()])
    }
}

/// Cuts the word wherever the meaning or the source line changes. The highest bits come first.
fn segments(instruction: Instruction, encoding: Encoding) -> Vec<Segment> {
    let mut segments: Vec<Segment> = Vec::new();
    let mut previous = None;
    for bit in 0..(encoding.size() as u32 * 8).min(u128::BITS) {
        let field = encoding.fields().iter().find_map(|field| Some((field, field.bit_at(bit)?)));
        let is_fixed = encoding.mask() >> bit & 1 == 1;
        let shift = field.map(|(field, field_bit)| (&field.name, bit.wrapping_sub(field_bit)));
        let meaning = Some((is_fixed, shift, encoding.origin_of(bit)));
        match segments.last_mut() {
            Some(last) if meaning == previous && bit - last.low < u64::BITS => last.high = bit,
            _ => segments.push(start_segment(instruction, encoding, bit, field)),
        }
        previous = meaning;
    }
    segments.reverse();
    segments
}

fn start_segment(
    instruction: Instruction,
    encoding: Encoding,
    bit: u32,
    field: Option<(&Field, u32)>,
) -> Segment {
    let isa = instruction.isa();
    let kind = match field {
        Some(_) => SegmentKind::Field,
        None if encoding.mask() >> bit & 1 == 1 => SegmentKind::Fixed,
        None => SegmentKind::Unused,
    };
    let origin = encoding.origin_of(bit);
    let assigned = origin.and_then(|origin| origin.name).map(|name| isa.strings.get(name));
    let operand = field.and_then(|(field, _)| instruction.operands().get(field.operand? as usize));
    Segment {
        field: field.map(|(field, _)| field.name.as_str()).or(assigned).map(str::to_owned),
        field_low: field.map_or(0, |(_, field_bit)| field_bit),
        operand: operand.map(|operand| operand.name.clone()),
        operand_type: operand.map(|operand| isa.operand_kind(operand.kind).name.clone()),
        place: origin.map(|origin| Place {
            path: isa.strings.get(origin.path).to_owned(),
            line: origin.line,
            column: origin.column,
        }),
        ..blank_segment(bit, kind)
    }
}

fn blank_segment(bit: u32, kind: SegmentKind) -> Segment {
    Segment {
        high: bit,
        low: bit,
        kind,
        field: None,
        field_low: 0,
        operand: None,
        operand_type: None,
        text: None,
        value: None,
        place: None,
    }
}

fn slice(word: u128, segment: &Segment) -> u64 {
    (word >> segment.low) as u64 & low_bits((segment.high - segment.low + 1) as u8)
}

/// Bytes past the record's own stay in memory order.
fn byte_positions(order: ByteOrder, own_size: usize, size: usize) -> Vec<u8> {
    let position = |index| if index < own_size { order.position(index, own_size) } else { index };
    (0..size).map(|index| position(index) as u8).collect()
}
