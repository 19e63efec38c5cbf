//! The fields of the index, and its segments as they are read.

use std::path::Path;

use tantivy::schema::{self, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Index, SegmentMeta, SegmentReader};

use crate::error::Result;

pub(crate) const FOLDER: &str = "search";
const TEXT: &str = "text";

#[derive(Clone, Copy)]
pub(super) struct Fields {
    /// The hash of the text that a run is of. The runs of a text follow each other in order.
    pub(super) text: Field,
    pub(super) words: Field,
    pub(super) trigrams: Field,
}

pub(super) struct Segment {
    pub(super) meta: SegmentMeta,
    pub(super) reader: SegmentReader,
    /// The hash of each document's text.
    pub(super) texts: Vec<u64>,
}

pub(super) fn schema() -> (Schema, Fields) {
    let indexing = TextFieldIndexing::default().set_fieldnorms(false);
    let terms_only = TextOptions::default()
        .set_indexing_options(indexing.set_index_option(IndexRecordOption::Basic));
    let mut builder = Schema::builder();
    let fields = Fields {
        text: builder.add_u64_field(TEXT, schema::FAST),
        words: builder.add_text_field("words", terms_only.clone()),
        trigrams: builder.add_text_field("trigrams", terms_only),
    };
    (builder.build(), fields)
}

/// Opens the segments itself: Tantivy's reader writes a lock file, and a snapshot may be mounted
/// read-only.
pub(super) fn open_segments(snapshot: &Path) -> Result<Vec<Segment>> {
    let segments = Index::open_in_dir(snapshot.join(FOLDER))?.searchable_segments()?;
    let open = |segment: &tantivy::Segment| {
        let reader = SegmentReader::open(segment)?;
        let texts = reader.fast_fields().u64(TEXT)?.values.iter().collect();
        Ok(Segment { meta: segment.meta().clone(), reader, texts })
    };
    segments.iter().map(open).collect()
}
