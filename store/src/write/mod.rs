//! Builds a snapshot beside the published one, and publishes it whole or not at all.

mod derived;
mod draft;
mod file_rows;
mod graph;
mod history;
mod loader;
mod numbering;
mod pack;
mod packed_mentions;
mod parts;
mod small_tables;
mod symbol_rows;
mod tables;
mod texts;

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use self::draft::Draft;
pub use self::graph::{Graph, NewDiagnostic, NewInstruction, NewRoot, NewSymbol};
pub use self::history::{HistoryDraft, NewCommit, NewEdit};
pub use self::packed_mentions::{Mention, NewPass, PackedMentions};
use self::texts::StoredTexts;
use crate::blob::{self, BlobId};
use crate::cache::Cache;
use crate::disk::{link_or_copy, unless_missing};
use crate::error::{Error, IoContext, Result};
use crate::format::DERIVED_VERSION;
use crate::history::stored::{self, HistoryRange};
use crate::inputs::RECIPE;
use crate::manifest::{self, Manifest, Stamp};
use crate::model::{FileKind, Summary};
use crate::packed::compress;
use crate::project::ProjectFolder;
use crate::snapshot::Snapshot;
use crate::snapshot_folder::SnapshotFolder;
use crate::source_text::SourceText;
use crate::text_index::{self};

/// The sole right to write a project. Dropping it discards whatever was not published.
pub struct Writer {
    project: ProjectFolder,
    draft: Draft,
    stored_texts: StoredTexts,
    indexer_version: Option<String>,
    /// The published snapshot, of whichever version, if it has a sound history.
    earlier_history: Option<(SnapshotFolder, HistoryRange)>,
    cache: Arc<Cache>,
    _lock: File,
}

impl Writer {
    pub(crate) fn begin(project: ProjectFolder, lock: File, cache: Arc<Cache>) -> Result<Writer> {
        let previous = match sound_snapshot(&project, &cache) {
            Err(Error::Damaged { .. } | Error::Unreadable { .. }) => None,
            previous => previous?,
        };
        let stored_texts = previous.as_ref().map(StoredTexts::of).transpose()?.unwrap_or_default();
        let draft = Draft::new(project.draft(), previous);
        project.discard_draft()?;
        let earlier_history = sound_history(&project);
        let writer = Writer {
            project,
            draft,
            stored_texts,
            indexer_version: None,
            earlier_history,
            cache,
            _lock: lock,
        };
        // This comes before any writing, since the last run may have ended on a full disk.
        writer.sweep();
        writer.draft.create_folder(blob::FOLDER)?;
        Ok(writer)
    }

    /// The published snapshot, if there is one, this build can read it, and its checksums hold.
    pub fn previous(&self) -> Option<&Snapshot> {
        self.draft.previous.as_ref()
    }

    /// A folder that outlives this snapshot, and goes with the project. It may not exist yet.
    pub fn scratch(&self) -> PathBuf {
        self.project.scratch()
    }

    pub fn put_blob(&self, bytes: &[u8]) -> Result<BlobId> {
        let id = BlobId::of(bytes);
        self.draft.write_once(&id.path_within(), || compress(bytes)).map(|()| id)
    }

    /// This one is not compressed, so that a reader can map it and use only a part.
    pub fn put_isa(&self, isa: &tdgrok_isa::Isa) -> Result<BlobId> {
        let bytes = isa.to_bytes();
        let id = BlobId::of(&bytes);
        self.draft.write_once(&id.path_within(), || bytes).map(|()| id)
    }

    /// Carries a blob over from `previous`.
    pub fn keep_blob(&self, previous: &Snapshot, id: &BlobId) -> Result<()> {
        self.draft.keep(previous, &id.path_within())
    }

    /// Reads back a blob that was put or kept.
    pub fn blob(&self, id: &BlobId) -> Result<Vec<u8>> {
        id.read(&self.draft.folder).doing("read", &id.path(&self.draft.folder))
    }

    /// A file whose bytes the last snapshot has too. It comes [compressed](SourceText::compressed),
    /// at no cost in time or memory.
    pub fn kept_text(&self, path: &str, kind: FileKind, bytes: &[u8]) -> Option<SourceText> {
        self.stored_texts.find(self.previous()?, path, kind, bytes)
    }

    /// Does the part of [`Writer::write_graph`] that needs no graph, and so may run beside other work.
    pub fn prepare_graph(&self) -> Result<()> {
        self.draft.copy_graph()?;
        // Sealing syncs it again and reports any error, but then has little left to wait for.
        _ = File::open(self.draft.graph()).and_then(|file| file.sync_data());
        Ok(())
    }

    /// Writes the full-text index of [`Graph::files`]. It may run beside [`Writer::write_graph`].
    pub fn write_search_index(&self, files: &[SourceText]) -> Result<()> {
        self.draft.create_folder(text_index::FOLDER)?;
        let previous = self.previous().map(|snapshot| &*snapshot.folder.path);
        let kept = match text_index::write_index(&self.draft.folder, files, previous) {
            Err(Error::Search(error)) => {
                Err(io::Error::other(error)).doing("write", &self.draft.folder)
            }
            written => written,
        }?;
        let keep = |previous| kept.iter().try_for_each(|path| self.draft.keep(previous, path));
        self.previous().map_or(Ok(()), keep)
    }

    /// Writes only what differs from the last snapshot, unless that is most of it.
    /// The summary lacks what the graph does not know: the dialect and the unresolved names.
    pub fn write_graph(&self, graph: Graph) -> Result<Summary> {
        tables::write(&self.draft, &self.stored_texts, graph)
    }

    /// Keeps for good how the roots were read, so that a [`crate::Rebuilder`] of another version
    /// can make the snapshot again from its files.
    pub fn write_recipe(&mut self, indexer_version: &str, recipe: &str) -> Result<()> {
        self.indexer_version = Some(indexer_version.to_owned());
        let path = self.draft.folder.join(RECIPE);
        fs::write(&path, recipe).doing("write", &path)
    }

    /// Which commits the published snapshot has, whichever version wrote it.
    pub fn earlier_range(&self) -> Option<&HistoryRange> {
        self.earlier_history.as_ref().map(|it| &it.1)
    }

    /// Starts a history with those commits of `range` that the published snapshot has.
    pub fn history(&self, range: &HistoryRange) -> Result<HistoryDraft> {
        self.draft.create_folder(stored::FOLDER)?;
        let earlier = self.earlier_history.as_ref().map(|(folder, range)| (folder, range));
        HistoryDraft::begin(self.draft.folder.clone(), earlier, range)
    }

    /// Joins the fingerprint of the files with that of any history that has been written.
    pub fn fingerprint(&self, of_files: String) -> Result<String> {
        let path = self.draft.folder.join(stored::RANGE);
        let range = unless_missing(fs::read(&path)).doing("read", &path)?;
        Ok(of_files + &range.map(|it| manifest::checksum(&it)).unwrap_or_default())
    }

    /// Takes over the history of a snapshot that is being rebuilt.
    pub(crate) fn keep_history(&self, outdated: &SnapshotFolder) -> Result<()> {
        outdated.check_contents(stored::has_file)?;
        for entry in outdated.manifest.files.iter().filter(|it| stored::has_file(&it.path)) {
            self.draft.create_folder(stored::FOLDER)?;
            link_or_copy(&outdated.path.join(&entry.path), &self.draft.folder.join(&entry.path))?;
        }
        Ok(())
    }

    /// Makes the draft the project's snapshot. `fingerprint` stands for all of its inputs.
    pub fn publish(self, fingerprint: String, summary: Summary) -> Result<()> {
        self.publish_from(None, fingerprint, &summary).map(drop)
    }

    /// A snapshot that is rebuilt from `original` takes over its origin and its time.
    pub(crate) fn publish_from(
        mut self,
        original: Option<&SnapshotFolder>,
        fingerprint: String,
        summary: &Summary,
    ) -> Result<Snapshot> {
        let stamp = Stamp {
            fingerprint,
            store_version: DERIVED_VERSION.clone(),
            indexer_version: self.indexer_version.take(),
            rebuilt_from: original.map(|it| it.manifest.origin().to_owned()),
        };
        let manifest =
            Manifest::seal(&self.draft.folder, &self.draft.kept_entries(), stamp, summary)?;
        let manifest = serde_json::to_vec_pretty(&manifest).expect("it is plain data");
        let name = self.project.adopt_draft(&manifest, original.map(|it| it.indexed_at))?;
        let folder = SnapshotFolder::open(&self.project, &name)?;
        let snapshot = Snapshot::open(folder, Arc::clone(&self.cache))?;
        self.project.publish_next()?;
        (self.draft.previous, self.stored_texts, self.earlier_history) = Default::default();
        Ok(snapshot)
    }

    /// Failing to tidy up costs only space, and the next run tries again.
    fn sweep(&self) {
        if let Err(error) = self.project.discard_draft().and_then(|()| self.project.sweep()) {
            tracing::debug!(%error, "old snapshots stay");
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.sweep();
    }
}

/// A damaged one counts as none, since its repository can give it again.
fn sound_history(project: &ProjectFolder) -> Option<(SnapshotFolder, HistoryRange)> {
    let folder = SnapshotFolder::open(project, &project.current().ok()??).ok()?;
    let range = serde_json::from_slice(&fs::read(folder.path.join(stored::RANGE)).ok()?).ok()?;
    folder.check_contents(stored::has_file).is_ok().then_some((folder, range))
}

fn sound_snapshot(project: &ProjectFolder, cache: &Arc<Cache>) -> Result<Option<Snapshot>> {
    let Some(name) = project.current()? else { return Ok(None) };
    let folder = SnapshotFolder::open(project, &name)?;
    if !folder.manifest.is_readable() {
        return Ok(None);
    }
    let snapshot = Snapshot::open(folder, Arc::clone(cache))?;
    snapshot.check_checksums()?;
    Ok(Some(snapshot))
}
