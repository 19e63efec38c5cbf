//! PowerPC has both byte orders, and prints its registers as bare numbers.

use crate::byte_order::ByteOrder::{Big, LittleUnits};
use crate::compiler_tests::{CompilerTests, PlainTests};
use crate::conventions::{Conventions, LITTLE_ENDIAN, RegisterNames};
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::syntax::Line;
use crate::target::Target;

pub(super) struct PowerPc;

impl Target for PowerPc {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("ppc64le", &[LITTLE_ENDIAN]), ("ppc64", &[])],
            byte_order: Big,
            byte_order_modes: &[(&[LITTLE_ENDIAN], LittleUnits(4))],
            namespace_modes: &[("SPE", "spe")],
            register_names: RegisterNames::Number,
            ..Conventions::DEFAULT
        }
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for PowerPc {
    fn compiler_tests(&self) -> Option<&dyn CompilerTests> {
        Some(&PlainTests)
    }

    /// The C++ renumbers these classes of registers, and rewrites these instructions.
    fn doubts_example(&self, instruction: Instruction, _: &Line, _: &Machine) -> bool {
        instruction.register_classes().any(|class| matches!(class, "VFRC" | "VSRpRC"))
            || matches!(instruction.name(), "MFTB" | "WAITP10" | "PLApc" | "PLA8pc")
    }

    fn other_words(&self, instruction: Instruction) -> Vec<String> {
        let words: &[&str] = match instruction.mnemonic() {
            "rlwinm" => &["slwi", "srwi"],
            "rldicr" => &["sldi"],
            "dcbt" => &["dcbtt"],
            "dcbtst" => &["dcbtstt"],
            "dcbf" => &["dcbfl", "dcbflp", "dcbfps", "dcbstps"],
            _ => &[],
        };
        words.iter().map(|&word| word.to_owned()).collect()
    }
}
