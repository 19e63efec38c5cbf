//! PowerPC's assembly language, which has both byte orders and prints registers as bare numbers.

mod costs;
mod mnemonics;
mod operands;

use crate::byte_order::ByteOrder::{Big, LittleUnits};
use crate::compiler_tests::{CompilerTests, PlainTests};
use crate::conventions::{Conventions, LITTLE_ENDIAN, RECENT_RELEASES};
use crate::cost_style::CostStyle;
use crate::grammar::Tables;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::operands::{OperandTable, Spell};
use crate::source_style::SourceStyle;
use crate::syntax::Line;
use crate::target::{Amendments, Target};

pub(super) struct PowerPc;

impl Target for PowerPc {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            defers_addresses: true,
            triples: &[("ppc64le", &[LITTLE_ENDIAN]), ("ppc64", &[])],
            byte_order: Big,
            byte_order_modes: &[(&[LITTLE_ENDIAN], LittleUnits(4))],
            namespace_modes: &[("SPE", "spe")],
            ..Conventions::DEFAULT
        }
    }

    fn source_style(&self) -> SourceStyle {
        SourceStyle { word_size: 2, distance_forms: &[".+{}"], ..SourceStyle::DEFAULT }
    }

    fn notations(&self) -> OperandTable<&'static str> {
        operands::NOTATIONS
    }

    fn operands(&self) -> OperandTable<Spell> {
        operands::OPERANDS
    }

    fn amendments(&self) -> Amendments {
        mnemonics::AMENDMENTS
    }

    fn tables(&self) -> Tables {
        mnemonics::TABLES
    }

    fn cost_style(&self) -> &dyn CostStyle {
        &costs::PowerPcCosts
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for PowerPc {
    fn compiler_tests(&self) -> Option<&dyn CompilerTests> {
        Some(&PlainTests)
    }

    /// This record's text lacks a comma, so llvm-mc prints it but cannot read it.
    fn doubts_example(&self, instruction: Instruction, text: &Line, _: &Machine) -> bool {
        instruction.name() == "WAITP10" && !text.as_str().contains(',')
    }

    fn other_words(&self, instruction: Instruction) -> Vec<String> {
        let words: &[&str] = match instruction.mnemonic() {
            "rlwinm" => &["slwi", "srwi"],
            "rldicr" => &["sldi"],
            _ => &[],
        };
        words.iter().map(|&word| word.to_owned()).collect()
    }
}
