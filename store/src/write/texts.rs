//! Writes the text packs that have changed, and takes texts that are stored already as they are.

use std::borrow::Cow;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tantivy::directory::OwnedBytes;
use xxhash_rust::xxh3::xxh3_64;

use crate::disk::map_file;
use crate::error::{IoContext, Result};
use crate::model::{FileId, FileKind};
use crate::packed::RunLayout;
use crate::snapshot::{File, Snapshot};
use crate::source_text::SourceText;
use crate::text_packs::{self, HEADER_BYTES, PACKS, pack_of};
use crate::write::draft::Draft;

/// The texts of the last snapshot.
#[derive(Default)]
pub(super) struct StoredTexts {
    by_hash: FxHashMap<u64, FileId>,
    packs: Vec<OwnedBytes>,
}

/// Where a text is in its pack.
#[derive(Clone)]
pub(super) struct PlacedText {
    pub(super) offset: u64,
    pub(super) runs: RunLayout,
}

impl StoredTexts {
    pub(super) fn of(snapshot: &Snapshot) -> Result<StoredTexts> {
        let files = snapshot.sources().files();
        let used: FxHashSet<usize> = files.iter().map(|file| pack_of(file.hash)).collect();
        let map = |pack| {
            let path = snapshot.folder.path.join(text_packs::path(pack));
            let bytes =
                if used.contains(&pack) { map_file(&path) } else { Ok(OwnedBytes::empty()) };
            bytes.doing("read", &path)
        };
        Ok(StoredTexts {
            by_hash: files.iter().map(|file| (file.hash, file.id)).collect(),
            packs: (0..PACKS).map(map).collect::<Result<_>>()?,
        })
    }

    pub(super) fn find(
        &self,
        snapshot: &Snapshot,
        path: &str,
        kind: FileKind,
        bytes: &[u8],
    ) -> Option<SourceText> {
        let file = self.file(snapshot, xxh3_64(bytes)).filter(|file| !file.has_original)?;
        let (frames, runs) = (self.frames(file), file.runs.clone());
        Some(SourceText::stored(path.to_owned(), kind, file.hash, bytes.len(), frames, runs))
    }

    fn file<'s>(&self, snapshot: &'s Snapshot, hash: u64) -> Option<&'s File> {
        Some(snapshot.sources().file_by_id(*self.by_hash.get(&hash)?))
    }

    fn frames(&self, file: &File) -> OwnedBytes {
        let start = file.offset as usize;
        self.packs[pack_of(file.hash)].slice(start..start + file.runs.stored_length())
    }
}

/// Gives the place of each text, by its hash.
pub(super) fn write(
    draft: &Draft,
    stored: &StoredTexts,
    files: &[SourceText],
) -> Result<FxHashMap<u64, PlacedText>> {
    draft.create_folder(text_packs::FOLDER)?;
    let mut packs: Vec<Vec<&SourceText>> = vec![Vec::new(); PACKS];
    files.iter().for_each(|file| packs[pack_of(file.hash)].push(file));
    let packs = packs.into_par_iter().enumerate().filter(|(_, files)| !files.is_empty());
    let placed = packs.map(|(pack, files)| write_pack(draft, stored, pack, files));
    Ok(placed.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn write_pack(
    draft: &Draft,
    stored: &StoredTexts,
    pack: usize,
    mut files: Vec<&SourceText>,
) -> Result<Vec<(u64, PlacedText)>> {
    files.sort_by_key(|file| file.hash);
    files.dedup_by_key(|file| file.hash);
    let known = |file: &SourceText| stored.file(draft.previous.as_ref()?, file.hash);
    let texts: Vec<(OwnedBytes, Cow<RunLayout>)> = (files.par_iter())
        .map(|file| match known(file) {
            Some(known) => (stored.frames(known), Cow::Borrowed(&known.runs)),
            None => file.frames(),
        })
        .collect();
    let (mut placed, mut length) = (Vec::with_capacity(files.len()), 0);
    for (file, (frames, runs)) in files.iter().zip(&texts) {
        let (offset, runs) = ((length + HEADER_BYTES) as u64, RunLayout::clone(runs));
        placed.push((file.hash, PlacedText { offset, runs }));
        length += HEADER_BYTES + frames.len();
    }
    let is_same =
        files.iter().all(|file| known(file).is_some()) && stored.packs[pack].len() == length;
    match draft.previous.as_ref().filter(|_| is_same) {
        Some(previous) => draft.keep(previous, &text_packs::path(pack))?,
        None => draft.write_once(&text_packs::path(pack), || {
            let mut bytes = Vec::with_capacity(length);
            for (file, (frames, _)) in files.iter().zip(&texts) {
                bytes.extend(text_packs::header(file.hash, frames.len()));
                bytes.extend_from_slice(frames);
            }
            bytes
        })?,
    }
    Ok(placed)
}
