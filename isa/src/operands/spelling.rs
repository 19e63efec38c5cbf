//! What every kind of operand can do.

use std::sync::Arc;

use crate::syntax::{Cursor, Line};

/// A number, or for a register the index of its `RegisterId`.
pub(crate) type Value = i64;

/// How one kind of operand is stored and written. It reads text in lower case.
pub(crate) trait Spelling: Send + Sync {
    /// Gives `None` if the field selects nothing.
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

    /// The value of an operand whose `MIOperandInfo` an alias gives part by part.
    fn join(&self, parts: &[Value]) -> Option<Value> {
        parts.iter().all(|&part| part == 0).then_some(0)
    }

    /// The two entries of the operand's `MIOperandInfo`, where a scheduling model tests them.
    fn split(&self, _value: Value) -> Option<[Value; 2]> {
        None
    }

    /// If the operand's parts have fields of their own and are written in turn, the text between.
    fn separator(&self) -> Option<&'static str> {
        None
    }

    /// Has a one for each ASCII character that the text can start with. It only saves time.
    fn first_characters(&self) -> u128 {
        u128::MAX
    }

    /// `others` are the values of all operands.
    fn print(&self, value: Value, others: &[Value], line: &mut Line);

    /// `others` holds the operands that are written before this one. After a failure, the further
    /// the cursor has moved, the likelier it is that the user meant this kind of operand.
    fn parse(&self, cursor: &mut Cursor, others: &[Value]) -> Option<Value>;

    /// Completes "the operand must be ...".
    fn expectation(&self) -> String;
}

/// An operand that is written as its parts are, with this text between them.
pub(crate) struct Parts(pub(crate) &'static str);

impl Spelling for Parts {
    fn separator(&self) -> Option<&'static str> {
        Some(self.0)
    }

    fn print(&self, _: Value, _: &[Value], line: &mut Line) {
        line.unknown("operand");
    }

    fn parse(&self, _: &mut Cursor, _: &[Value]) -> Option<Value> {
        None
    }

    fn expectation(&self) -> String {
        "in parts that have no fields".to_owned()
    }
}

/// Wraps a spelling as a row of an operand table must give it.
pub(crate) fn spelled(spelling: impl Spelling + 'static) -> Option<Arc<dyn Spelling>> {
    Some(Arc::new(spelling))
}
