//! A form's bits, drawn with a cell for each field.
//!
//! A manual has tens of thousands of diagrams. One with an element for each bit, as on a record's
//! page, would be five times the size.

use tdgrok_isa::{Diagram, Segment, SegmentKind};

use crate::links::Links;
use crate::markup::Markup;
use crate::parts::bits::span;

const BITS_PER_ROW: u32 = 32;
/// The colours that record.css has for fields.
const TINTS: [&str; 6] = ["tint-0", "tint-1", "tint-2", "tint-3", "tint-4", "tint-5"];
/// About how many letters of a name fit under one bit.
const LETTERS_PER_BIT: usize = 4;

/// The first word in memory is the first row. Each cell links to the line that set its bits.
pub(super) fn draw(links: Links<'_>, diagram: &Diagram) -> Markup {
    let width = diagram.layout.iter().map(|segment| segment.high + 1).max().unwrap_or(0);
    let mut starts: Vec<u32> = (0..width).step_by(BITS_PER_ROW as usize).collect();
    starts.sort_by_key(|&low| diagram.byte_positions.get(low as usize / 8).copied());

    let mut fields = Vec::new();
    let mut markup = Markup::default();
    markup.tag("<div class=\"diagram\" tabindex=\"0\" role=\"group\" aria-label=\"Bits\">");
    for row_low in starts {
        let row_high = (row_low + BITS_PER_ROW).min(width) - 1;
        markup.tag("<table><colgroup span=\"").number(row_high - row_low + 1).tag("\"><tr>");
        for segment in diagram.layout.iter().filter(|it| it.low <= row_high && it.high >= row_low) {
            let tint = match segment.kind {
                SegmentKind::Fixed | SegmentKind::Unused => segment.kind.as_str(),
                SegmentKind::Field | SegmentKind::Trailing => {
                    if !fields.contains(&&segment.field) {
                        fields.push(&segment.field);
                    }
                    let number = fields.iter().position(|it| **it == segment.field);
                    TINTS[number.unwrap_or_default() % TINTS.len()]
                }
            };
            let bits = (segment.high.min(row_high), segment.low.max(row_low));
            cell(&mut markup, links, diagram, segment, bits, tint);
        }
        markup.tag("</table>");
    }
    markup.tag("</div>");
    markup
}

/// Where an operand lies, such as `31-25, 11-7`.
pub(super) fn bits_of(diagram: &Diagram, operand: &str) -> String {
    let own = diagram.layout.iter().filter(|it| it.operand.as_deref() == Some(operand));
    let own: Vec<&Segment> = own.collect();
    let runs = own.chunk_by(|upper, lower| upper.low == lower.high + 1);
    runs.map(|run| span(run[0].high, run[run.len() - 1].low)).collect::<Vec<_>>().join(", ")
}

fn cell(
    markup: &mut Markup,
    links: Links<'_>,
    diagram: &Diagram,
    segment: &Segment,
    (high, low): (u32, u32),
    tint: &'static str,
) {
    let label = label(diagram, segment, high, low);
    let is_narrow = label.len() > (high - low + 1) as usize * LETTERS_PER_BIT;
    markup.tag("<td colspan=\"").number(high - low + 1).tag("\" class=\"").tag(tint);
    markup.tag(if is_narrow { " narrow\"><a" } else { "\"><a" });
    if let Some(place) = &segment.place {
        markup.tag(" tabindex=\"-1\" href=\"").text(&links.path_line(&place.path, place.line));
        markup.tag("\"");
    }
    markup.tag("><i>").number(high);
    if high > low {
        markup.tag(" ").number(low);
    }
    markup.tag("</i><b>");
    if let Some(value) = segment.value {
        for bit in (low..=high).rev() {
            markup.tag(if value >> (bit - segment.low) & 1 == 1 { "1" } else { "0" });
        }
    }
    markup.tag("</b><span>").text(&label).tag("</span></a>");
}

/// A field that lies in several places, or only in part, says which of its bits these are.
fn label(diagram: &Diagram, segment: &Segment, high: u32, low: u32) -> String {
    let Some(field) = &segment.field else { return String::new() };
    let is_alone = diagram.layout.iter().filter(|it| it.field == segment.field).count() == 1;
    let is_whole = is_alone && segment.field_low == 0 && (high, low) == (segment.high, segment.low);
    if is_whole || segment.kind != SegmentKind::Field {
        return field.clone();
    }
    let in_field = |bit| segment.field_low + bit - segment.low;
    format!("{field}{{{}}}", span(in_field(high), in_field(low)))
}
