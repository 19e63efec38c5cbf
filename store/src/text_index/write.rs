//! Writes segments for the texts that the last snapshot's segments lack.
//!
//! A document names its text by hash, so nothing is ever deleted from a segment: a text that no file
//! has any more is passed over when it is found. A segment is replaced once too much of it is so.

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tantivy::directory::{Directory, RamDirectory, TerminatingWrite};
use tantivy::fastfield::FastFieldsWriter;
use tantivy::fieldnorm::FieldNormsSerializer;
use tantivy::index::{SegmentComponent, SegmentId};
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::Field;
use tantivy::tokenizer::TokenizerManager;
use tantivy::{Index, IndexMeta, IndexSettings, SegmentMeta, doc};
use xxhash_rust::xxh3::xxh3_128;

use super::inverter::{Document, Inverter};
use super::schema::{FOLDER, Segment, open_segments, schema};
use crate::error::{IoContext, Result};
use crate::source_text::SourceText;

/// A segment is begun once the last has this much text, which bounds the memory that each takes.
const SEGMENT_BYTES: usize = 128 << 20;
/// A segment is replaced when more than this share of its runs are of texts that are gone.
const MOST_UNUSED: f64 = 0.1;

/// The texts that no segment has yet, by hash.
type Lacking<'a> = FxHashMap<u64, &'a SourceText>;

/// Gives the paths of the files of `previous` that the new index needs too.
pub(crate) fn write_index(
    snapshot: &Path,
    files: &[SourceText],
    previous: Option<&Path>,
) -> Result<Vec<String>> {
    let old = previous.map(open_segments).transpose()?.unwrap_or_default();
    let mut lacking: Lacking =
        files.iter().filter(|it| it.size() > 0).map(|it| (it.hash, it)).collect();
    let kept = keep_segments(old, &mut lacking);
    let mut groups: Vec<(usize, Vec<&SourceText>)> = Vec::new();
    for file in files.iter().filter(|file| lacking.remove(&file.hash).is_some()) {
        match groups.last_mut() {
            Some((bytes, group)) if *bytes + file.size() <= SEGMENT_BYTES => {
                *bytes += file.size();
                group.push(file);
            }
            _ => groups.push((file.size(), vec![file])),
        }
    }
    let folder = &snapshot.join(FOLDER);
    let new = groups.par_iter().map(|(_, files)| write_segment(folder, files));
    let new: Vec<Option<SegmentMeta>> = new.collect::<Result<_>>()?;
    let paths = kept.iter().flat_map(|meta| COMPONENTS.map(|it| meta.relative_path(it)));
    let paths = paths.map(|name| format!("{FOLDER}/{}", name.display())).collect();
    let segments = kept.into_iter().chain(new.into_iter().flatten()).collect();
    let meta = IndexMeta { segments, ..IndexMeta::with_schema(schema().0) };
    let path = folder.join("meta.json");
    fs::write(&path, serde_json::to_vec(&meta).expect("it is plain data")).doing("write", &path)?;
    Ok(paths)
}

const COMPONENTS: [SegmentComponent; 6] = {
    use SegmentComponent::*;
    [Terms, Postings, Positions, FastFields, FieldNorms, Store]
};

/// Takes the texts of the segments that it keeps out of `lacking`.
fn keep_segments(mut old: Vec<Segment>, lacking: &mut Lacking) -> Vec<SegmentMeta> {
    old.sort_by_key(|segment| Reverse(segment.texts.len()));
    let mut kept: Vec<(SegmentMeta, Vec<&SourceText>)> = Vec::new();
    for Segment { meta, texts, .. } in old {
        let unused = texts.iter().filter(|hash| !lacking.contains_key(hash)).count();
        if unused as f64 <= MOST_UNUSED * texts.len() as f64 {
            kept.push((meta, texts.iter().filter_map(|hash| lacking.remove(hash)).collect()));
        }
    }
    // A new segment takes in each that is not much larger, so there are only ever a few small ones.
    let mut new_bytes: usize = lacking.values().map(|file| file.size()).sum();
    let bytes = |files: &[&SourceText]| files.iter().map(|file| file.size()).sum::<usize>();
    while let Some((_, files)) = kept.pop_if(|(_, files)| {
        bytes(files) <= 2 * new_bytes && bytes(files) + new_bytes <= SEGMENT_BYTES / 4
    }) {
        new_bytes += bytes(&files);
        lacking.extend(files.into_iter().map(|file| (file.hash, file)));
    }
    kept.into_iter().map(|(meta, _)| meta).collect()
}

/// There is no segment if the files have no runs.
fn write_segment(folder: &Path, files: &[&SourceText]) -> Result<Option<SegmentMeta>> {
    let (schema, fields) = schema();
    let (mut inverter, mut hashes) = (Inverter::new(), Vec::new());
    let mut texts =
        FastFieldsWriter::from_schema_and_tokenizer_manager(&schema, TokenizerManager::new())?;
    for file in files.iter().map(|file| file.expanded()) {
        for run in file.runs() {
            inverter.add(&file.text[run.range]);
            texts.add_document(&doc!(fields.text => file.hash))?;
            hashes.push(file.hash.to_le_bytes());
        }
    }
    if hashes.is_empty() {
        return Ok(None);
    }
    // On a disk, Tantivy would sync its list of files once for each file that it makes.
    let memory = RamDirectory::create();
    let index = Index::create(memory.clone(), schema, IndexSettings::default())?;
    let id = SegmentId::from_uuid_string(&format!("{:032x}", xxh3_128(hashes.as_flattened())));
    let meta = index.new_segment_meta(id.expect("it has 32 digits"), hashes.len() as u32);
    let segment = index.segment(meta.clone());
    let mut serialize = || -> tantivy::Result<()> {
        let mut serializer = InvertedIndexSerializer::open(&segment)?;
        write_terms(
            &mut serializer,
            fields.words,
            inverter.words().map(|(word, all)| (word, all.iter().copied())),
        )?;
        write_terms(&mut serializer, fields.trigrams, inverter.trigrams())?;
        serializer.close()?;
        let mut column = segment.open_write(SegmentComponent::FastFields)?;
        texts.serialize(&mut column, None)?;
        column.terminate()?;
        FieldNormsSerializer::from_write(segment.open_write(SegmentComponent::FieldNorms)?)?
            .close()?;
        Ok(segment.open_write(SegmentComponent::Store)?.terminate()?)
    };
    serialize()?;
    for name in COMPONENTS.map(|component| meta.relative_path(component)) {
        let (bytes, path) = (memory.open_read(&name).map_err(io::Error::other), folder.join(name));
        bytes.and_then(|it| fs::write(&path, it.read_bytes()?)).doing("write", &path)?;
    }
    Ok(Some(meta))
}

fn write_terms(
    serializer: &mut InvertedIndexSerializer,
    field: Field,
    terms: impl Iterator<Item = (impl AsRef<[u8]>, impl Iterator<Item = Document>)>,
) -> io::Result<()> {
    let mut serializer = serializer.new_field(field, 0, None)?;
    for (term, documents) in terms {
        serializer.new_term_without_freq(term.as_ref())?;
        documents.for_each(|document| serializer.write_doc(document, 0, &[]));
        serializer.close_term()?;
    }
    serializer.close()
}
