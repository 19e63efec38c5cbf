//! Between an operation and its text, in AT&T or Intel syntax.
//!
//! Printing follows a record's `AsmString`. Reading cannot: `statement` first reads the operands
//! for what they are, and `matcher` then looks for a form of the mnemonic that takes them.

mod address;
mod argument;
mod assemble;
mod att;
mod form;
mod intel;
mod language;
mod matcher;
mod mismatch;
mod outline;
mod print;
mod shorter;
mod spellings;
mod statement;
mod string_operands;
mod template;
mod vocabulary;

pub(super) use self::assemble::Assembler;
pub(super) use self::language::Language;
pub(super) use self::print::Printer;
pub(super) use self::spellings::{CONDITIONS, FLOAT_COMPARISONS};
