//! How an instruction's bits are laid out in rows, coloured and named, wherever they are drawn.

use tdgrok_isa::{Segment, SegmentKind};

const BITS_PER_WORD: u32 = 32;
/// The colours that record.css has for fields.
const TINTS: [&str; 6] = ["tint-0", "tint-1", "tint-2", "tint-3", "tint-4", "tint-5"];

/// A row is a word, or else one byte with the name of the part that it plays, as on X86.
pub(crate) struct Grid<'a> {
    layout: &'a [Segment],
    pub(crate) is_bytewise: bool,
    /// The first in memory comes first.
    pub(crate) rows: Vec<Vec<Cell<'a>>>,
}

/// The part of a segment that lies in one row.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub(crate) segment: &'a Segment,
    pub(crate) high: u32,
    pub(crate) low: u32,
    /// All the cells of one field share this CSS class. In bytes, those of one operand do.
    pub(crate) tint: &'static str,
}

impl<'a> Grid<'a> {
    pub(crate) fn new(layout: &'a [Segment], byte_positions: &[u8], is_bytewise: bool) -> Grid<'a> {
        let row_width = if is_bytewise { u8::BITS } else { BITS_PER_WORD };
        let width = layout.iter().map(|segment| segment.high + 1).max().unwrap_or(0);
        let mut starts: Vec<u32> = (0..width).step_by(row_width as usize).collect();
        starts.sort_by_key(|&low| byte_positions.get(low as usize / 8).copied());

        let mut names = Vec::new();
        let mut tint = |segment: &'a Segment| match segment.kind {
            SegmentKind::Fixed | SegmentKind::Unused => segment.kind.as_str(),
            SegmentKind::Field | SegmentKind::Trailing => {
                let name = if is_bytewise { &segment.operand } else { &segment.field };
                let known = names.iter().position(|&other| other == name);
                let number = known.unwrap_or(names.len());
                names.extend(known.is_none().then_some(name));
                TINTS[number % TINTS.len()]
            }
        };
        let row = |start: u32| {
            let cells = layout.iter().filter_map(|segment| {
                let (high, low) = (segment.high.min(start + row_width - 1), segment.low.max(start));
                (low <= high).then(|| Cell { segment, high, low, tint: tint(segment) })
            });
            cells.collect()
        };
        Grid { layout, is_bytewise, rows: starts.into_iter().map(row).collect() }
    }

    /// What a row of one byte is, as in `ModRM` or `EVEX 2/4`.
    pub(crate) fn caption(&self, row: &[Cell<'_>]) -> Option<String> {
        let first = row.first().filter(|_| self.is_bytewise)?;
        let peers = self.rows.iter().filter_map(|row| row.first());
        let peers = peers.filter(|other| other.part() == first.part());
        let (before, count) =
            (peers.clone().filter(|it| it.low < first.low).count(), peers.count());
        Some(match count {
            1 => first.part().to_owned(),
            _ => format!("{} {}/{count}", first.part(), before + 1),
        })
    }

    /// The number that a bit is shown with, which in bytes starts anew in each.
    pub(crate) fn number(&self, bit: u32) -> u32 {
        if self.is_bytewise { bit % u8::BITS } else { bit }
    }

    /// Where a cell lies: `31-25`, or in bytes `2: 5-3` and `4-7`.
    pub(crate) fn position(&self, cell: &Cell<'_>) -> String {
        let (first, last) = (cell.low / u8::BITS, cell.high / u8::BITS);
        match cell.high - cell.low + 1 {
            _ if !self.is_bytewise => span(cell.high, cell.low),
            u8::BITS => first.to_string(),
            ..u8::BITS => {
                format!("{first}: {}", span(self.number(cell.high), self.number(cell.low)))
            }
            _ => format!("{first}-{last}"),
        }
    }

    /// A field that lies in several places, or only in part, says which of its bits these are.
    pub(crate) fn label(&self, cell: &Cell<'_>) -> Option<String> {
        let Cell { segment, high, low, .. } = *cell;
        let field = segment.field.as_ref()?;
        let is_alone = self.is_bytewise
            || self.layout.iter().filter(|it| it.field == segment.field).count() == 1;
        let is_whole =
            is_alone && segment.field_low == 0 && (high, low) == (segment.high, segment.low);
        if is_whole || segment.kind != SegmentKind::Field {
            return Some(field.clone());
        }
        let in_field = |bit| segment.field_low + bit - segment.low;
        Some(format!("{field}{{{}}}", span(in_field(high), in_field(low))))
    }

    /// The label, without what the row's caption has said.
    pub(crate) fn short_label(&self, cell: &Cell<'_>) -> Option<String> {
        let label = self.label(cell)?;
        let short = label.split_once('.').filter(|_| self.is_bytewise);
        Some(short.map_or(label.as_str(), |(_, short)| short).to_owned())
    }
}

/// Spells a range of bits as TableGen does.
pub(crate) fn span(high: u32, low: u32) -> String {
    if high == low { high.to_string() } else { format!("{high}-{low}") }
}

impl Cell<'_> {
    /// It is `None` for a bit that an operand sets.
    pub(crate) fn bit(&self, number: u32) -> Option<bool> {
        let shifted = self.segment.value?.checked_shr(number - self.segment.low)?;
        Some(shifted & 1 == 1)
    }

    /// In bytes, a field's name starts with that of its part.
    fn part(&self) -> &str {
        let field = self.segment.field.as_deref().unwrap_or_default();
        field.split(['.', '/']).next().unwrap_or_default()
    }
}
