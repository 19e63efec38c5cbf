//! Makes a snapshot's derived data again, when another version of tdgrok wrote it.
//!
//! The result is published as any other snapshot is, by one rename after all of it is on the disk.
//! Until then the old one is only read, so a kill or a full disk loses nothing.

use std::fs::File;
use std::sync::Arc;

use super::{Catalog, Published};
use crate::error::{Error, Result};
use crate::inputs::StoredInputs;
use crate::model::Summary;
use crate::progress::Progress;
use crate::project::ProjectFolder;
use crate::snapshot::Snapshot;
use crate::snapshot_folder::SnapshotFolder;
use crate::temporary::TemporaryFolder;
use crate::write::Writer;

/// The indexer, as the store needs it to bring an old snapshot up to date.
pub trait Rebuilder: Send + Sync {
    /// What it gives to [`Writer::write_recipe`]. A snapshot with another version is rebuilt.
    fn version(&self) -> &str;

    /// Fills `writer`, and returns what [`Writer::publish`] takes.
    fn rebuild(
        &self,
        inputs: StoredInputs,
        writer: &mut Writer,
        progress: &dyn Progress,
    ) -> Result<(String, Summary), Box<dyn std::error::Error>>;
}

struct Rebuild<'a> {
    catalog: &'a Catalog,
    project: &'a str,
    rebuilder: &'a dyn Rebuilder,
    progress: &'a dyn Progress,
}

impl Catalog {
    pub(super) fn rebuild(
        &self,
        project: &str,
        rebuilder: &dyn Rebuilder,
        progress: &dyn Progress,
    ) -> Result<Arc<Snapshot>> {
        let _turn = self.rebuilding.lock();
        if let Published::Ready(snapshot) = self.find(project)? {
            return Ok(snapshot);
        }
        progress.note(&format!(
            "another version of tdgrok indexed `{project}`, so it is rebuilt from its stored sources"
        ));
        let rebuild = Rebuild { catalog: self, project, rebuilder, progress };
        match rebuild.in_place() {
            Err(cause @ (Error::Io { .. } | Error::Invalid(_))) => {
                progress.note(&format!("{cause}; using a temporary folder, for this run only"));
                rebuild.in_temporary_folder()
            }
            result => result,
        }
    }
}

impl Rebuild<'_> {
    fn in_place(&self) -> Result<Arc<Snapshot>> {
        let folder = self.catalog.published(self.project)?;
        let lock = folder.lock(|| {
            self.progress.stage("Waiting for another process that is writing this project", 0);
            Ok(())
        })?;
        let snapshot = self.unless_ready(|outdated| self.write(&outdated, folder, lock))?;
        // The old snapshot was held until now. If it cannot go, the next writer tries again.
        _ = self.catalog.published(self.project).and_then(|folder| folder.sweep());
        Ok(snapshot)
    }

    fn in_temporary_folder(&self) -> Result<Arc<Snapshot>> {
        self.unless_ready(|outdated| {
            let temporary = TemporaryFolder::new()?;
            let folder = ProjectFolder::new(temporary.path(), self.project)?;
            let lock = folder.lock(|| Ok(()))?;
            let mut snapshot = self.write(&outdated, folder, lock)?;
            snapshot.stand_in = Some((outdated, temporary));
            Ok(snapshot)
        })
    }

    /// Another process may have done the work while this one waited.
    fn unless_ready(
        &self,
        rebuild: impl FnOnce(SnapshotFolder) -> Result<Snapshot>,
    ) -> Result<Arc<Snapshot>> {
        let snapshot = match self.catalog.find(self.project)? {
            Published::Ready(snapshot) => return Ok(snapshot),
            Published::Outdated(outdated) => Arc::new(rebuild(*outdated)?),
        };
        self.catalog.keep_open(snapshot.published().name.clone(), &snapshot);
        Ok(snapshot)
    }

    fn write(
        &self,
        outdated: &SnapshotFolder,
        folder: ProjectFolder,
        lock: File,
    ) -> Result<Snapshot> {
        let mut writer = Writer::begin(folder, lock, Arc::clone(&self.catalog.cache))?;
        self.progress.stage("Reading the stored sources", 0);
        writer.keep_history(outdated)?;
        let rebuilt =
            self.rebuilder.rebuild(StoredInputs::read(outdated)?, &mut writer, self.progress);
        let (fingerprint, summary) = rebuilt.map_err(|error| match error.downcast::<Error>() {
            Ok(error) => *error,
            Err(error) => outdated.damaged(error),
        })?;
        self.progress.stage("Publishing", 0);
        writer.publish_from(Some(outdated), fingerprint, &summary)
    }
}
