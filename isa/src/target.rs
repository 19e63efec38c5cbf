//! All that the core asks of a target. `targets/mod.rs` gives the steps to add one.

use std::sync::Arc;

use tdgrok_tablegen::{Record, Records};

use crate::conventions::Conventions;
use crate::cost_style::{CostStyle, PlainCosts};
use crate::error::Error;
use crate::grammar::{Grammar, Rewriter, TableRewriter, Tables};
use crate::machine::Machine;
use crate::manual_style::{ManualStyle, PlainManual};
use crate::model::{Instruction, InstructionId, Isa, TargetData};
use crate::operands::{OperandTable, OperandTables, Spell};
use crate::reply::Diagram;
use crate::source_style::SourceStyle;
use crate::syntax::Syntax;
use crate::word_bit::WordBit;

/// What a backend's C++ does to particular records, said as the records could have said it.
pub(crate) struct Amendments {
    /// Each row has patterns for some records and for one of their operands, and its notation.
    pub(crate) operands: &'static [(&'static str, &'static str, &'static str)],
    /// Each row has the text, the result and the `EmitPriority` of an alias. A result such as
    /// `OR|OR64 $rd, ZERO, 0` has a variable, a register or a number for each operand.
    pub(crate) aliases: &'static [(&'static str, &'static str, i32)],
}

impl Amendments {
    pub(crate) const NONE: Amendments = Amendments { operands: &[], aliases: &[] };
}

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

    /// What its disassembler tells a [`Target::composed`] instruction by, if it decodes this one.
    fn decoding_key(&self, _record: Record) -> Option<Vec<i64>> {
        None
    }

    /// The layout of one of the [`Target::composed`] instructions.
    fn diagram(&self, _instruction: Instruction) -> Option<Diagram> {
        None
    }

    /// Says how each kind of operand is stored and written, in a line of notation.
    fn notations(&self) -> OperandTable<&'static str> {
        OperandTable(&[])
    }

    /// Works like [`Target::notations`], for the operands that take code.
    fn operands(&self) -> OperandTable<Spell> {
        OperandTable(&[])
    }

    fn amendments(&self) -> Amendments {
        Amendments::NONE
    }

    /// Gives the rules and macros that apply to whole instructions.
    fn tables(&self) -> Tables {
        Tables::EMPTY
    }

    /// Takes the place of [`Target::tables`], where those need code.
    fn rewriter(&self, machine: &Machine) -> Result<Box<dyn Rewriter>, Error> {
        Ok(Box::new(TableRewriter::new(machine, self.tables())))
    }

    /// Only a language that `AsmString` does not describe needs to replace the shared grammar.
    /// This runs for each codec, so large tables should wait for their first use.
    fn syntax(&self, machine: Arc<Machine>) -> Result<Box<dyn Syntax>, Error> {
        let rewriter = self.rewriter(&machine)?;
        let operands = OperandTables { coded: self.operands(), notations: self.notations() };
        Ok(Box::new(Grammar::new(machine, operands, rewriter)))
    }

    fn source_style(&self) -> SourceStyle {
        SourceStyle::DEFAULT
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        &PlainManual
    }

    fn cost_style(&self) -> &dyn CostStyle {
        &PlainCosts
    }
}
