//! SPARC has both byte orders, and V9 as a mode.

use crate::byte_order::ByteOrder::{Big, Little};
use crate::conventions::{Conventions, LITTLE_ENDIAN};
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::target::Target;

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
            triples: &[("sparcel", &[LITTLE_ENDIAN]), ("sparcv9", &["v9"]), ("sparc", &[])],
            byte_order: Big,
            byte_order_modes: &[(&[LITTLE_ENDIAN], Little)],
            namespace_modes: &[("SparcV9", "v9")],
            late_namespaces: &["SparcV8", "Sparc"],
            register_prefix: "%",
            comment_markers: &["//", "!"],
            ..Conventions::DEFAULT
        }
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Sparc {
    fn infixes(&self, operand: &str) -> &'static [&'static str] {
        if operand == "cond" { &CONDITIONS } else { &[] }
    }

    fn other_words(&self, instruction: Instruction) -> Vec<String> {
        let words: &[&str] = match instruction.name() {
            "JMPLri" => &["ret", "retl", "jmp", "call"],
            "JMPLrr" => &["jmp", "call"],
            _ => &[],
        };
        words.iter().map(|&word| word.to_owned()).collect()
    }
}
