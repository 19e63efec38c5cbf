//! What is wrong with a query, and where in it.

use std::fmt;
use std::ops::Range;

/// A query that is malformed, too costly, or names something that the project lacks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct QueryError {
    pub message: String,
    /// `full`, `defs`, `refs`, `path` or `type`.
    pub field: &'static str,
    /// The bytes of that field's text that are the cause.
    pub span: Range<usize>,
}

/// Where in the query a term was written.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    pub(super) field: &'static str,
    pub(super) span: Range<usize>,
}

impl fmt::Display for QueryError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { message, field, span } = self;
        write!(formatter, "{message} (in `{field}`, at position {})", span.start + 1)
    }
}

impl Origin {
    pub(super) fn error(&self, message: impl Into<String>) -> QueryError {
        QueryError { message: message.into(), field: self.field, span: self.span.clone() }
    }
}
