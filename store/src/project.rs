//! One project's folder, and the protocol by which processes share it.
//!
//! ```text
//! locks/NAME                      held by the one process that may write the project
//! projects/NAME/current           the name of the published snapshot
//! projects/NAME/next              the name of the one that is being published
//! projects/NAME/draft/            the snapshot being built
//! projects/NAME/scratch/          what the indexer keeps between runs
//! projects/NAME/snapshots/N-SUM/  finished snapshots: a serial number and the manifest's checksum
//! ```
//!
//! A snapshot is published by renaming `current`, after all of it is on the disk, so a crash
//! leaves the old one or the new. Whoever uses a snapshot holds a shared lock on its manifest.
//! Anyone may delete a snapshot who gets that lock exclusively and then finds that it is neither
//! next nor current. The system drops the locks of a process that dies, so none is ever stale.
//!
//! People have folders named `projects` too, so nothing is deleted that has another name than these.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::disk::{
    entries, lockable, remove_file, remove_folder, sync_folder, unless_missing, write_synced,
};
use crate::error::{Error, IoContext, Result};
use crate::manifest;

pub(crate) const PROJECTS: &str = "projects";
pub(crate) const LOCKS: &str = "locks";
const CURRENT: &str = "current";
const NEXT: &str = "next";
const DRAFT: &str = "draft";
const SCRATCH: &str = "scratch";
const SNAPSHOTS: &str = "snapshots";
const LONGEST_NAME: usize = 100;

pub(crate) struct ProjectFolder {
    pub(crate) name: String,
    path: PathBuf,
    lock: PathBuf,
}

impl ProjectFolder {
    pub(crate) fn new(data: &Path, name: &str) -> Result<ProjectFolder> {
        if project_name(name) != name {
            return Err(Error::Invalid(format!(
                "`{name}` cannot name a project: use up to {LONGEST_NAME} letters, digits and \
                 `_-+.`, starting with a letter, a digit or `_`"
            )));
        }
        let (path, lock) = (data.join(PROJECTS).join(name), data.join(LOCKS).join(name));
        Ok(ProjectFolder { name: name.to_owned(), path, lock })
    }

    /// Every project's folder, by name, whether or not it has a snapshot.
    pub(crate) fn all(data: &Path) -> Result<Vec<ProjectFolder>> {
        let names = entries(&data.join(PROJECTS))?;
        Ok(names.iter().filter_map(|name| ProjectFolder::new(data, name).ok()).collect())
    }

    pub(crate) fn exists(&self) -> bool {
        self.path.exists()
    }

    /// One that we may not look into counts, so that it is reported and not passed over.
    pub(crate) fn is_published(&self) -> bool {
        fs::metadata(self.pointer()).err().is_none_or(|it| it.kind() == ErrorKind::PermissionDenied)
    }

    /// The name of the published snapshot.
    pub(crate) fn current(&self) -> Result<Option<String>> {
        let Some(bytes) =
            unless_missing(fs::read(self.pointer())).doing("read", &self.pointer())?
        else {
            return Ok(None);
        };
        match str::from_utf8(bytes.trim_ascii()) {
            Ok(name) if serial_number(name).is_some() => Ok(Some(name.to_owned())),
            _ => Err(Error::damaged(&self.name, "`current` does not name a snapshot")),
        }
    }

    pub(crate) fn snapshot(&self, name: &str) -> PathBuf {
        self.snapshots().join(name)
    }

    pub(crate) fn draft(&self) -> PathBuf {
        self.path.join(DRAFT)
    }

    pub(crate) fn scratch(&self) -> PathBuf {
        self.path.join(SCRATCH)
    }

    /// Takes the right to write. If another process has it, `on_busy` decides whether to wait.
    pub(crate) fn lock(&self, on_busy: impl FnOnce() -> Result<()>) -> Result<File> {
        let is_own = |name: &String| {
            name.starts_with('.')
                || [CURRENT, NEXT, DRAFT, SCRATCH, SNAPSHOTS].contains(&name.as_str())
        };
        if let Some(foreign) = entries(&self.path)?.iter().find(|name| !is_own(name)) {
            return Err(Error::Invalid(format!(
                "{} holds `{foreign}`, which tdgrok did not write; move it, or choose another --data",
                self.path.display()
            )));
        }
        if let Some(locks) = self.lock.parent() {
            fs::create_dir_all(locks).doing("create", locks)?;
        }
        let file = lockable().create(true).open(&self.lock).doing("create", &self.lock)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                on_busy()?;
                file.lock().doing("lock", &self.lock)?;
            }
            Err(TryLockError::Error(error)) => return Err(error).doing("lock", &self.lock),
        }
        Ok(file)
    }

    /// Moves the sealed draft among the snapshots, as the next one. The manifest's time is the time
    /// of indexing, which is now unless it is given.
    pub(crate) fn adopt_draft(
        &self,
        manifest: &[u8],
        indexed_at: Option<SystemTime>,
    ) -> Result<String> {
        let (draft, snapshots) = (self.draft(), self.snapshots());
        let path = draft.join(manifest::FILE_NAME);
        let file = write_synced(&path, manifest)?;
        if let Some(time) = indexed_at {
            file.set_modified(time).doing("write", &path)?;
        }
        // Windows does not rename a folder that has an open file in it.
        drop(file);
        sync_folder(&draft)?;

        fs::create_dir_all(&snapshots).doing("create", &snapshots)?;
        let last = entries(&snapshots)?.iter().filter_map(|name| serial_number(name)).max();
        let name = format!("{}-{}", last.unwrap_or(0) + 1, manifest::checksum(manifest));
        write_synced(&self.path.join(NEXT), format!("{name}\n").as_bytes())?;
        fs::rename(&draft, self.snapshot(&name)).doing("rename", &draft)?;
        sync_folder(&snapshots)?;
        Ok(name)
    }

    pub(crate) fn publish_next(&self) -> Result<()> {
        let next = self.path.join(NEXT);
        fs::rename(&next, self.pointer()).doing("rename", &next)?;
        self.path.ancestors().take(2).try_for_each(sync_folder)
    }

    /// Deletes the project, except for snapshots that are being read: a later sweep takes those.
    pub(crate) fn remove(&self) -> Result<()> {
        remove_file(&self.pointer())?;
        self.discard_draft()?;
        remove_folder(&self.scratch())?;
        self.sweep()?;
        // These fail, as they should, while something is left inside.
        _ = fs::remove_dir(self.snapshots());
        _ = fs::remove_dir(&self.path);
        Ok(())
    }

    /// Only the holder of the right to write may call this.
    pub(crate) fn discard_draft(&self) -> Result<()> {
        remove_file(&self.path.join(NEXT))?;
        remove_folder(&self.draft())
    }

    /// Deletes the snapshots that are not next, current or being read.
    pub(crate) fn sweep(&self) -> Result<()> {
        for name in entries(&self.snapshots())? {
            if serial_number(&name).is_none() || self.is_wanted(&name)? {
                continue;
            }
            let folder = self.snapshot(&name);
            // With no manifest, it is what an interrupted sweep left.
            let manifest = unless_missing(lockable().open(folder.join(manifest::FILE_NAME)));
            let manifest = manifest.doing("open", &folder)?;
            let is_free = manifest.as_ref().is_none_or(|file| file.try_lock().is_ok());
            if is_free && !self.is_wanted(&name)? {
                remove_folder(&folder)?;
            }
        }
        Ok(())
    }

    /// `next` becomes `current`, so in this order a name cannot slip between the two reads.
    fn is_wanted(&self, snapshot: &str) -> Result<bool> {
        let next = self.path.join(NEXT);
        let next = unless_missing(fs::read(&next)).doing("read", &next)?.unwrap_or_default();
        Ok(next.trim_ascii() == snapshot.as_bytes() || self.current()?.as_deref() == Some(snapshot))
    }

    fn pointer(&self) -> PathBuf {
        self.path.join(CURRENT)
    }

    fn snapshots(&self) -> PathBuf {
        self.path.join(SNAPSHOTS)
    }
}

/// The nearest thing to `wanted` that can name a project, which is a folder and a URL's segment.
pub fn project_name(wanted: &str) -> String {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let name: String = (wanted.trim_start_matches(|letter| !is_word(letter)).chars())
        .map(|letter| if is_word(letter) || "-+.".contains(letter) { letter } else { '-' })
        .take(LONGEST_NAME)
        .collect();
    if name.is_empty() { "project".to_owned() } else { name }
}

fn serial_number(snapshot: &str) -> Option<u64> {
    let (number, checksum) = snapshot.split_once('-')?;
    let is_checksum = checksum.len() == 16 && checksum.bytes().all(|byte| byte.is_ascii_hexdigit());
    number.parse().ok().filter(|_| is_checksum)
}
