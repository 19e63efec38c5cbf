//! Finds the line that says most about a record of a scheduling model.
//!
//! A `WriteRes` can be written once in a multiclass and used by hundreds of `defm` lines, and a whole
//! model can be one multiclass. So the line to show is that which has made the fewest records.

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{FileId, Record, Records, Span};

use crate::build::builder::Source;
use crate::model::schedule::Statement;

const COUNTED_CLASSES: [&str; 5] =
    ["SchedReadWrite", "WriteRes", "ReadAdvance", "SchedAlias", "InstRW"];

pub(super) struct Statements<'a> {
    records: &'a Records,
    made_by: FxHashMap<Span, u32>,
    paths: Vec<String>,
    path_numbers: FxHashMap<FileId, u32>,
}

impl<'a> Statements<'a> {
    pub(super) fn new(source: Source<'a>) -> Self {
        let mut made_by = FxHashMap::default();
        let counted = COUNTED_CLASSES.into_iter().flat_map(|class| source.derived_from(class));
        counted.flat_map(Record::origin_spans).for_each(|it| *made_by.entry(it).or_default() += 1);
        let (paths, path_numbers) = Default::default();
        Statements { records: source.records, made_by, paths, path_numbers }
    }

    pub(super) fn of(&mut self, record: Record) -> Statement {
        let span = record.origin_spans().min_by_key(|it| self.made_by.get(it).copied());
        self.at(span.unwrap_or(record.span()), record.name())
    }

    pub(super) fn at(&mut self, span: Span, record: &str) -> Statement {
        let place = self.records.place(span);
        let path = *self.path_numbers.entry(span.file).or_insert_with(|| {
            self.paths.push(place.path.to_owned());
            self.paths.len() as u32 - 1
        });
        Statement { record: record.to_owned(), path, line: place.line, column: place.column }
    }

    pub(super) fn into_paths(self) -> Vec<String> {
        self.paths
    }
}
