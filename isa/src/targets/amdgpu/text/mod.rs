//! The pieces that every operand is written with: words, numbers and expressions.

mod cursor;
mod emit;
mod expression;

pub(super) use cursor::{Cursor, Parsed};
pub(super) use emit::Emit;
