//! Source files, and places in them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::table::id;

/// A file's text, already decoded and without its byte order mark.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Two files with the same path are the same file.
    pub path: String,
    pub text: Arc<str>,
}

/// The only way in which files reach the evaluator.
pub trait Files {
    /// Finds the file that `include "name"` means in the file at path `from`, or says why not.
    fn include(&self, name: &str, from: &str) -> Result<SourceFile, String>;
}

id!(
    /// A file of one evaluation. The root is the first, and the rest follow in order of first token.
    pub FileId
);

/// A range of bytes in a file's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

/// Where a span starts. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    pub path: &'a str,
    pub line: u32,
    pub column: u32,
}

/// An `include` that was followed.
#[derive(Clone, Copy, Debug)]
pub struct Include {
    /// The quoted name.
    pub span: Span,
    pub file: FileId,
}

/// Enough of a file to turn offsets into places without its text.
#[derive(Clone, PartialEq, Deserialize)]
pub(crate) struct Lines {
    pub(crate) path: String,
    pub(crate) starts: Vec<u32>,
    /// The offsets of the bytes that continue a character, and so take no column.
    pub(crate) continuations: Vec<u32>,
}

impl Span {
    /// From the start of `self` to the end of `last`, unless an `include` came between them.
    pub(crate) fn to(self, last: Span) -> Span {
        if self.file == last.file { Span { end: last.end.max(self.end), ..self } } else { self }
    }

    pub(crate) fn last_byte(self) -> Span {
        Span { start: self.end.saturating_sub(1).max(self.start), ..self }
    }
}

impl Lines {
    pub(crate) fn new(file: &SourceFile) -> Self {
        let bytes = file.text.as_bytes();
        let after_newlines = memchr::memchr_iter(b'\n', bytes).map(|at| at as u32 + 1);
        let continuations = if bytes.is_ascii() {
            Vec::new()
        } else {
            (0..bytes.len() as u32).filter(|&at| !file.text.is_char_boundary(at as usize)).collect()
        };
        let starts = std::iter::once(0).chain(after_newlines).collect();
        Self { path: file.path.clone(), starts, continuations }
    }

    pub(crate) fn place(&self, offset: u32) -> Place<'_> {
        let line = self.starts.partition_point(|&start| start <= offset);
        let start = self.starts[line - 1];
        let before = |offset: u32| self.continuations.partition_point(|&at| at < offset) as u32;
        let column = offset - start - (before(offset) - before(start)) + 1;
        Place { path: &self.path, line: line as u32, column }
    }
}
