//! An instruction's bits with an element for each, for record pages and the workbench.

use std::collections::HashSet;

use askama::Template;
use tdgrok_isa::{Diagram, Explained};

use super::bit_grid::{Cell, Grid};
use crate::addresses::Links;
use crate::format;

#[derive(Template)]
#[template(path = "parts/bits.html")]
pub(crate) struct BitDiagram<'a> {
    links: Links<'a>,
    /// Screen readers tell the diagrams of one page apart by this.
    name: String,
    grid: Grid<'a>,
    /// Only the workbench has this: the instruction, and how many bytes come before it.
    encoded: Option<(&'a Explained, usize)>,
}

struct Bit {
    number: u32,
    /// It is `None` for a bit that an operand sets.
    value: Option<bool>,
    /// A bit on the workbench can be flipped, by its number among all the bytes there.
    flip: Option<usize>,
}

impl<'a> BitDiagram<'a> {
    /// Draws a record's layout, in which each bit links to the line that set it.
    pub(crate) fn of_layout(
        links: Links<'a>,
        name: &str,
        diagram: &'a Diagram,
        is_bytewise: bool,
    ) -> BitDiagram<'a> {
        let Diagram { layout, byte_positions, .. } = diagram;
        let grid = Grid::new(layout, byte_positions, is_bytewise);
        BitDiagram { links, name: name.to_owned(), grid, encoded: None }
    }

    /// Draws an instruction of the workbench. Each bit can be flipped.
    pub(crate) fn of_instruction(
        links: Links<'a>,
        instruction: &'a Explained,
        is_bytewise: bool,
    ) -> BitDiagram<'a> {
        let Explained { record, layout, byte_positions, offset, .. } = instruction;
        let name = format!("{record} at byte {offset}");
        let grid = Grid::new(layout, byte_positions, is_bytewise);
        BitDiagram { links, name, grid, encoded: Some((instruction, *offset)) }
    }

    /// A cell for the whole of each segment, in the order that the rows show them.
    fn segments(&self) -> Vec<Cell<'a>> {
        let mut seen = HashSet::new();
        let firsts = self.grid.rows.iter().flatten().filter(|cell| seen.insert(cell.segment.low));
        firsts
            .map(|cell| Cell { high: cell.segment.high, low: cell.segment.low, ..*cell })
            .collect()
    }

    /// The highest bit comes first.
    fn bits(&self, cell: &Cell<'_>) -> Vec<Bit> {
        let bit = |number: u32| {
            let shown = self.grid.number(number);
            let Some((instruction, offset)) = self.encoded else {
                return Bit { number: shown, value: cell.bit(number), flip: None };
            };
            let position = instruction.byte_positions.get(number as usize / 8);
            let position = position.map(|&position| usize::from(position));
            let byte = position.and_then(|position| instruction.bytes.0.get(position));
            Bit {
                number: shown,
                value: byte.map(|byte| byte >> (number % 8) & 1 == 1),
                flip: position.map(|position| (offset + position) * 8 + number as usize % 8),
            }
        };
        (cell.low..=cell.high).rev().map(bit).collect()
    }

    fn label(&self, cell: &Cell<'_>) -> String {
        self.grid.label(cell).unwrap_or_else(|| cell.segment.kind.as_str().to_owned())
    }

    fn short_label(&self, cell: &Cell<'_>) -> String {
        self.grid.short_label(cell).unwrap_or_else(|| self.label(cell))
    }

    /// On the workbench, the byte that a row is.
    fn byte(&self, row: &[Cell<'_>]) -> Option<String> {
        let (instruction, _) = self.encoded?;
        Some(format!("{:02x}", instruction.bytes.0.get(row.first()?.low as usize / 8)?))
    }

    fn url(&self, cell: &Cell<'_>) -> Option<String> {
        cell.segment.place.as_ref().map(|place| self.links.path_line(&place.path, place.line))
    }

    fn is_stray(&self, cell: &Cell<'_>) -> bool {
        let mut stray = self.encoded.iter().flat_map(|(instruction, _)| &instruction.stray_bits);
        stray.any(|bits| bits.low <= cell.high && cell.low <= bits.high)
    }

    fn value(cell: &Cell<'_>) -> String {
        match cell.segment.value {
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
