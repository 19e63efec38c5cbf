//! Text to syntax trees, one top-level statement at a time.

pub(crate) mod ast;
mod expression;
mod parser;
mod statement;
mod stream;
mod token;

pub(crate) use parser::Parser;
pub(crate) use stream::{Reading, Stream, Stretch};
pub use token::{TokenClass, tokens};
