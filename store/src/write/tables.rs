//! Turns a [`Graph`] into the rows of migrations/: all of them, or those that have changed.

use std::fs;
use std::io;
use std::ops::Range;

use rayon::prelude::*;

use crate::database;
use crate::error::{IoContext, Result};
use crate::model::{FileId, Severity, Summary};
use crate::packed::{PackedEntry, compress, pack};
use crate::write::derived::{hierarchy, normalize, ordinals, summarize, tally};
use crate::write::draft::Draft;
use crate::write::file_rows::FileRows;
use crate::write::graph::Graph;
use crate::write::loader::Loader;
use crate::write::numbering::Numbering;
use crate::write::pack::{PackedFile, pack_file};
use crate::write::parts::{self, FilePart, Parts, hash_of};
use crate::write::small_tables;
use crate::write::symbol_rows::{self, SymbolRows};
use crate::write::texts::{self, PlacedText, StoredTexts};

/// Updates leave pages part empty. The file is written anew once it has grown by this share...
const MOST_GROWTH: f64 = 0.05;
/// ...and these bytes, by which a small file can differ whatever is done.
const SLACK_BYTES: u64 = 256 << 10;
/// So few parts are quick to change, even if they are most of a small graph.
const FEW_PARTS: usize = 64;

/// What an update must write.
struct Changes<'a> {
    outdated_files: Vec<(FileId, &'a FilePart)>,
    /// There is a list for each of [`symbol_rows::TABLES`].
    symbol_ranges: Vec<Vec<Range<u32>>>,
}

pub(super) fn write(draft: &Draft, stored: &StoredTexts, mut graph: Graph) -> Result<Summary> {
    let numbering = &Numbering::of(&graph);
    normalize(&mut graph, numbering);
    let (graph, old) = (&graph, &previous_parts(draft)?);
    let keys = file_keys(graph);
    let pack_files = |is_wanted: &(dyn Fn(usize) -> bool + Sync)| -> Vec<(FileId, PackedFile)> {
        let wanted = (0..keys.len()).into_par_iter().filter(|&index| is_wanted(index));
        let id = FileId::new;
        wanted
            .map(|at| (id(at), pack_file(id(at), &graph.files[at], &graph.links[at], keys[at])))
            .collect()
    };
    let is_kept = |index: usize| old.files.get(index).is_some_and(|part| part.key == keys[index]);
    let ((entries, hierarchy), (mut packed, rows, mut parts)) = rayon::join(
        || (entries(draft, stored, graph), compress(&pack(&hierarchy(graph, numbering)))),
        || {
            let (packed, ordinals) =
                rayon::join(|| pack_files(&|it| !is_kept(it)), || ordinals(graph));
            let mut files = old.files.clone();
            files.resize(keys.len(), FilePart::default());
            packed.iter().for_each(|(id, file)| files[id.index()] = file.part.clone());
            let tallies = tally(graph, numbering, &files);
            let rows = SymbolRows { graph, numbering, tallies, ordinals };
            let parts = Parts { files, tables: rows.chunks(), whole_size: old.whole_size };
            (packed, rows, parts)
        },
    );
    let entries = &entries?;
    let changes = Changes::between(old, &parts).filter(|_| has_kept_its_size(draft, old));
    if changes.is_some() {
        draft.copy_graph()?;
    } else {
        draft.forgo_graph_copy()?;
        packed.extend(pack_files(&is_kept));
        packed.sort_by_key(|&(id, _)| id);
    }
    let load = || {
        let (whole, path) = (Changes::everything(), draft.graph());
        let mut loader =
            if changes.is_some() { Loader::open(&path) } else { Loader::create(&path) }?;
        let Changes { outdated_files, symbol_ranges } = changes.as_ref().unwrap_or(&whole);
        for (table, ranges) in symbol_rows::TABLES.into_iter().zip(symbol_ranges) {
            loader.delete_ranges(table, ranges.iter().map(|it| it.start.into()..it.end.into()))?;
        }
        rows.write(&mut loader, symbol_ranges)?;
        FileRows { graph, entries, packed: &packed, outdated: outdated_files }
            .write(&mut loader)?;
        small_tables::write(&mut loader, graph, numbering, entries, &hierarchy)?;
        loader.finish()
    };
    load().map_err(io::Error::other).doing("write", &draft.graph())?;
    if changes.is_none() {
        parts.whole_size = fs::metadata(draft.graph()).doing("read", &draft.graph())?.len();
    }
    draft.write_once(parts::FILE_NAME, || pack(&parts))?;
    Ok(summarize(graph, entries.iter().map(|it| u64::from(it.runs.lines)).sum()))
}

impl<'a> Changes<'a> {
    /// There are none if so much has changed that it is quicker to write all.
    fn between(old: &'a Parts, new: &Parts) -> Option<Changes<'a>> {
        let is_outdated = |&(id, part): &(FileId, &FilePart)| {
            new.files.get(id.index()).is_none_or(|it| it.key != part.key)
        };
        let outdated_files: Vec<_> =
            (0..).map(FileId).zip(&old.files).filter(is_outdated).collect();
        let (symbol_ranges, counts): (Vec<_>, Vec<usize>) =
            new.tables.iter().zip(&old.tables).map(|(new, old)| new.changed_since(old)).unzip();
        let is_little = |changed: usize, all: usize| changed <= FEW_PARTS + all / 3;
        let is_quicker = !old.tables.is_empty()
            && is_little(outdated_files.len(), new.files.len())
            && is_little(counts.iter().sum(), new.tables.iter().map(parts::Chunks::len).sum());
        is_quicker.then_some(Changes { outdated_files, symbol_ranges })
    }

    fn everything() -> Changes<'a> {
        let all = Vec::from_iter(std::iter::once(0..u32::MAX));
        Changes { outdated_files: Vec::new(), symbol_ranges: vec![all; symbol_rows::TABLES.len()] }
    }
}

fn previous_parts(draft: &Draft) -> Result<Parts> {
    let Some(previous) = &draft.previous else { return Ok(Parts::default()) };
    let path = previous.folder.path.join(parts::FILE_NAME);
    previous.database.unpack(&fs::read(&path).doing("read", &path)?)
}

fn has_kept_its_size(draft: &Draft, old: &Parts) -> bool {
    let most = old.whole_size + (old.whole_size as f64 * MOST_GROWTH) as u64 + SLACK_BYTES;
    let files = draft.previous.iter().flat_map(|it| &it.folder.manifest.files);
    files.filter(|it| it.path == database::FILE_NAME).all(|it| it.size <= most)
}

fn error_counts(graph: &Graph) -> Vec<u32> {
    let mut errors = vec![0; graph.files.len()];
    for diagnostic in &graph.diagnostics {
        errors[diagnostic.file.index()] += u32::from(diagnostic.severity == Severity::Error);
    }
    errors
}

/// For each file, a hash of all that its rows are made from.
fn file_keys(graph: &Graph) -> Vec<u64> {
    let files = (&*graph.files, &graph.links, error_counts(graph)).into_par_iter();
    files
        .map(|(file, links, errors)| hash_of(&(&file.path, file.kind, file.hash, links, errors)))
        .collect()
}

/// Writes the texts, and says of each file where its own is.
fn entries<'g>(
    draft: &Draft,
    stored: &StoredTexts,
    graph: &'g Graph,
) -> Result<Vec<PackedEntry<'g>>> {
    let placed = texts::write(draft, stored, &graph.files)?;
    let entries = graph.files.iter().zip(error_counts(graph)).map(|(file, errors)| {
        let PlacedText { offset, runs } = placed[&file.hash].clone();
        let (path, file_type, hash) = (&*file.path, file.file_type(), file.hash);
        let (size, has_original) = (file.size() as u64, file.original.is_some());
        PackedEntry { path, file_type, size, errors, hash, has_original, offset, runs }
    });
    Ok(entries.collect())
}
