//! The Tantivy index: one document for each run of lines, with its words and its trigrams.
//!
//! It holds no text, positions or scores. It says which runs are worth reading, and nothing else.

mod inverter;
mod schema;
mod tokens;
mod trigrams;
mod write;

use std::path::Path;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tantivy::query::{AllQuery, BooleanQuery, EnableScoring, Query, TermQuery};
use tantivy::schema::{IndexRecordOption, Schema};
use tantivy::{SegmentReader, Term};

pub(crate) use self::schema::FOLDER;
use self::schema::{Fields, Segment, open_segments, schema};
pub(crate) use self::tokens::{is_indexed_word, is_word_character, words};
pub(crate) use self::trigrams::Need;
pub(crate) use self::write::write_index;
use crate::error::Result;
use crate::model::{FileId, RunId};
use crate::paths::is_below;

pub(crate) struct SearchIndex {
    schema: Schema,
    fields: Fields,
    /// Each segment comes with the runs of each document: one for each file that has its text.
    segments: Vec<(SegmentReader, Vec<SmallVec<[RunId; 2]>>)>,
}

/// Whether a file of a snapshot is one of the index's.
pub(crate) fn has_file(path: &str) -> bool {
    is_below(path, FOLDER)
}

impl SearchIndex {
    /// `hashes` are those of the snapshot's files, in order of id.
    pub(crate) fn open(snapshot: &Path, hashes: impl Iterator<Item = u64>) -> Result<Self> {
        let mut files = FxHashMap::<u64, SmallVec<[FileId; 4]>>::default();
        hashes.zip(0..).for_each(|(hash, id)| files.entry(hash).or_default().push(FileId(id)));
        let with_runs = |Segment { reader, texts, .. }| {
            let mut runs = Vec::with_capacity(texts.len());
            for text in texts.chunk_by(u64::eq) {
                // A text may be in an older segment too, and only the first has it.
                let files = files.remove(&text[0]).unwrap_or_default();
                let of_run = |number| files.iter().map(|&it| RunId::new(it, number)).collect();
                runs.extend((0..text.len()).map(of_run));
            }
            (reader, runs)
        };
        let (schema, fields) = schema();
        Ok(Self {
            schema,
            fields,
            segments: open_segments(snapshot)?.into_iter().map(with_runs).collect(),
        })
    }

    /// The runs that have what is needed, in order.
    pub(crate) fn runs_with(&self, need: &Need) -> Result<Vec<RunId>> {
        let weight = self.query(need).weight(EnableScoring::disabled_from_schema(&self.schema))?;
        let mut found = Vec::new();
        for (segment, runs) in &self.segments {
            weight.for_each_no_score(segment, &mut |documents| {
                found.extend(documents.iter().flat_map(|&document| &runs[document as usize]));
            })?;
        }
        found.sort_unstable();
        Ok(found)
    }

    fn query(&self, need: &Need) -> Box<dyn Query> {
        let term = |field, text| {
            TermQuery::new(Term::from_field_text(field, text), IndexRecordOption::Basic)
        };
        let each = |needs: &std::collections::BTreeSet<Need>| {
            needs.iter().map(|need| self.query(need)).collect()
        };
        match need {
            Need::Word(word) => Box::new(term(self.fields.words, word)),
            Need::Trigram(trigram) => Box::new(term(self.fields.trigrams, trigram)),
            Need::All(needs) if needs.is_empty() => Box::new(AllQuery),
            Need::All(needs) => Box::new(BooleanQuery::intersection(each(needs))),
            Need::Any(needs) => Box::new(BooleanQuery::union(each(needs))),
        }
    }
}
