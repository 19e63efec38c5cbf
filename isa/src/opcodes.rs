//! Which `Instruction` records are a target's own opcodes.

use tdgrok_tablegen::Record;

/// Whether an `Instruction` record is among the opcodes. From LLVM 22 on, a target can give a
/// common instruction its own operands, in a record that takes the common one's number.
pub fn has_own_opcode(instruction: Record) -> bool {
    !instruction.is_a("TargetSpecializedStandardPseudoInstruction")
}

/// Whether it is one of the instructions that every target has, such as `COPY`.
pub(crate) fn is_common(record: Record) -> bool {
    record.string("Namespace") == Some("TargetOpcode")
}
