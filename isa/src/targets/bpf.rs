//! BPF is encoded as on a little-endian machine.

use tdgrok_tablegen::Record;

use crate::conventions::Conventions;
use crate::target::Target;
use crate::word_bit::WordBit;

pub(super) struct Bpf;

impl Target for Bpf {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("bpfel", &[])],
            namespace_modes: &[("BPFALU32", "alu32")],
            late_namespaces: &["BPF"],
            ..Conventions::DEFAULT
        }
    }

    /// `Inst` is the big-endian form; little-endian swaps the registers and each number's bytes.
    fn reshape<'a>(&self, bits: Vec<WordBit<'a>>, _: Record) -> Option<Vec<WordBit<'a>>> {
        if bits.len() != 64 {
            return Some(bits);
        }
        let opcode_registers_offset_immediate = [56..64, 48..56, 32..48, 0..32];
        Some(opcode_registers_offset_immediate.map(|part| &bits[part]).concat())
    }
}
