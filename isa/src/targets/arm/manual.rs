//! The words that the manual lists an instruction under.

use super::block::MASKS;
use super::mnemonic::EFFECTS;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;

const CONDITIONS: [&str; 18] = [
    "", "eq", "ne", "hs", "cs", "lo", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt",
    "le", "al",
];

pub(super) struct ArmManual;

impl ManualStyle for ArmManual {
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
