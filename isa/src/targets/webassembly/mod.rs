//! WebAssembly's instructions. The records give the opcodes, and the kinds of immediate after them.

mod float;
mod immediate;
mod syntax;

use std::sync::Arc;

use tdgrok_tablegen::Record;

use self::syntax::Language;
use crate::conventions::{Conventions, RECENT_RELEASES};
use crate::error::Error;
use crate::machine::Machine;
use crate::syntax::Syntax;
use crate::target::Target;
use crate::word_bit::{Meaning, WordBit};

pub(super) struct WebAssembly;

impl Target for WebAssembly {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            triples: &[("wasm32", &[])],
            comment_markers: &["#", "//"],
            ..Conventions::DEFAULT
        }
    }

    fn syntax(&self, machine: Arc<Machine>) -> Result<Box<dyn Syntax>, Error> {
        Ok(Box::new(Language::new(machine)))
    }

    /// `Inst` is the opcode: one byte, or a prefix and a LEB128 number.
    fn reshape<'a>(&self, bits: Vec<WordBit<'a>>, record: Record) -> Option<Vec<WordBit<'a>>> {
        let (first, bytes) = (bits.first()?, opcode_bytes(record.int("Inst")?)?);
        let values = bytes.into_iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1));
        Some(values.map(|value| WordBit { meaning: Meaning::Fixed(value), ..*first }).collect())
    }
}

fn opcode_bytes(opcode: i64) -> Option<Vec<u8>> {
    let (prefix, number) = match opcode {
        0..0x100 => return Some(vec![opcode as u8]),
        0x100..0x1_0000 => (opcode >> 8, opcode & 0xff),
        0x1_0000..0x100_0000 => (opcode >> 16, opcode & 0xffff),
        _ => return None,
    };
    Some([vec![prefix as u8], immediate::number_bytes(number, false)].concat())
}
