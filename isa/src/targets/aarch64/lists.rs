//! Lists in braces: of vectors, of predicates, and of SME's tiles.

use super::data::AArch64Data;
use super::registers::{Members, Notation, letters_of, parts_of};
use crate::operands::{Site, Spelling, Value};
use crate::syntax::{Cursor, Line};

/// Registers at even steps, whose numbers wrap round at the end of their file.
pub(super) struct VectorList {
    members: Members,
    notation: Notation,
    count: u8,
    stride: u8,
    file_size: u8,
    prefers_range: bool,
}

/// A mask of the eight 64-bit tiles. Any larger tile is every second or fourth of them.
pub(super) struct TileList;

impl VectorList {
    pub(super) fn new(site: Site, suffix: &str) -> Option<VectorList> {
        let isa = site.machine.isa();
        let first = isa.register(*isa.register_class(site.kind.register_class?).members.first()?);
        let parts = parts_of(isa, first);
        let letters = Some(letters_of(isa, first)?).filter(|&it| it == "z" || it == "p");
        let prints_ranges = AArch64Data::of(site.machine)?.prints_ranges;
        Some(VectorList {
            // SVE prints three or more neighbours as a range, and Neon never does.
            prefers_range: prints_ranges && letters.is_some() && parts.len() > 2,
            members: Members::of(site)?,
            notation: Notation { letters: letters.unwrap_or("v"), suffix: suffix.to_owned() },
            count: parts.len().min(8) as u8,
            stride: parts.get(1).map_or(1, |it| it.encoding.abs_diff(first.encoding) % 32) as u8,
            file_size: if letters == Some("p") { 16 } else { 32 },
        })
    }

    fn number_at(&self, first: u8, index: u8) -> u8 {
        (first + index * self.stride) % self.file_size
    }
}

impl Spelling for VectorList {
    fn decode(&self, field: u64) -> Option<Value> {
        self.members.in_field(field)
    }

    fn encode(&self, value: Value) -> u64 {
        self.members.field(value)
    }

    fn accepts(&self, value: Value) -> bool {
        self.members.number(value).is_some()
    }

    fn first_characters(&self) -> u128 {
        1 << b'{'
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        let first = self.members.number(value).unwrap_or(0);
        let last = self.number_at(first, self.count - 1);
        self.notation.print(first, line.text("{ "));
        if self.prefers_range && self.stride == 1 && first < last {
            self.notation.print(last, line.text(" - "));
        } else {
            for index in 1..self.count {
                self.notation.print(self.number_at(first, index), line.text(", "));
            }
        }
        line.text(" }");
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        cursor.require("{")?;
        let first = self.notation.parse(cursor)?;
        let is_range = self.count > 1 && self.stride == 1 && cursor.eat(b'-');
        for index in if is_range { self.count - 1 } else { 1 }..self.count {
            (is_range || cursor.eat(b',')).then_some(())?;
            self.notation.parse(cursor).filter(|&it| it == self.number_at(first, index))?;
        }
        cursor.require("}")?;
        self.members.numbered(first)
    }

    fn expectation(&self) -> String {
        self.members.describe("a list", |value, line| self.print(value, &[], line))
    }
}

impl Spelling for TileList {
    fn print(&self, mask: Value, _: &[Value], line: &mut Line) {
        line.text("{");
        for (index, tile) in (0..8).filter(|tile| mask >> tile & 1 == 1).enumerate() {
            line.text(if index > 0 { ", za" } else { "za" }).decimal(tile).text(".d");
        }
        line.text("}");
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        cursor.require("{")?;
        if cursor.eat(b'}') {
            return Some(0);
        }
        let (mut mask, mut list_size) = (0, None);
        loop {
            let (number, size) = cursor.word().strip_prefix("za")?.split_once('.')?;
            let tile_count = 1 << ["b", "h", "s", "d"].iter().position(|&it| it == size)?;
            let tile = number.parse().ok().filter(|&it| it < tile_count && number.len() == 1)?;
            mask |= (tile..8).step_by(tile_count).fold(0, |mask, part| mask | 1 << part);
            (*list_size.get_or_insert(size) == size).then_some(())?;
            if !cursor.eat(b',') {
                return cursor.require("}").map(|()| mask);
            }
        }
    }

    fn expectation(&self) -> String {
        "a list of tiles of one size, such as `{za0.d, za5.d}`".to_owned()
    }
}
