//! A form's bits, drawn with a cell for each field.
//!
//! A manual has tens of thousands of diagrams. One with an element for each bit, as on a record's
//! page, would be five times the size.

use tdgrok_isa::{Diagram, Segment};

use crate::addresses::Links;
use crate::markup::Markup;
use crate::parts::bit_grid::{self, Cell, Grid};

/// About how many letters of a name fit under one bit.
const LETTERS_PER_BIT: usize = 4;

/// Each cell links to the line that set its bits.
pub(super) fn draw(links: Links<'_>, diagram: &Diagram, is_bytewise: bool) -> Markup {
    let grid = Grid::new(&diagram.layout, &diagram.byte_positions, is_bytewise);
    let mut markup = Markup::default();
    markup.tag("<div class=\"diagram\" tabindex=\"0\" role=\"group\" aria-label=\"Bits\">");
    for row in &grid.rows {
        let width = row.iter().map(|cell| cell.high - cell.low + 1).sum();
        markup.tag("<table>");
        if let Some(caption) = grid.caption(row) {
            markup.tag("<caption>").text(&caption).tag("</caption>");
        }
        markup.tag("<colgroup span=\"").number(width).tag("\"><tr>");
        row.iter().for_each(|cell| draw_cell(&mut markup, links, &grid, cell));
        markup.tag("</table>");
    }
    markup.tag("</div>");
    markup
}

/// Spells where an operand lies, such as `31-25, 11-7`, or in bytes `REX.R, ModRM.reg`.
pub(super) fn bits_of(diagram: &Diagram, operand: &str, is_bytewise: bool) -> String {
    let own = diagram.layout.iter().filter(|it| it.operand.as_deref() == Some(operand));
    let own: Vec<&Segment> = own.collect();
    if is_bytewise {
        let bytes = own.chunk_by(|upper, lower| upper.low / 8 == lower.low / 8).rev();
        let names = bytes.flatten().filter_map(|segment| segment.field.as_deref());
        return names.collect::<Vec<_>>().join(", ");
    }
    let runs = own.chunk_by(|upper, lower| upper.low == lower.high + 1);
    let spans = runs.map(|run| bit_grid::span(run[0].high, run[run.len() - 1].low));
    spans.collect::<Vec<_>>().join(", ")
}

fn draw_cell(markup: &mut Markup, links: Links<'_>, grid: &Grid<'_>, cell: &Cell<'_>) {
    let Cell { segment, high, low, tint } = *cell;
    let label = grid.short_label(cell).unwrap_or_default();
    let is_narrow = label.len() > (high - low + 1) as usize * LETTERS_PER_BIT;
    markup.tag("<td colspan=\"").number(high - low + 1).tag("\" class=\"").tag(tint);
    markup.tag(if is_narrow { " narrow\"><a" } else { "\"><a" });
    if let Some(place) = &segment.place {
        markup.tag(" tabindex=\"-1\" href=\"").text(&links.path_line(&place.path, place.line));
        markup.tag("\"");
    }
    markup.tag("><i>").number(grid.number(high));
    if high > low {
        markup.tag(" ").number(grid.number(low));
    }
    markup.tag("</i><b>");
    for is_set in (low..=high).rev().filter_map(|number| cell.bit(number)) {
        markup.number(is_set.into());
    }
    markup.tag("</b><span>").text(&label).tag("</span></a>");
}
