//! Assembly as a compiler writes it: with directives, labels and symbols.
//!
//! No syntax knows of symbols. A statement that has one is assembled with numbers in its place,
//! and what the bytes then name tells which number a label stands for, or which bits must wait.

mod block;
mod directives;
mod layout;
mod reader;
mod resolve;
mod sites;

use std::sync::Arc;

pub(crate) use self::block::{Block, Entry, Gives};
pub(crate) use self::reader::Reader;
use super::Codec;
use crate::error::Error;
use crate::reply::Fixup;
use crate::syntax::Encoded;

/// The codec that directives have chosen, if it is not the one that the source started with.
type Chosen = Option<Arc<Codec>>;

/// A thing in the source that has an address.
struct Item {
    line: usize,
    /// Sections are numbered as they first appear.
    section: usize,
    content: Content,
}

enum Content {
    Label(String),
    /// Data of this many bytes.
    Space(u64),
    /// Padding up to a multiple, unless it would take more bytes than `most`.
    Alignment {
        multiple: u64,
        most: u64,
    },
    Statement(String, Chosen),
    /// A directive, and the bytes of each instruction that it gives.
    Words(String, Vec<Vec<u8>>, Chosen),
    Refused(String, Error),
}

/// One instruction that a statement stands for.
pub(crate) struct Output {
    pub(crate) encoded: Encoded,
    pub(crate) fixups: Vec<Fixup>,
}
