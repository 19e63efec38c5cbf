//! X86 has no `Inst`: C++ puts its bytes together from an opcode, a map, a prefix and a form.

mod cpus;
mod fields;

use std::ops::RangeInclusive;

use tdgrok_tablegen::{Record, Records};

use self::fields::{EncodingFields, ONE_BYTE_MAP};
use crate::compiler_tests::CompilerTests;
use crate::manual_style::{self, Fact, ManualStyle};
use crate::model::{Instruction, InstructionId, Isa};
use crate::syntax::asm_string;
use crate::target::Target;

/// Which alternative of `{att|intel}` is Intel's.
const INTEL: usize = 1;
#[rustfmt::skip]
const CONDITIONS: [&str; 16] =
    ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];
#[rustfmt::skip]
const FLOAT_COMPARISONS: [&str; 32] = [
    "eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord",
    "eq_uq", "nge", "ngt", "false", "neq_oq", "ge", "gt", "true",
    "eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s",
    "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq", "true_us",
];

pub(super) struct X86;

impl Target for X86 {
    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for X86 {
    /// Intel's, which has no suffix for the operands' size.
    fn mnemonic(&self, asm_string: &str) -> Option<String> {
        manual_style::mnemonic(&asm_string::variant(asm_string, INTEL))
    }

    fn syntax(&self, asm_string: &str) -> String {
        manual_style::syntax(&asm_string::variant(asm_string, INTEL))
    }

    fn infixes(&self, operand: &str) -> &'static [&'static str] {
        match operand {
            "cond" => &CONDITIONS,
            "float" => &FLOAT_COMPARISONS,
            "integer" => &["eq", "lt", "le", "false", "neq", "nlt", "nle", "true", "gt", "ge"],
            _ => &[],
        }
    }

    /// The immediate of a vector comparison is printed as part of its mnemonic.
    fn other_words(&self, instruction: Instruction) -> Vec<String> {
        let has_choice = instruction.operands().iter().any(|operand| operand.name == "cc");
        let stems =
            [("cmp", "float"), ("vcmp", "float"), ("vpcmp", "integer"), ("vpcom", "integer")];
        let word = |(stem, choice): (&str, &str)| {
            Some(format!("{stem}${{{choice}}}{}", instruction.headword()?.strip_prefix(stem)?))
        };
        stems.into_iter().filter(|_| has_choice).filter_map(word).collect()
    }

    fn hidden_needs(&self, isa: &Isa, _: &Records) -> Vec<(InstructionId, &'static str)> {
        let need = |instruction: Instruction| match instruction.headword()? {
            "mulx" => Some("bmi2"),
            "fisttp" => Some("sse3"),
            "fcomi" | "fcompi" | "fucomi" | "fucompi" => Some("cmov"),
            _ => None,
        };
        isa.instructions().filter_map(|it| Some((it.id(), need(it)?))).collect()
    }

    fn compiler_tests(&self) -> Option<&dyn CompilerTests> {
        Some(&cpus::X86Tests)
    }

    fn headline(&self, instruction: Record) -> Option<String> {
        EncodingFields::of(instruction).map(EncodingFields::notation)
    }

    fn facts(&self, instruction: Record) -> Vec<Fact> {
        let Some(fields) = EncodingFields::of(instruction) else { return Vec::new() };
        let named = |meaning: &str, field| format!("{meaning} ({})", fields.choice(field));
        let prefix = Some(fields.prefix()).filter(|it| !it.is_empty()).unwrap_or("none");
        let facts = [
            Fact::new(
                "AT&T syntax",
                manual_style::syntax(instruction.string("AsmString").unwrap_or("")),
            ),
            Fact::new("Opcode", format!("0x{:02X}", fields.opcode)),
            Fact::new("Map", named(fields.map(), "OpMap")),
            Fact::new("Prefix", named(prefix, "OpPrefix")),
            Fact::new("Form", fields.form),
            Fact::new("Encoding", fields.scheme().unwrap_or("legacy")),
        ];
        facts.into_iter().flatten().collect()
    }

    fn format(&self, _: Instruction, record: Record) -> Option<String> {
        let fields = EncodingFields::of(record)?;
        Some(fields.scheme().map_or(fields.map().into(), |it| format!("{it} {}", fields.map())))
    }

    /// Some forms add a register or a condition to the opcode.
    fn opcode_bytes(&self, instruction: Record) -> Option<RangeInclusive<u8>> {
        let fields = EncodingFields::of(instruction)?;
        let more = match fields.addend() {
            "+r" => 7,
            "+cc" => 15,
            _ => 0,
        };
        Some(fields.opcode..=fields.opcode.saturating_add(more))
    }

    fn escape(&self, format: &str, byte: u8) -> Option<&'static str> {
        match (format, byte) {
            (ONE_BYTE_MAP, 0x0f) => Some("0F"),
            (ONE_BYTE_MAP, 0x26 | 0x2e | 0x36 | 0x3e | 0x40..=0x4f | 0x64..=0x67) => Some("prefix"),
            (ONE_BYTE_MAP, 0xf0 | 0xf2 | 0xf3) => Some("prefix"),
            ("0F", 0x0f) => Some("0F0F"),
            ("0F", 0x38) => Some("0F38"),
            ("0F", 0x3a) => Some("0F3A"),
            _ => None,
        }
    }
}
