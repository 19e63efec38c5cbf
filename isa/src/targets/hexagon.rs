//! Hexagon's instructions are taken one at a time, without their packets.

use tdgrok_tablegen::Record;

use crate::conventions::Conventions;
use crate::target::Target;
use crate::word_bit::{Meaning, WordBit};

pub(super) struct Hexagon;

impl Target for Hexagon {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("hexagon", &[])],
            late_namespaces: &["", "EXT_mmvec", "MustExtend"],
            comment_markers: &["//"],
            ..Conventions::DEFAULT
        }
    }

    /// Bits 15-14 end a packet. Halves of a duplex are no instructions of their own.
    fn reshape<'a>(&self, mut bits: Vec<WordBit<'a>>, record: Record) -> Option<Vec<WordBit<'a>>> {
        if record.string("DecoderNamespace").is_some_and(|name| name.starts_with("SUBINSN")) {
            return None;
        }
        if bits.len() == 32 {
            bits[14..16].iter_mut().for_each(|bit| bit.meaning = Meaning::Ignored(true));
        }
        Some(bits)
    }
}
