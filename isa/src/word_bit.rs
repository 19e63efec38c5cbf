//! One bit of `Inst` while the model is built, which is when a target can still move it.

use tdgrok_tablegen::Span;

#[derive(Clone, Copy)]
pub(crate) struct WordBit<'a> {
    pub(crate) meaning: Meaning<'a>,
    /// The assignment that set it, and the name that was assigned.
    pub(crate) source: Option<(Span, Option<&'a str>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Meaning<'a> {
    Fixed(bool),
    /// An assembler gives the bit this value, and a decoder does not look at it.
    Ignored(bool),
    Field(&'a str, u8),
}
