//! ARC stores its words as halves, and a long immediate after them.

use tdgrok_tablegen::Record;

use crate::byte_order::ByteOrder::LittleUnits;
use crate::conventions::Conventions;
use crate::target::Target;
use crate::word_bit::WordBit;

pub(super) struct Arc;

impl Target for Arc {
    fn conventions(&self) -> Conventions {
        Conventions { byte_order: LittleUnits(2), ..Conventions::DEFAULT }
    }

    /// A long immediate is the top of `Inst`, but comes last.
    fn reshape<'a>(&self, mut bits: Vec<WordBit<'a>>, _: Record) -> Option<Vec<WordBit<'a>>> {
        if bits.len() > 32 {
            bits.rotate_right(32);
        }
        Some(bits)
    }
}
