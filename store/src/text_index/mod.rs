//! The Tantivy index: one document for each run of lines, with its words and its trigrams.
//!
//! It holds no text, positions or scores. It says which runs are worth reading, and nothing else.

mod tokens;
mod trigrams;

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use tantivy::columnar::Column;
use tantivy::indexer::IndexWriterOptions;
use tantivy::query::{AllQuery, BooleanQuery, EnableScoring, Query, TermQuery};
use tantivy::schema::document::{ReferenceValue, ReferenceValueLeaf};
use tantivy::schema::{self, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Document, Index, SegmentReader, Term};

use self::tokens::{Trigrams, Words};
pub(crate) use self::tokens::{is_indexed_word, is_word_character};
pub(crate) use self::trigrams::Need;
use crate::disk::{link_or_copy, recreate};
use crate::error::{IoContext, Result};
use crate::model::{FileId, RunId};
use crate::paths::is_below;
use crate::source_text::SourceText;

const FOLDER: &str = "search";
/// Tantivy writes these through temporary files, which no other user may read.
const WRITTEN_FOR_OWNER_ALONE: [&str; 2] = ["meta.json", ".managed.json"];
const RUN: &str = "run";
const WORDS: &str = "words";
const TRIGRAMS: &str = "trigrams";
/// The threads share this. A whole checkout fills it many times, so it adds to the indexer's peak.
const MEMORY: usize = 384 << 20;
const MAX_THREADS: usize = 4;

pub(crate) struct SearchIndex {
    schema: Schema,
    fields: Fields,
    /// Each segment comes with the column that gives the run of each document.
    segments: Vec<(SegmentReader, Column<u64>)>,
}

/// A snapshot with the same files, of which only `changed` differ.
pub(crate) struct Previous<'a> {
    pub(crate) snapshot: &'a Path,
    pub(crate) changed: Vec<FileId>,
}

#[derive(Clone, Copy)]
struct Fields {
    file: Field,
    run: Field,
    words: Field,
    trigrams: Field,
}

/// Shares its file's text: Tantivy queues thousands of documents, and copies would add up.
struct RunDocument {
    fields: Fields,
    id: RunId,
    text: Arc<str>,
    range: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
enum RunValue<'a> {
    Number(u64),
    Text(&'a str),
}

pub(crate) fn write_index(
    snapshot: &Path,
    files: &[SourceText],
    previous: Option<Previous>,
) -> Result<()> {
    let dir = &snapshot.join(FOLDER);
    fs::create_dir_all(dir).doing("create", dir)?;
    let (schema, fields) = schema();
    let (index, changed) = match previous {
        Some(previous) => (link_segments(&previous.snapshot.join(FOLDER), dir)?, previous.changed),
        None => (Index::create_in_dir(dir, schema)?, (0..files.len()).map(FileId::new).collect()),
    };
    index.tokenizers().register(WORDS, Words::default());
    index.tokenizers().register(TRIGRAMS, Trigrams::default());
    let threads = rayon::current_num_threads().min(MAX_THREADS);
    let options = IndexWriterOptions::builder()
        .num_worker_threads(threads)
        .memory_budget_per_thread(MEMORY / threads)
        .num_merge_threads(1);
    let mut writer = index.writer_with_options(options.build())?;
    let is_update = !index.searchable_segment_ids()?.is_empty();
    for id in changed {
        if is_update {
            writer.delete_term(Term::from_field_u64(fields.file, id.0.into()));
        }
        let file = &files[id.index()];
        let text = Arc::clone(&file.expanded().text);
        for (number, run) in file.runs().into_iter().enumerate() {
            let (id, text) = (RunId::new(id, number), Arc::clone(&text));
            writer.add_document(RunDocument { fields, id, text, range: run.range })?;
        }
    }
    writer.commit()?;
    writer.wait_merging_threads()?;
    WRITTEN_FOR_OWNER_ALONE.iter().try_for_each(|name| recreate(&dir.join(name)))
}

/// Whether a file of a snapshot is one of the index's.
pub(crate) fn has_file(path: &str) -> bool {
    is_below(path, FOLDER)
}

/// Tantivy never changes a file in place, so two indexes can share theirs.
fn link_segments(from: &Path, to: &Path) -> Result<Index> {
    for entry in fs::read_dir(from).doing("read", from)? {
        let old = entry.doing("read", from)?.path();
        if let Some(name) =
            old.file_name().filter(|_| old.extension().is_none_or(|end| end != "lock"))
        {
            link_or_copy(&old, &to.join(name))?;
        }
    }
    Ok(Index::open_in_dir(to)?)
}

fn schema() -> (Schema, Fields) {
    let terms_only = |tokenizer| {
        let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer).set_fieldnorms(false);
        TextOptions::default()
            .set_indexing_options(indexing.set_index_option(IndexRecordOption::Basic))
    };
    let mut builder = Schema::builder();
    let fields = Fields {
        file: builder.add_u64_field("file", schema::INDEXED),
        run: builder.add_u64_field(RUN, schema::FAST),
        words: builder.add_text_field(WORDS, terms_only(WORDS)),
        trigrams: builder.add_text_field(TRIGRAMS, terms_only(TRIGRAMS)),
    };
    (builder.build(), fields)
}

impl SearchIndex {
    /// Opens the segments itself: Tantivy's reader writes a lock file, and a snapshot may be
    /// mounted read-only.
    pub(crate) fn open(snapshot: &Path) -> Result<Self> {
        let mut segments = Vec::new();
        for segment in Index::open_in_dir(snapshot.join(FOLDER))?.searchable_segments()? {
            let reader = SegmentReader::open(&segment)?;
            let runs = reader.fast_fields().u64(RUN)?;
            segments.push((reader, runs));
        }
        let (schema, fields) = schema();
        Ok(Self { schema, fields, segments })
    }

    /// The runs that have what is needed, in order.
    pub(crate) fn runs_with(&self, need: &Need) -> Result<Vec<RunId>> {
        let weight = self.query(need).weight(EnableScoring::disabled_from_schema(&self.schema))?;
        let mut found = Vec::new();
        for (segment, runs) in &self.segments {
            weight.for_each_no_score(segment, &mut |documents| {
                let alive = documents.iter().filter(|&&document| !segment.is_deleted(document));
                found.extend(alive.filter_map(|&document| runs.first(document)).map(RunId));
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

impl Document for RunDocument {
    type Value<'a> = RunValue<'a>;
    type FieldsValuesIter<'a> = std::array::IntoIter<(Field, RunValue<'a>), 4>;

    fn iter_fields_and_values(&self) -> Self::FieldsValuesIter<'_> {
        let text = RunValue::Text(&self.text[self.range.clone()]);
        [
            (self.fields.file, RunValue::Number(self.id.file().0.into())),
            (self.fields.run, RunValue::Number(self.id.0)),
            (self.fields.words, text),
            (self.fields.trigrams, text),
        ]
        .into_iter()
    }
}

impl<'a> schema::Value<'a> for RunValue<'a> {
    type ArrayIter = std::iter::Empty<Self>;
    type ObjectIter = std::iter::Empty<(&'a str, Self)>;

    fn as_value(&self) -> ReferenceValue<'a, Self> {
        ReferenceValue::Leaf(match *self {
            Self::Number(number) => ReferenceValueLeaf::U64(number),
            Self::Text(text) => ReferenceValueLeaf::Str(text),
        })
    }
}
