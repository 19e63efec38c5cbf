//! What a target's assembler and disassembler do to an instruction as a whole.

use super::{Operation, Packer};
use crate::model::Instruction;
use crate::syntax::{Encoded, Miss};

pub(crate) trait Rewriter: Send + Sync {
    /// Whether the assembler knows this record.
    fn assembles(&self, instruction: Instruction) -> bool {
        instruction.has_encoding()
    }

    /// Pushes the bytes of a statement that has been read. This is the place to refuse operands
    /// that do not go together, to expand a macro and to choose a shorter encoding.
    fn emit(
        &self,
        packer: &Packer,
        operation: &Operation,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Miss> {
        out.push(packer.pack(operation));
        Ok(())
    }

    /// Turns a decoded operation into the one that is printed for it.
    fn before_printing(&self, _packer: &Packer, _operation: &mut Operation) {}
}

/// Leaves every instruction as it is written.
pub(crate) struct Verbatim;

impl Rewriter for Verbatim {}
