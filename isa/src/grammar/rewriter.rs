//! What a target's assembler and disassembler do to an instruction as a whole.

use super::{Idiom, Operation, Packer};
use crate::model::{Alias, Instruction};
use crate::syntax::{Encoded, Miss, State};

pub(crate) trait Rewriter: Send + Sync {
    /// Whether the assembler knows this record.
    fn assembles(&self, instruction: Instruction) -> bool {
        instruction.has_encoding()
    }

    /// Whether the assembler reads this alias of such a record.
    fn assembles_alias(&self, _alias: &Alias) -> bool {
        true
    }

    /// Whether the disassembler prints `InstAlias` records at all.
    fn prints_aliases(&self) -> bool {
        true
    }

    /// Where the forms of several records fit a statement, the record with the least turn wins.
    fn turn(&self, _instruction: Instruction) -> u32 {
        0
    }

    /// The most preferred for printing comes first.
    fn idioms(&self, _instruction: Instruction) -> &'static [Idiom] {
        &[]
    }

    /// The texts that a statement of this record may stand for, as [`Tables`](super::Tables) has them.
    fn expansions(&self, _instruction: Instruction) -> &'static [&'static str] {
        &[]
    }

    /// Whether [`Rewriter::advance`] ever changes the state.
    fn has_state(&self) -> bool {
        false
    }

    /// Moves the state past a statement, before its bytes are made, and refuses one that cannot
    /// come here.
    fn advance(
        &self,
        _packer: &Packer,
        _operation: &Operation,
        _state: &mut State,
    ) -> Result<(), Miss> {
        Ok(())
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

    /// Works like [`Rewriter::emit`], but chooses no shorter encoding.
    fn emit_wide(
        &self,
        packer: &Packer,
        operation: &Operation,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Miss> {
        self.emit(packer, operation, out)
    }

    /// Refuses a decoded operation, so that the next record is tried, or gives a doubt about it.
    fn judge_decoded(
        &self,
        _packer: &Packer,
        _operation: &Operation,
    ) -> Result<Option<String>, Miss> {
        Ok(None)
    }

    /// Turns a decoded operation into the one that is printed for it.
    fn before_printing(&self, _packer: &Packer, _operation: &mut Operation) {}
}
