//! Search: a query in OpenGrok's syntax to ranked files and lines.
//!
//! As in OpenGrok, `AND`, `OR` and `NOT` combine *files*, and a file's hits are the lines that any
//! of its terms marks. A search goes through these modules in turn:
//!
//! 1. `query` has `syntax` parse it into an `expr`, whose terms each hold a `pattern`.
//! 2. `matches` finds the files. `definitions` and `filters` give it symbols, and the text index
//!    gives it runs of lines that may hold some text.
//! 3. `scan` reads those runs, and no more of them than the page needs.
//! 4. `results` ranks the lines and cuts out a page.

mod definitions;
mod expr;
mod filters;
mod matches;
mod pattern;
mod query;
mod query_error;
mod results;
mod scan;
mod suggest;
mod syntax;

use std::ops::Range;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use regex_automata::meta::Regex;
use serde::Serialize;
use tdgrok_tablegen::Cancellation;
use utoipa::ToSchema;

pub use self::query::{Query, SearchFields};
pub use self::query_error::QueryError;
pub use self::suggest::Suggestion;
use crate::error::Error;
use crate::model::Symbol;
use crate::paging::{Page, Paging};
use crate::snapshot::Snapshot;

/// After this long a search stops reading, and gives what it has.
const TIME_LIMIT: Duration = Duration::from_secs(8);
/// The most bytes of text, times bytes of compiled regex, for one call of a regex, which cannot be
/// stopped. At worst that takes about the time limit. It leaves any regex 250 KB of text.
const LARGEST_MATCH: u64 = 1 << 40;

/// Searches the text and the symbols of a snapshot.
#[derive(Clone, Copy)]
pub struct Searcher<'s> {
    snapshot: &'s Snapshot,
}

/// The query's fault, or the snapshot's.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Store(#[from] Error),
}

/// Which files of the results are wanted, and how much of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FilePage {
    pub start: usize,
    pub count: usize,
    pub lines_per_file: usize,
    pub sort: Sort,
}

/// The order of files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    /// Definitions first, and generated files last.
    #[default]
    Relevance,
    Path,
}

/// Which lines of the results are wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinePage {
    pub start: usize,
    pub count: usize,
    /// Search this file alone, and give its lines in order.
    pub path: Option<String>,
}

/// A page of matching files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileResults {
    pub total: usize,
    /// The limit that was reached, if any. `total` is then a lower bound.
    pub cut_short: Option<String>,
    pub files: Vec<FileHits>,
    pub symbols: SymbolMatches,
}

/// The best lines of one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileHits {
    pub path: String,
    pub generated: bool,
    /// These are in order of line. A query that only names files marks no lines.
    pub hits: Vec<Hit>,
    /// Whether further lines match.
    pub more: bool,
}

/// A page of matching lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LineResults {
    pub total: usize,
    /// The limit that was reached, if any. `total` is then a lower bound.
    pub cut_short: Option<String>,
    /// The `start` of the next page.
    pub next: Option<usize>,
    pub hits: Vec<Hit>,
    pub symbols: SymbolMatches,
}

/// One matching line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Hit {
    pub path: String,
    pub line: u32,
    /// The column of the first match.
    pub column: u32,
    /// The line, or the part of a long one around its first match.
    pub text: String,
    /// The matches, as sorted and disjoint bytes of `text`.
    pub marks: Vec<Range<usize>>,
    pub cut_start: bool,
    pub cut_end: bool,
    /// The matching symbols that this line defines. One `def` can make many records.
    pub defines: Vec<SymbolMatch>,
}

/// The symbols whose definitions match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SymbolMatches {
    pub total: usize,
    /// The best few.
    pub first: Vec<SymbolMatch>,
}

/// A matching symbol, and why it matches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct SymbolMatch {
    pub symbol: Symbol,
    pub reason: Reason,
    /// For a record, the target that the query named or else its home, if it has one.
    pub target: Option<String>,
}

/// Which of a symbol's properties the query gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Name,
    Mnemonic,
    Opcode,
    Filter,
}

/// One search under way.
struct Search<'a> {
    snapshot: &'a Snapshot,
    deadline: Instant,
    cancellation: Cancellation,
    cut_short: OnceLock<String>,
}

impl Snapshot {
    pub fn search(&self) -> Searcher<'_> {
        Searcher { snapshot: self }
    }
}

impl Searcher<'_> {
    /// Results by file, as OpenGrok gives them.
    pub fn files(self, query: &Query, page: FilePage) -> Result<FileResults, SearchError> {
        Search::new(self.snapshot).files(query, page)
    }

    /// Results by line, as grep gives them, but with definitions first.
    pub fn lines(self, query: &Query, page: LinePage) -> Result<LineResults, SearchError> {
        Search::new(self.snapshot).lines(query, &page)
    }

    /// Any part of the list that [`SymbolMatches`] has the beginning of.
    pub fn symbols(self, query: &Query, paging: Paging) -> Result<Page<SymbolMatch>, SearchError> {
        Search::new(self.snapshot).symbols(query, paging)
    }
}

impl<'a> Search<'a> {
    fn new(snapshot: &'a Snapshot) -> Self {
        let (deadline, cancellation) = (Instant::now() + TIME_LIMIT, Cancellation::current());
        Self { snapshot, deadline, cancellation, cut_short: OnceLock::new() }
    }

    /// Notes that the answer is incomplete. The first reason is kept.
    fn cut(&self, reason: String) {
        self.cut_short.get_or_init(|| reason);
    }

    fn affords(&self, regex: &Regex, text: &str) -> bool {
        let is_cheap = regex.memory_usage() as u64 * text.len() as u64 <= LARGEST_MATCH;
        if !is_cheap {
            self.cut("a line is too long for so large a regex, and was passed over".to_owned());
        }
        is_cheap
    }

    fn is_out_of_time(&self) -> bool {
        if self.cancellation.is_cancelled() {
            self.cut("the search was cancelled".to_owned());
            return true;
        }
        let is_late = Instant::now() > self.deadline;
        if is_late {
            let seconds = TIME_LIMIT.as_secs();
            self.cut(format!(
                "the search stopped after {seconds} s; narrow it with `path:` or a longer word"
            ));
        }
        is_late
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Catalog, FileKind, Graph, SourceText};

    #[test]
    fn a_search_past_its_deadline_reads_no_more_and_says_so() {
        let folder = tempfile::tempdir().unwrap();
        let catalog = Catalog::new(folder.path());
        let writer = catalog.writer("project", || {}).unwrap();
        let graph = Graph::new(vec![SourceText::new("a.td".into(), FileKind::TableGen, b"// hay")]);
        writer.write_search_index(graph.files()).unwrap();
        let summary = writer.write_graph(graph).unwrap();
        writer.publish(String::new(), summary).unwrap();

        let snapshot = catalog.snapshot("project").unwrap();
        let query = Query::parse(&SearchFields::full("/h.y/")).unwrap();
        let page = LinePage { start: 0, count: 10, path: None };
        let in_time = Search::new(&snapshot).lines(&query, &page).unwrap();
        assert_eq!((in_time.total, in_time.cut_short), (1, None));

        let deadline = Instant::now() - Duration::from_secs(1);
        let late = Search { deadline, ..Search::new(&snapshot) }.lines(&query, &page).unwrap();
        assert_eq!(late.total, 0);
        assert!(late.cut_short.unwrap().starts_with("the search stopped after 8 s"));
    }
}
