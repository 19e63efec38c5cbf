//! What a target adds to its records to make a [`Grammar`].

use std::sync::Arc;

use super::{Grammar, Operation, Value};
use crate::machine::Machine;
use crate::model::{Instruction, OperandKind};
use crate::syntax::{Cursor, Encoded, Line, Miss};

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
        instruction.has_encoding()
    }

    /// Pushes the bytes of a statement that has been read. This is the place to refuse operands
    /// that do not go together, to expand a macro and to choose a shorter encoding.
    fn emit(
        &self,
        grammar: &Grammar,
        operation: &Operation,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Miss> {
        out.push(grammar.pack(operation));
        Ok(())
    }

    /// Turns a decoded operation into the one that is printed for it.
    fn before_printing(&self, _grammar: &Grammar, _operation: &mut Operation) {}
}

/// How one kind of operand is stored and written. It reads text in lower case.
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
