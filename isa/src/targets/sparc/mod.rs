//! SPARC's assembly language, which has both byte orders and V9 as a mode.

mod mnemonics;
mod operands;

use tdgrok_tablegen::Records;

use crate::byte_order::ByteOrder::{Big, Little};
use crate::conventions::{Conventions, LITTLE_ENDIAN, RECENT_RELEASES};
use crate::grammar::Tables;
use crate::input;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::model::{Isa, TargetData};
use crate::operands::{OperandTable, Spell};
use crate::source_style::SourceStyle;
use crate::syntax::Line;
use crate::target::{Amendments, Target};

/// Those of integers, and then those that only floating point has.
#[rustfmt::skip]
const CONDITIONS: [&str; 24] = [
    "a", "n", "ne", "e", "g", "le", "ge", "l", "gu", "leu", "cc", "cs", "pos", "neg", "vc", "vs",
    "u", "ug", "ul", "lg", "ue", "uge", "ule", "o",
];

pub(super) struct Sparc;

impl Target for Sparc {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            defers_addresses: true,
            triples: &[("sparcel", &[LITTLE_ENDIAN]), ("sparcv9", &["v9"]), ("sparc", &[])],
            byte_order: Big,
            byte_order_modes: &[(&[LITTLE_ENDIAN], Little)],
            namespace_modes: &[("SparcV9", "v9"), ("SparcV8", "-v9")],
            late_namespaces: &["SparcV8", "Sparc"],
            listed_target: input::from_dot,
            register_prefix: "%",
            comment_markers: &["//", "!"],
            ..Conventions::DEFAULT
        }
    }

    fn source_style(&self) -> SourceStyle {
        SourceStyle { aligns_in_bytes: true, distance_forms: &[".+{}"], ..SourceStyle::DEFAULT }
    }

    fn gather(&self, records: &Records, _: &Isa) -> TargetData {
        TargetData::new(&operands::Tags::gather(records))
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

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Sparc {
    /// Only the assembler's C++ knows that these two names are V9's.
    fn doubts_example(&self, _: Instruction, text: &Line, machine: &Machine) -> bool {
        ["%asi", "%xcc"].iter().any(|it| text.as_str().contains(it)) && !machine.has("v9")
    }

    fn infixes(&self, operand: &str) -> &'static [&'static str] {
        if operand == "cond" { &CONDITIONS } else { &[] }
    }
}
