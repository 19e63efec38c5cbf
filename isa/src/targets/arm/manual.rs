//! The words that the manual lists an instruction under.

use super::block::MASKS;
use super::mnemonic::EFFECTS;
use crate::manual_style::{self, ManualStyle};
use crate::model::Instruction;

const CONDITIONS: [&str; 18] = [
    "", "eq", "ne", "hs", "cs", "lo", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt",
    "le", "al",
];

pub(super) struct ArmManual;

impl ManualStyle for ArmManual {
    /// A data type is no part of the word, whether or not a condition stands before it.
    fn mnemonic(&self, asm_string: &str) -> Option<String> {
        let word = manual_style::mnemonic(asm_string)?;
        word.split('.').next().map(str::to_owned)
    }

    /// Older CPUs have the multiplications too. For them the compiler takes a pseudo with the same
    /// bits, which keeps the registers apart.
    fn waived_predicate(&self, instruction: Instruction) -> Option<&'static str> {
        instruction.isa().find(&format!("{}v5", instruction.name())).map(|_| "HasV6")
    }

    fn infixes(&self, operand: &str) -> &'static [&'static str] {
        match operand {
            "p" => &CONDITIONS,
            "s" => &["", "s"],
            "vp" => &["", "t", "e"],
            "mask" | "Mk" => &MASKS,
            "imod" => &EFFECTS,
            _ => &[],
        }
    }

    fn other_words(&self, instruction: Instruction) -> Vec<String> {
        let words: &[&str] = match instruction.name() {
            "MOVsi" => &["asr${s}${p}", "lsl${s}${p}", "lsr${s}${p}", "ror${s}${p}", "rrx${s}${p}"],
            "MOVsr" => &["asr${s}${p}", "lsl${s}${p}", "lsr${s}${p}", "ror${s}${p}"],
            "STMDB_UPD" | "STR_PRE_IMM" => &["push${p}"],
            "LDMIA_UPD" | "LDR_POST_IMM" => &["pop${p}"],
            "t2STMDB_UPD" => &["push${p}.w"],
            "t2LDMIA_UPD" => &["pop${p}.w"],
            _ => &[],
        };
        words.iter().map(|&word| word.to_owned()).collect()
    }
}
