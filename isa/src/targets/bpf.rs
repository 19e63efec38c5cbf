//! BPF's assembly language, encoded as on a little-endian machine.

use crate::operands::Key::{Name, PrintMethod};
use crate::operands::OperandTable;
use tdgrok_tablegen::Record;

use crate::conventions::{Conventions, RECENT_RELEASES};
use crate::source_style::{BareSymbols, SourceStyle};
use crate::target::{Amendments, Target};
use crate::word_bit::{Meaning, WordBit};

pub(super) struct Bpf;

const AMENDMENTS: Amendments = Amendments {
    operands: &[
        ("LD_pseudo", "pseudo", "{unsigned}"),
        ("LD_pseudo", "imm", "{31-0 wraps}{63-32 ignored}"),
        ("ADDR_SPACE_CAST", "*_as", "{unsigned}"),
    ],
    ..Amendments::NONE
};

#[rustfmt::skip]
const NOTATIONS: OperandTable<&str> = OperandTable(&[
    (PrintMethod("printMemOperand"), "{19-16 GPR} + {14-0} | {19-16 GPR} - {15-0 signed *-1}"),
    (PrintMethod("printBrTargetOperand"), "{signed wraps sign pc*8+8}"),
    (PrintMethod("printImm64Operand"), "{signed}"),
    (Name("calltarget"), "{signed wraps pc*8+8}"),
    (Name("i32imm|i64imm"), "{signed wraps}"),
]);

impl Target for Bpf {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            triples: &[("bpfel", &[])],
            namespace_modes: &[("BPFALU32", "alu32")],
            late_namespaces: &["BPF"],
            ..Conventions::DEFAULT
        }
    }

    fn source_style(&self) -> SourceStyle {
        SourceStyle {
            bare_symbols: BareSymbols::InLiterals,
            reserved_words: "ll|goto|u8|u16|u32|u64|s8|s16|s32|s|skb",
            ..SourceStyle::DEFAULT
        }
    }

    fn notations(&self) -> OperandTable<&'static str> {
        NOTATIONS
    }

    fn amendments(&self) -> Amendments {
        AMENDMENTS
    }

    /// `Inst` is the big-endian form; little-endian swaps the registers and each number's bytes.
    fn reshape<'a>(&self, bits: Vec<WordBit<'a>>, record: Record) -> Option<Vec<WordBit<'a>>> {
        if bits.len() != 64 {
            return Some(bits);
        }
        let opcode_registers_offset_immediate = [56..64, 48..56, 32..48, 0..32];
        let mut word = opcode_registers_offset_immediate.map(|part| &bits[part]).concat();
        if matches!(record.name(), "LD_imm64" | "LD_pseudo") {
            // The upper half of the immediate is that of a second, empty instruction.
            let meanings = (0..64).map(|it| {
                if it < 32 { Meaning::Ignored(false) } else { Meaning::Field("imm", it) }
            });
            word.extend(meanings.map(|meaning| WordBit { meaning, source: None }));
        }
        Some(word)
    }
}
