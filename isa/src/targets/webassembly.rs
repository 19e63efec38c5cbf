//! WebAssembly's records give only the opcodes.

use tdgrok_tablegen::Record;

use crate::conventions::Conventions;
use crate::target::Target;
use crate::word_bit::{Meaning, WordBit};

pub(super) struct WebAssembly;

impl Target for WebAssembly {
    fn conventions(&self) -> Conventions {
        Conventions {
            caveat: Some("`Inst` holds only the opcode; any immediates follow it"),
            ..Conventions::DEFAULT
        }
    }

    /// `Inst` is the opcode: one byte, or a prefix and a LEB128 number.
    fn reshape<'a>(&self, bits: Vec<WordBit<'a>>, record: Record) -> Option<Vec<WordBit<'a>>> {
        let (first, bytes) = (bits.first()?, opcode_bytes(record.int("Inst")?)?);
        let values = bytes.into_iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1));
        Some(
            values
                .map(|value| WordBit { meaning: Meaning::Fixed(value), ..first.clone() })
                .collect(),
        )
    }
}

fn opcode_bytes(opcode: i64) -> Option<Vec<u8>> {
    let (prefix, mut number) = match opcode {
        0..0x100 => return Some(vec![opcode as u8]),
        0x100..0x1_0000 => (opcode >> 8, opcode & 0xff),
        0x1_0000..0x100_0000 => (opcode >> 16, opcode & 0xffff),
        _ => return None,
    };
    let mut bytes = vec![prefix as u8];
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    Some(bytes)
}
