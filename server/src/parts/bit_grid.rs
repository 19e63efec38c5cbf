//! How an instruction's bits are laid out in rows, coloured and named, wherever they are drawn.

use tdgrok_isa::{Segment, SegmentKind};

const BITS_PER_ROW: u32 = 32;
/// The colours that record.css has for fields.
const TINTS: [&str; 6] = ["tint-0", "tint-1", "tint-2", "tint-3", "tint-4", "tint-5"];

/// The part of a segment that lies in one row.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub(crate) segment: &'a Segment,
    pub(crate) high: u32,
    pub(crate) low: u32,
    /// All the cells of one field share this CSS class.
    pub(crate) tint: &'static str,
}

/// The first word in memory is the first row.
pub(crate) fn rows<'a>(layout: &'a [Segment], byte_positions: &[u8]) -> Vec<Vec<Cell<'a>>> {
    let width = layout.iter().map(|segment| segment.high + 1).max().unwrap_or(0);
    let mut starts: Vec<u32> = (0..width).step_by(BITS_PER_ROW as usize).collect();
    starts.sort_by_key(|&low| byte_positions.get(low as usize / 8).copied());

    let mut fields = Vec::new();
    let mut tint = |segment: &'a Segment| match segment.kind {
        SegmentKind::Fixed | SegmentKind::Unused => segment.kind.as_str(),
        SegmentKind::Field | SegmentKind::Trailing => {
            let known = fields.iter().position(|&field| field == &segment.field);
            let number = known.unwrap_or(fields.len());
            fields.extend(known.is_none().then_some(&segment.field));
            TINTS[number % TINTS.len()]
        }
    };
    let row = |start: u32| {
        let cells = layout.iter().filter_map(|segment| {
            let (high, low) = (segment.high.min(start + BITS_PER_ROW - 1), segment.low.max(start));
            (low <= high).then(|| Cell { segment, high, low, tint: tint(segment) })
        });
        cells.collect()
    };
    starts.into_iter().map(row).collect()
}

/// Spells a range of bits as TableGen does.
pub(crate) fn span(high: u32, low: u32) -> String {
    if high == low { high.to_string() } else { format!("{high}-{low}") }
}

impl Cell<'_> {
    /// A field that lies in several places, or only in part, says which of its bits these are.
    pub(crate) fn label(&self, layout: &[Segment]) -> Option<String> {
        let Cell { segment, high, low, .. } = *self;
        let field = segment.field.as_ref()?;
        let is_alone = layout.iter().filter(|it| it.field == segment.field).count() == 1;
        let is_whole =
            is_alone && segment.field_low == 0 && (high, low) == (segment.high, segment.low);
        if is_whole || segment.kind != SegmentKind::Field {
            return Some(field.clone());
        }
        let in_field = |bit| segment.field_low + bit - segment.low;
        Some(format!("{field}{{{}}}", span(in_field(high), in_field(low))))
    }

    /// It is `None` for a bit that an operand sets.
    pub(crate) fn bit(&self, number: u32) -> Option<bool> {
        let shifted = self.segment.value?.checked_shr(number - self.segment.low)?;
        Some(shifted & 1 == 1)
    }
}
