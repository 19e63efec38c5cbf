//! The bit diagram of an instruction, for record pages and the workbench.

use std::collections::HashSet;

use askama::Template;
use tdgrok_isa::{Diagram, Explained, Segment, SegmentKind};

use crate::format;
use crate::links::Links;

const BITS_PER_ROW: u32 = 32;
/// The number of colours that record.css has for fields.
const TINTS: usize = 6;

#[derive(Template)]
#[template(path = "parts/bits.html")]
pub(crate) struct BitDiagram<'a> {
    links: Links<'a>,
    /// What tells this diagram from others on the page.
    name: String,
    segments: Vec<Part<'a>>,
    /// The first word of the instruction comes first.
    rows: Vec<Vec<Run>>,
    has_values: bool,
}

/// A segment of the layout, and how it is drawn.
struct Part<'a> {
    segment: &'a Segment,
    tint: String,
    url: Option<String>,
    is_stray: bool,
}

/// As much of a segment as lies in one row.
struct Run {
    part: usize,
    bits: Vec<Bit>,
}

struct Bit {
    number: u32,
    /// `None` where an operand will decide.
    value: Option<bool>,
    /// Its number in all the workbench's bytes, if it can be flipped there.
    flip: Option<usize>,
}

impl<'a> BitDiagram<'a> {
    /// The layout of a record: each bit links to the line that set it.
    pub(crate) fn of_layout(links: Links<'a>, name: &str, diagram: &'a Diagram) -> BitDiagram<'a> {
        let bit = |segment: &Segment, number: u32| {
            let shifted = segment.value.and_then(|value| value.checked_shr(number - segment.low));
            Bit { number, value: shifted.map(|value| value & 1 == 1), flip: None }
        };
        BitDiagram::new(links, name.to_owned(), &diagram.layout, &diagram.byte_positions, bit)
    }

    /// An encoded instruction, `offset` bytes into the workbench's: each bit can be flipped.
    pub(crate) fn of_instruction(
        links: Links<'a>,
        instruction: &'a Explained,
        offset: usize,
    ) -> BitDiagram<'a> {
        let Explained { layout, byte_positions, bytes, .. } = instruction;
        let bit = |_: &Segment, number: u32| {
            let byte = byte_positions.get(number as usize / 8).map(|&byte| usize::from(byte));
            Bit {
                number,
                value: byte
                    .and_then(|byte| bytes.0.get(byte))
                    .map(|it| it >> (number % 8) & 1 == 1),
                flip: byte.map(|byte| (offset + byte) * 8 + number as usize % 8),
            }
        };
        let name = format!("{} at byte {offset}", instruction.record);
        let mut diagram = BitDiagram::new(links, name, layout, byte_positions, bit);
        diagram.has_values = true;
        for part in &mut diagram.segments {
            let Segment { high, low, .. } = *part.segment;
            part.is_stray =
                instruction.stray_bits.iter().any(|it| it.low <= high && low <= it.high);
        }
        diagram
    }

    fn new(
        links: Links<'a>,
        name: String,
        layout: &'a [Segment],
        byte_positions: &[u8],
        bit: impl Fn(&Segment, u32) -> Bit,
    ) -> BitDiagram<'a> {
        let width = layout.iter().map(|segment| segment.high + 1).max().unwrap_or(0);
        let row = |low: u32| {
            let high = (low + BITS_PER_ROW).min(width) - 1;
            let runs = layout.iter().enumerate().map(|(part, segment)| {
                let numbers = (segment.low.max(low)..=segment.high.min(high)).rev();
                Run { part, bits: numbers.map(|number| bit(segment, number)).collect() }
            });
            runs.filter(|run| !run.bits.is_empty()).collect()
        };
        let mut starts: Vec<u32> = (0..width).step_by(BITS_PER_ROW as usize).collect();
        starts.sort_by_key(|&low| byte_positions.get(low as usize / 8).copied());
        let rows = starts.into_iter().map(row).collect();
        BitDiagram { links, name, segments: parts(links, layout), rows, has_values: false }
    }

    /// Each part once, in the order that the rows show them.
    fn parts_in_order(&self) -> Vec<&Part<'a>> {
        let mut seen = HashSet::new();
        let firsts = self.rows.iter().flatten().filter(|run| seen.insert(run.part));
        firsts.map(|run| &self.segments[run.part]).collect()
    }
}

/// All the segments of one field share a colour.
fn parts<'a>(links: Links<'_>, layout: &'a [Segment]) -> Vec<Part<'a>> {
    let mut fields: Vec<&Option<String>> = Vec::new();
    let mut part = |segment: &'a Segment| {
        let tint = match segment.kind {
            SegmentKind::Fixed | SegmentKind::Unused => segment.kind.as_str().to_owned(),
            SegmentKind::Field | SegmentKind::Trailing => {
                let index = fields.iter().position(|&field| *field == segment.field);
                let index = index.unwrap_or_else(|| {
                    fields.push(&segment.field);
                    fields.len() - 1
                });
                format!("tint-{}", index % TINTS)
            }
        };
        let url = segment.place.as_ref().map(|place| links.path_line(&place.path, place.line));
        Part { segment, tint, url, is_stray: false }
    };
    layout.iter().map(&mut part).collect()
}

impl Part<'_> {
    fn label(&self) -> String {
        let Segment { field, kind, field_low, high, low, .. } = self.segment;
        match field {
            Some(field) if *field_low > 0 => {
                format!("{field}{{{}}}", span(field_low + high - low, *field_low))
            }
            Some(field) => field.clone(),
            None => kind.as_str().to_owned(),
        }
    }

    fn bits(&self) -> String {
        span(self.segment.high, self.segment.low)
    }

    fn value(&self) -> String {
        match self.segment.value {
            Some(value @ ..10) => value.to_string(),
            Some(value) => format!("{value:#x} ({value})"),
            None => String::new(),
        }
    }
}

impl Bit {
    fn glyph(&self) -> char {
        self.value.map_or('·', |is_set| if is_set { '1' } else { '0' })
    }
}

/// A range of bits as TableGen writes it.
pub(crate) fn span(high: u32, low: u32) -> String {
    if high == low { high.to_string() } else { format!("{high}-{low}") }
}
