//! Targets whose `Inst` is not the word as it lies in memory.

use tdgrok_tablegen::Record;

use crate::build::{Meaning, WordBit};

type Bits<'a> = Vec<WordBit<'a>>;

/// A long immediate is the top of `Inst`, but comes last.
pub(super) fn arc<'a>(mut bits: Bits<'a>, _: Record) -> Option<Bits<'a>> {
    if bits.len() > 32 {
        bits.rotate_right(32);
    }
    Some(bits)
}

/// `Inst` is the big-endian form; little-endian swaps the registers and each number's bytes.
pub(super) fn bpf<'a>(bits: Bits<'a>, _: Record) -> Option<Bits<'a>> {
    if bits.len() != 64 {
        return Some(bits);
    }
    let opcode_registers_offset_immediate = [56..64, 48..56, 32..48, 0..32];
    Some(opcode_registers_offset_immediate.map(|part| &bits[part]).concat())
}

/// Bits 15-14 end a packet. Halves of a duplex are no instructions of their own.
pub(super) fn hexagon<'a>(mut bits: Bits<'a>, record: Record) -> Option<Bits<'a>> {
    if record.string("DecoderNamespace").is_some_and(|name| name.starts_with("SUBINSN")) {
        return None;
    }
    if bits.len() == 32 {
        bits[14..16].iter_mut().for_each(|bit| bit.meaning = Meaning::Ignored(true));
    }
    Some(bits)
}

/// `Inst` is the opcode: one byte, or a prefix and a LEB128 number.
pub(super) fn web_assembly<'a>(bits: Bits<'a>, record: Record) -> Option<Bits<'a>> {
    let (first, bytes) = (bits.first()?, web_assembly_opcode(record.int("Inst")?)?);
    let values = bytes.into_iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1));
    Some(values.map(|value| WordBit { meaning: Meaning::Fixed(value), ..first.clone() }).collect())
}

fn web_assembly_opcode(opcode: i64) -> Option<Vec<u8>> {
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
