//! Builds a snapshot beside the published one, and publishes it whole or not at all.

mod derived;
mod graph;
mod loader;
mod pack;
mod tables;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

pub use self::graph::{Graph, Mention, NewDiagnostic, NewInstruction, NewPass, NewRoot, NewSymbol};
use crate::blob::{self, BlobId};
use crate::cache::Cache;
use crate::database;
use crate::disk::link_or_copy;
use crate::error::{Error, IoContext, Result};
use crate::format::DERIVED_VERSION;
use crate::inputs::RECIPE;
use crate::manifest::{Manifest, Stamp};
use crate::model::{FileId, Summary};
use crate::packed::compress;
use crate::project::ProjectFolder;
use crate::snapshot::Snapshot;
use crate::snapshot_folder::SnapshotFolder;
use crate::source_text::SourceText;
use crate::text_index::{self, Previous};

/// The sole right to write a project. Dropping it discards whatever was not published.
pub struct Writer {
    project: ProjectFolder,
    draft: PathBuf,
    previous: Option<Snapshot>,
    indexer_version: Option<String>,
    cache: Arc<Cache>,
    _lock: File,
}

impl Writer {
    pub(crate) fn begin(project: ProjectFolder, lock: File, cache: Arc<Cache>) -> Result<Writer> {
        let previous = match sound_snapshot(&project, &cache) {
            Err(Error::Damaged { .. } | Error::Unreadable { .. }) => None,
            previous => previous?,
        };
        let draft = project.draft();
        project.discard_draft()?;
        let writer = Writer { project, draft, previous, indexer_version: None, cache, _lock: lock };
        // This comes before any writing, since the last run may have ended on a full disk.
        writer.sweep();
        let blobs = writer.draft.join(blob::FOLDER);
        fs::create_dir_all(&blobs).doing("create", &blobs)?;
        Ok(writer)
    }

    /// The published snapshot, if there is one, this build can read it, and its checksums hold.
    pub fn previous(&self) -> Option<&Snapshot> {
        self.previous.as_ref()
    }

    /// A folder that outlives this snapshot, and goes with the project. It may not exist yet.
    pub fn scratch(&self) -> PathBuf {
        self.project.scratch()
    }

    pub fn put_blob(&self, bytes: &[u8]) -> Result<BlobId> {
        self.write_blob(bytes, |file| file.write_all(&compress(bytes)))
    }

    /// This one is not compressed, so that a reader can map it and use only a part.
    pub fn put_isa(&self, isa: &tdgrok_isa::Isa) -> Result<BlobId> {
        let bytes = isa.to_bytes();
        self.write_blob(&bytes, |file| file.write_all(&bytes))
    }

    fn write_blob(
        &self,
        bytes: &[u8],
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<BlobId> {
        let id = BlobId::of(bytes);
        let path = id.path(&self.draft);
        // Writing to a file that is already there could write through a link to a published one.
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            file => file.and_then(|mut file| write(&mut file)),
        }
        .doing("write", &path)?;
        Ok(id)
    }

    /// Carries a blob over from `previous`.
    pub fn keep_blob(&self, previous: &Snapshot, id: &BlobId) -> Result<()> {
        let (old, new) = (id.path(&previous.folder.path), id.path(&self.draft));
        link_or_copy(&old, &new)
    }

    /// Reads back a blob that was put or kept.
    pub fn blob(&self, id: &BlobId) -> Result<Vec<u8>> {
        id.read(&self.draft).doing("read", &id.path(&self.draft))
    }

    /// Writes the full-text index of [`Graph::files`]. It may run beside [`Writer::write_graph`].
    pub fn write_search_index(&self, files: &[SourceText]) -> Result<()> {
        let previous = self.previous().and_then(|snapshot| {
            Some(Previous {
                snapshot: &snapshot.folder.path,
                changed: edited_files(snapshot, files)?,
            })
        });
        match text_index::write_index(&self.draft, files, previous) {
            Err(Error::Search(error)) => Err(io::Error::other(error)).doing("write", &self.draft),
            written => written,
        }
    }

    /// The summary lacks what the graph does not know: the dialect and the unresolved names.
    pub fn write_graph(&self, graph: Graph) -> Result<Summary> {
        let written = tables::write(&self.draft, graph).map_err(io::Error::other);
        written.doing("write", &self.draft.join(database::FILE_NAME))
    }

    /// Keeps for good how the roots were read, so that a [`crate::Rebuilder`] of another version
    /// can make the snapshot again from its files.
    pub fn write_recipe(&mut self, indexer_version: &str, recipe: &str) -> Result<()> {
        self.indexer_version = Some(indexer_version.to_owned());
        let path = self.draft.join(RECIPE);
        fs::write(&path, recipe).doing("write", &path)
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
        let manifest = Manifest::seal(&self.draft, stamp, summary)?;
        let manifest = serde_json::to_vec_pretty(&manifest).expect("it is plain data");
        let name = self.project.adopt_draft(&manifest, original.map(|it| it.indexed_at))?;
        let folder = SnapshotFolder::open(&self.project, &name)?;
        let snapshot = Snapshot::open(folder, Arc::clone(&self.cache))?;
        self.project.publish_next()?;
        self.previous = None;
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

/// The files whose text changed, provided that every file kept its id.
fn edited_files(previous: &Snapshot, files: &[SourceText]) -> Option<Vec<FileId>> {
    let pairs = || previous.sources().files().iter().zip(files);
    let same_ids = previous.sources().files().len() == files.len()
        && pairs().all(|(old, new)| *old.path == new.path);
    same_ids
        .then(|| pairs().filter(|(old, new)| old.hash != new.hash).map(|(old, _)| old.id).collect())
}
