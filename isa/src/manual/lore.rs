//! What a manual must know of one target's own fields and habits.

use std::ops::RangeInclusive;

use tdgrok_tablegen::Record;

use super::{Fact, common};
use crate::model::{Instruction, Isa, Predicate};

/// The defaults suit a target that uses only what LLVM's `Target.td` declares.
pub(crate) trait Lore: Sync {
    /// The word under which an `AsmString` is listed. `None` if it is no instruction.
    fn mnemonic(&self, asm_string: &str) -> Option<String> {
        common::mnemonic(asm_string)
    }

    /// An `AsmString` as a reader would write it.
    fn syntax(&self, asm_string: &str) -> String {
        common::syntax(asm_string)
    }

    /// A name that a pseudo instruction shares with the real ones that it becomes.
    fn lineage<'a>(&self, instruction: Record<'a>) -> &'a str {
        common::lineage(instruction)
    }

    /// What a `Predicate` record asks of a CPU, where the assembler's test does not say.
    fn predicate(&self, _predicate: Record, _isa: &Isa) -> Option<Predicate> {
        None
    }

    /// The one fact that tells a form from the others, where that is not its bits.
    fn headline(&self, _instruction: Record) -> Option<String> {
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
