//! The aliases that LLVM computes in C++, and which records have them.

mod bitfields;
mod moves;
mod system;

use crate::grammar::{Idiom, Subject};
use crate::model::{Id, Instruction, RegisterId};
use crate::operands::Value;

pub(super) fn of(instruction: Instruction) -> &'static [Idiom] {
    // A tree whose records have other operands must not be indexed past their end.
    match (instruction.mnemonic(), instruction.operand_count()) {
        ("sbfm", 4) => &bitfields::SIGNED,
        ("ubfm", 4) => &bitfields::UNSIGNED,
        ("bfm", 5) => &bitfields::MERGING,
        ("movz", 3) => &moves::ZEROING,
        ("movn", 3) => &moves::INVERTING,
        ("orr", 3) if has_operand(instruction, "LogicalImm") && is_integer(instruction) => {
            &moves::MASK
        }
        ("sys", 5) => &system::OPERATIONS,
        ("sysp", 5) => &system::PAIRED_OPERATIONS,
        ("isb", 1) => &system::INSTRUCTION_BARRIER,
        ("tsb", 1) => &system::TRACE_BARRIER,
        _ => &[],
    }
}

/// Whether its first operand is a general register.
pub(super) fn is_integer(instruction: Instruction) -> bool {
    instruction.register_classes().next().is_some_and(|class| class.starts_with("GPR"))
}

/// Whether the match class of an operand, or of a part of one, has a name that starts so.
pub(super) fn has_operand(instruction: Instruction, start: &str) -> bool {
    let isa = instruction.isa();
    instruction.operands().iter().any(|operand| {
        let parts = isa.operand_kind(operand.kind).parts.iter().map(|(_, kind)| *kind);
        parts.chain([operand.kind]).any(|it| isa.operand_kind(it).match_name().starts_with(start))
    })
}

/// The width of the record's result.
fn width(subject: Subject) -> Value {
    let is_narrow =
        subject.instruction.register_classes().next().is_some_and(|it| it.contains("32"));
    if is_narrow { 32 } else { 64 }
}

fn is_zero_register(subject: Subject, value: Value) -> bool {
    subject.machine.isa().register(RegisterId::new(value as usize)).encoding == 31
}

fn zero_register(subject: Subject, width: Value) -> Value {
    let register = subject.machine.isa().find_register(if width == 32 { "WZR" } else { "XZR" });
    register.map_or(0, |id| id.index() as Value)
}
