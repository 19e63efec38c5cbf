//! What the manual makes of X86's own fields.

mod cpus;
mod notation;

use std::ops::RangeInclusive;

use tdgrok_tablegen::{Record, Records};

use self::notation::ONE_BYTE_MAP;
use super::mode::{FEATURES, Mode};
use super::records::{Data, Recipe, Scheme};
use super::text::{CONDITIONS, FLOAT_COMPARISONS};
use crate::compiler_tests::CompilerTests;
use crate::machine::Machine;
use crate::manual_style::{self, Fact, ManualStyle};
use crate::model::{Instruction, InstructionId, Isa, Processor};
use crate::syntax::{Line, asm_string};

/// Which alternative of `{att|intel}` is Intel's.
const INTEL: usize = 1;

pub(super) struct X86Manual;

impl ManualStyle for X86Manual {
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

    /// llvm-mc leaves a branch's distance to the linker, so it shows no bytes for it.
    fn doubts_example(&self, instruction: Instruction, _: &Line, _: &Machine) -> bool {
        let Ok(data) = Data::of(instruction.isa()) else { return true };
        let plan = data.plan(instruction.id());
        plan.is_none_or(|plan| plan.slots.iter().any(|slot| plan.kind(slot).class.is_target()))
    }

    /// A mode that was asked for is kept. Otherwise an old CPU must not be shown in 64-bit mode.
    fn example_modes(&self, isa: &Isa, processor: &Processor) -> Vec<&'static str> {
        if FEATURES.iter().any(|mode| processor.changes.contains(mode)) {
            return Vec::new();
        }
        let is_64 = isa.feature("64bit").is_none_or(|it| processor.features.contains(it));
        let modes = [Mode::Bits64, Mode::Bits32, Mode::Bits16].into_iter();
        modes.filter(|mode| is_64 || !mode.is_64()).map(Mode::feature).collect()
    }

    fn headline(&self, instruction: Instruction, record: Record) -> Option<String> {
        let (data, recipe) = Data::of(instruction.isa()).ok().zip(Recipe::of(record))?;
        Some(notation::notation(&recipe, record.int("Opcode")? as u8, data.plan(instruction.id())))
    }

    fn facts(&self, instruction: Record) -> Vec<Fact> {
        let Some(recipe) = Recipe::of(instruction) else { return Vec::new() };
        let choice = |field| instruction.record(field).map_or("", Record::name);
        let named = |meaning: &str, field| format!("{meaning} ({})", choice(field));
        let prefix = notation::prefix(&recipe);
        let asm_string = instruction.string("AsmString").unwrap_or_default();
        let facts = [
            Fact::new("AT&T syntax", manual_style::syntax(asm_string)),
            Fact::new("Opcode", format!("0x{:02X}", instruction.int("Opcode").unwrap_or(0))),
            Fact::new("Map", named(&notation::map(recipe.map), "OpMap")),
            Fact::new(
                "Prefix",
                named(if prefix.is_empty() { "none" } else { &prefix }, "OpPrefix"),
            ),
            Fact::new("Form", choice("Form")),
            Fact::new("Encoding", recipe.scheme.name()),
        ];
        facts.into_iter().flatten().collect()
    }

    fn format(&self, _: Instruction, record: Record) -> Option<String> {
        let Recipe { scheme, map, .. } = Recipe::of(record)?;
        let map = notation::map(map);
        Some(if scheme == Scheme::Legacy { map } else { format!("{} {map}", scheme.name()) })
    }

    /// Some forms add a register or a condition to the opcode.
    fn opcode_bytes(&self, instruction: Record) -> Option<RangeInclusive<u8>> {
        let (addend, opcode) = (Recipe::of(instruction)?.addend, instruction.int("Opcode")? as u8);
        Some(opcode..=opcode.saturating_add(addend.count() - 1))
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
