//! What a manual must know of one target's own fields and habits, and the defaults to build on.

use std::ops::RangeInclusive;

use serde::Serialize;
use tdgrok_tablegen::{Record, Records};
use utoipa::ToSchema;

use crate::compiler_tests::CompilerTests;
use crate::machine::Machine;
use crate::model::{AliasArgument, Instruction, InstructionId, Isa, Processor};
use crate::syntax::Line;
use crate::syntax::asm_string::{self, Piece};

/// The defaults suit a target that uses only what LLVM's `Target.td` declares.
pub(crate) trait ManualStyle: Sync {
    /// The word under which an `AsmString` is listed. Gives `None` if it is no instruction.
    fn mnemonic(&self, asm_string: &str) -> Option<String> {
        mnemonic(asm_string)
    }

    /// An `AsmString` as a reader would write it.
    fn syntax(&self, asm_string: &str) -> String {
        syntax(asm_string)
    }

    /// A name that a pseudo instruction shares with the real ones that it becomes.
    fn pseudo_key<'a>(&self, instruction: Record<'a>) -> &'a str {
        pseudo_key(instruction)
    }

    /// How an operand that is part of the mnemonic can be spelled, as the condition in `b.$cond`.
    fn infixes(&self, _operand: &str) -> &'static [&'static str] {
        &[]
    }

    /// Mnemonics that only LLVM's C++ gives an instruction. They can have operands in them too.
    fn other_words(&self, _instruction: Instruction) -> Vec<String> {
        Vec::new()
    }

    /// What an assembler may put in an instruction's place, if it is written with these arguments.
    fn shorter_forms(
        &self,
        _instruction: Instruction,
        _arguments: &[AliasArgument],
    ) -> Vec<InstructionId> {
        Vec::new()
    }

    /// Only a target whose assembler takes every instruction on every CPU needs these.
    fn compiler_tests(&self) -> Option<&dyn CompilerTests> {
        None
    }

    /// Features that instructions need, though no predicate of theirs says so.
    fn hidden_needs(&self, _isa: &Isa, _records: &Records) -> Vec<(InstructionId, &'static str)> {
        Vec::new()
    }

    /// A predicate of an instruction that CPUs can do without, since only the compiler minds it.
    fn waived_predicate(&self, _instruction: Instruction) -> Option<&'static str> {
        None
    }

    /// A feature without which LLVM refuses to run with this one.
    fn companion(&self, _feature: &str) -> Option<&'static str> {
        None
    }

    /// Whether the target's own assembler may refuse this text, or give it other bytes than we do.
    fn doubts_example(&self, _instruction: Instruction, _text: &Line, _machine: &Machine) -> bool {
        false
    }

    /// The modes to look for an example in, as features, where the processor's own may not do.
    fn example_modes(&self, _isa: &Isa, _processor: &Processor) -> Vec<&'static str> {
        Vec::new()
    }

    /// Whether features add to one instruction set, and do not choose between several.
    fn has_extensions(&self) -> bool {
        true
    }

    /// The one fact that tells a form from the others, where that is not its bits.
    fn headline(&self, _instruction: Instruction, _record: Record) -> Option<String> {
        None
    }

    fn facts(&self, _instruction: Record) -> Vec<Fact> {
        Vec::new()
    }

    /// The vendor's name for an instruction's format. Otherwise it has that of a class.
    fn format(&self, _instruction: Instruction, _record: Record) -> Option<String> {
        None
    }

    /// Orders the bits of an opcode, the least significant first.
    fn significance(&self, bit: u32) -> u32 {
        bit
    }

    /// For an instruction that has no `Inst`, the opcode bytes that it takes in its format.
    fn opcode_bytes(&self, _instruction: Record) -> Option<RangeInclusive<u8>> {
        None
    }

    /// What an opcode byte means, if it starts something other than an instruction of the format.
    fn escape(&self, _format: &str, _byte: u8) -> Option<&'static str> {
        None
    }
}

pub(crate) struct PlainManual;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Fact {
    pub name: &'static str,
    pub value: String,
}

impl ManualStyle for PlainManual {}

impl Fact {
    /// Gives `None` if there is nothing to say.
    pub(crate) fn new(name: &'static str, value: impl Into<String>) -> Option<Fact> {
        Some(Fact { name, value: value.into() }).filter(|fact| !fact.value.is_empty())
    }
}

/// The first word. Where instructions are written as formulas, as in `if ($p) $d = add($a)`
/// and `$d += $s`, it is the operation's name or else its sign.
pub(crate) fn mnemonic(asm_string: &str) -> Option<String> {
    let pieces = asm_string::pieces(asm_string);
    let texts = pieces.iter().filter_map(|piece| match piece {
        Piece::Text(text) => Some(text.as_str()),
        Piece::Operand { .. } => None,
    });
    // These start a comment, or a directive such as `.insn`.
    let marks = ['#', '/', ';', '@', '!', '.'];
    if matches!(pieces.first()?, Piece::Text(text) if text.starts_with(marks)) {
        return None;
    }
    let is_separator = |it: char| it.is_whitespace() || "()[],:;=!*#".contains(it);
    let mut words = texts.clone().flat_map(|text| text.split(is_separator));
    let word = words.find(|word| word.starts_with(char::is_alphabetic) && *word != "if");
    let mut signs = texts.flat_map(str::split_whitespace);
    let sign = || signs.find(|sign| sign.contains('='));
    word.or_else(sign).map(str::to_owned)
}

pub(crate) fn syntax(asm_string: &str) -> String {
    let pieces = asm_string::pieces(asm_string);
    let mut written = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        let runs_on = matches!(pieces.get(index + 1), Some(Piece::Text(next))
                if next.starts_with(|it: char| it.is_alphanumeric() || it == '_'));
        match piece {
            Piece::Text(text) => written += text,
            Piece::Operand { name, .. } if runs_on => written += &format!("${{{name}}}"),
            Piece::Operand { name, .. } => written += &format!("${name}"),
        }
    }
    tidy(&written)
}

/// Leaves single spaces between words, and drops empty lines.
pub(crate) fn tidy(text: &str) -> String {
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// A `PseudoInstExpansion` goes by the name of its result, and any other record by its own.
pub(crate) fn pseudo_key(instruction: Record<'_>) -> &str {
    let result = instruction.dag("ResultInst").and_then(|dag| dag.operator().as_record());
    result.unwrap_or(instruction).name()
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_word_of_an_instruction() {
        for (asm_string, expected) in [
            ("add.\t$rt, $ra, $rb", Some("add.")),
            ("vadd${p}.f32\t$Sd, $Sn", Some("vadd")),
            ("if (!$Pu4) $Rd32 = add($Rs32,$Rt32)", Some("add")),
            ("$dst += $src", Some("+=")),
            ("# ADJCALLSTACKDOWN $amount", None),
            (".insn j $opcode, $rd, $imm", None),
            ("$a, $b", None),
            ("", None),
        ] {
            assert_eq!(super::mnemonic(asm_string).as_deref(), expected, "{asm_string}");
        }
    }
}
