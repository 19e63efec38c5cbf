//! Assembly text driven by the records' `AsmString`s and aliases.
//!
//! Between text and bits stands an [`Operation`]: a record and a value for each of its operands.
//! A [`Grammar`] converts in all four directions. All that it needs from a target is a
//! [`Spelling`] for each kind of operand; one that has none is shown as its raw field.

mod form;
mod generic;
mod grammar;
mod immediate;
mod matcher;
mod pattern;
mod plan;
mod raw;
mod register;
mod template;

use std::sync::Arc;

use smallvec::SmallVec;

pub(crate) use generic::GenericSyntax;
pub(crate) use grammar::Grammar;
pub(crate) use immediate::Immediate;
pub(crate) use pattern::{Pattern, Variables};
pub(crate) use register::{NO_REGISTER, Registers};

use crate::machine::Machine;
use crate::model::{Instruction, InstructionId, OperandKind};
use crate::syntax::{Cursor, Line};

/// A number, or for a register the index of its `RegisterId`.
pub(crate) type Value = i64;
pub(crate) type Values = SmallVec<[Value; 8]>;

/// An instruction with its operands. Tied operands share one value.
#[derive(Clone, Debug)]
pub(crate) struct Operation {
    pub(crate) instruction: InstructionId,
    pub(crate) values: Values,
}

/// How one kind of operand is stored and written.
pub(crate) trait Spelling: Send + Sync {
    /// `None` if the field selects nothing.
    fn decode(&self, field: u64) -> Option<Value> {
        Some(field as Value)
    }

    fn encode(&self, value: Value) -> u64 {
        value as u64
    }

    /// Whether an alias or a shorter form with this kind of operand can stand for the value.
    fn accepts(&self, _value: Value) -> bool {
        true
    }

    /// The value of an operand that has no field, if only one is possible.
    fn implied(&self) -> Option<Value> {
        None
    }

    /// `others` are the values of all operands.
    fn print(&self, value: Value, others: &[Value], line: &mut Line);

    /// `others` holds the operands that are written before this one. After a failure, the further
    /// the cursor has moved, the likelier it is that the user meant this kind of operand.
    fn parse(&self, cursor: &mut Cursor, others: &[Value]) -> Option<Value>;

    /// Completes "the operand must be ...".
    fn expectation(&self) -> String;
}

/// What a target adds to its records to make a [`Grammar`].
pub(crate) trait Style: Send + Sync {
    /// `stored_bits` are those of the operand's field that the word holds; 0 if it has none.
    fn spelling(
        &self,
        machine: &Machine,
        kind: &OperandKind,
        stored_bits: u64,
    ) -> Option<Arc<dyn Spelling>>;

    /// Whether the assembler knows this record.
    fn assembles(&self, instruction: Instruction) -> bool {
        instruction.encoding().is_some()
    }
}
