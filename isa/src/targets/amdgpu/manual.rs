//! AMDGPU's mnemonics and formats, as AMD's manuals name them.

use tdgrok_tablegen::Record;

use super::vocabulary::{split_mnemonic, split_suffix};
use crate::machine::Machine;
use crate::manual_style::{self, ManualStyle};
use crate::model::Instruction;
use crate::syntax::Line;

/// Formats by the start of a superclass's name. The first that fits wins.
const FORMATS: [(&str, &str); 23] = [
    ("VOP3P", "VOP3P"),
    ("VOPD", "VOPD"),
    ("VINTERP", "VINTERP"),
    ("VINTRP", "VINTRP"),
    ("SOP1", "SOP1"),
    ("SOP2", "SOP2"),
    ("SOPC", "SOPC"),
    ("SOPK", "SOPK"),
    ("SOPP", "SOPP"),
    ("SMRD", "SMRD"),
    ("SM_", "SMEM"),
    ("DSDIR", "LDSDIR"),
    ("LDSDIR", "LDSDIR"),
    ("DS_", "DS"),
    ("VBUFFER", "VBUFFER"),
    ("MUBUF", "MUBUF"),
    ("MTBUF", "MTBUF"),
    ("VSAMPLE", "VSAMPLE"),
    ("VIMAGE", "VIMAGE"),
    ("MIMG", "MIMG"),
    ("EXP", "EXP"),
    ("VFLAT", "FLAT"),
    ("FLAT", "FLAT"),
];

pub(super) struct AmdgpuManual;

impl ManualStyle for AmdgpuManual {
    /// `_e32`, `_dpp` and the like choose a form.
    fn mnemonic(&self, asm_string: &str) -> Option<String> {
        let word = split_suffix(split_mnemonic(asm_string.trim_start()).0).0;
        Some(word.trim_end_matches("_pad_s_nop").to_owned()).filter(|word| !word.is_empty())
    }

    /// LLVM's printer, not the string, puts a space after the mnemonic and before each modifier.
    fn syntax(&self, asm_string: &str) -> String {
        manual_style::tidy(
            &manual_style::syntax(asm_string).replace('$', " $").replace("[ $", "[$"),
        )
        .replace("_modifiers", "")
    }

    fn pseudo_key<'a>(&self, instruction: Record<'a>) -> &'a str {
        instruction.string("PseudoInstr").unwrap_or(instruction.name())
    }

    /// llvm-mc takes no half of a register in the long encoding, and no mix of two generations.
    fn doubts_example(&self, instruction: Instruction, text: &Line, machine: &Machine) -> bool {
        let has_half =
            text.as_str().split([' ', ',']).any(|it| it.ends_with(".l") || it.ends_with(".h"));
        has_half && instruction.name().contains("_e64")
            || machine.processor().changes.contains("+gfx")
    }

    /// Each generation gives the opcodes new meanings.
    fn has_extensions(&self) -> bool {
        false
    }

    fn format(&self, instruction: Instruction, record: Record) -> Option<String> {
        let (bits, mnemonic) = (instruction.encoding()?.bits(), instruction.mnemonic());
        let derives = |start: &str| record.superclasses().any(|it| it.name().starts_with(start));
        let by_class = FORMATS.iter().find(|(start, _)| derives(start)).map(|(_, name)| *name);
        // The vector ALU's classes tell where an instruction came from, not how it is encoded.
        let name = match (by_class, bits >> 25 & 0x7f) {
            (Some("FLAT"), _) if mnemonic.starts_with("global_") => "GLOBAL",
            (Some("FLAT"), _) if mnemonic.starts_with("scratch_") => "SCRATCH",
            (Some(name), _) => name,
            (None, _) if !mnemonic.starts_with("v_") => return None,
            (None, 0x3f) => "VOP1",
            (None, 0x3e) => "VOPC",
            (None, ..0x3e) => "VOP2",
            (None, _) => "VOP3",
        };
        Some(name.to_owned())
    }

    /// When MIMG's opcode grew, its new top bit went into bit 0.
    fn significance(&self, bit: u32) -> u32 {
        bit.wrapping_sub(1)
    }
}
