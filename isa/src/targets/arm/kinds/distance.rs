//! Distances from a Thumb instruction that are not stored as a plain number.

use super::number::Number;
use super::offset::{Direction, Displacement};
use super::{Kind, Writer};
use crate::targets::arm::arguments::Arguments;
use crate::targets::arm::registers::Names;

/// The field of a wide conditional branch counts bytes, though the word lacks its lowest bit.
pub(super) struct ConditionalBranch;

/// The distance of `adr.w`. The bit above it is set to subtract it.
pub(super) struct ThumbDistance;

/// Thumb's longest branches store two bits of the distance as their likeness to its sign.
pub(super) struct LongBranch {
    pub(super) alignment: i64,
}

/// Where `bfcsel` goes if it does not branch: past the instruction at its first operand.
pub(super) struct AfterBranchPoint;

impl Kind for ConditionalBranch {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        Some(Number::distance(20, 2).read(arguments)? << 1)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        Number::distance(20, 2).print(field >> 1, out);
    }

    fn expectation(&self, names: &Names) -> String {
        Number::distance(20, 2).expectation(names)
    }
}

impl ThumbDistance {
    const OFFSET: Displacement = Displacement { width: 12, step: 1, direction: Direction::Either };
}

impl Kind for ThumbDistance {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        Some(ThumbDistance::OFFSET.read(arguments)? ^ ThumbDistance::OFFSET.zero())
    }

    fn print(&self, field: u32, out: &mut Writer) {
        ThumbDistance::OFFSET.print(field ^ ThumbDistance::OFFSET.zero(), out);
    }

    fn expectation(&self, names: &Names) -> String {
        format!("a distance in bytes, which is {}", ThumbDistance::OFFSET.expectation(names))
    }
}

impl LongBranch {
    fn range(&self) -> Number {
        Number::distance(24 - (self.alignment as u32 / 4), self.alignment)
    }

    /// It is its own inverse.
    fn scrambled(field: u32) -> u32 {
        if field >> 23 & 1 == 1 { field } else { field ^ 0b11 << 21 }
    }
}

impl Kind for LongBranch {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        Some(LongBranch::scrambled(self.range().read(arguments)? << (self.alignment / 4)))
    }

    fn print(&self, field: u32, out: &mut Writer) {
        self.range().print(LongBranch::scrambled(field) >> (self.alignment / 4), out);
    }

    fn expectation(&self, names: &Names) -> String {
        self.range().expectation(names)
    }

    fn example(&self) -> Option<u32> {
        Some(LongBranch::scrambled(0x1000))
    }
}

impl AfterBranchPoint {
    fn range(word: u32) -> Number {
        let least = i64::from(word >> 23 & 15) * 2 + 2;
        Number::between(least, least + 2).in_steps(2).counted_from(least)
    }
}

impl Kind for AfterBranchPoint {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        AfterBranchPoint::range(arguments.word).read(arguments)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        AfterBranchPoint::range(out.word).print(field, out);
    }

    fn expectation(&self, _: &Names) -> String {
        "2 or 4 more than the first operand".to_owned()
    }
}
