//! Input as people paste it: bare, with comments, or as whole lines of some tool's output.

mod bytes;
mod listing;
mod text;

pub(crate) use bytes::{Digits, Reading};
pub(crate) use text::statements;
