//! All that the core asks of a target. `targets/mod.rs` gives the steps to add one.

use std::sync::Arc;

use tdgrok_tablegen::{Record, Records};

use crate::conventions::Conventions;
use crate::error::Error;
use crate::grammar::{Grammar, Rewriter, Verbatim};
use crate::machine::Machine;
use crate::manual_style::{ManualStyle, PlainManual};
use crate::model::{Instruction, InstructionId, Isa, TargetData};
use crate::operands::{OperandTable, Spell};
use crate::reply::Diagram;
use crate::syntax::Syntax;
use crate::word_bit::WordBit;

/// What LLVM leaves to a backend's C++. Every method has a default that goes by the records alone.
pub(crate) trait Target: Sync {
    fn conventions(&self) -> Conventions {
        Conventions::DEFAULT
    }

    /// Turns `Inst` into the word in memory, or refuses a record that is no instruction of its own.
    fn reshape<'a>(&self, bits: Vec<WordBit<'a>>, _record: Record) -> Option<Vec<WordBit<'a>>> {
        Some(bits)
    }

    /// Reads what the target's code needs beyond the model, since a codec has no records.
    fn gather(&self, _records: &Records, _isa: &Isa) -> TargetData {
        TargetData::default()
    }

    /// The instructions that have bytes but no `Inst`. The syntax must then have a `composer`.
    fn composed(&self, _isa: &Isa) -> Vec<InstructionId> {
        Vec::new()
    }

    /// The layout of one of the [`Target::composed`] instructions.
    fn diagram(&self, _instruction: Instruction) -> Option<Diagram> {
        None
    }

    /// Says how each kind of operand is stored and written.
    fn operands(&self) -> OperandTable<Spell> {
        OperandTable(&[])
    }

    /// Gives the rules, macros and shorter encodings that apply to whole instructions.
    fn rewriter(&self, _machine: &Machine) -> Result<Box<dyn Rewriter>, Error> {
        Ok(Box::new(Verbatim))
    }

    /// Only a language that `AsmString` does not describe needs to replace the shared grammar.
    /// This runs for each codec, so large tables should wait for their first use.
    fn syntax(&self, machine: Arc<Machine>) -> Result<Box<dyn Syntax>, Error> {
        let rewriter = self.rewriter(&machine)?;
        Ok(Box::new(Grammar::new(machine, self.operands(), rewriter)))
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        &PlainManual
    }
}
