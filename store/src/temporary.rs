//! A data folder for one process alone, where the real one cannot be written.

use std::fs::{self, File};
use std::path::Path;
use std::{env, io};

use tempfile::TempDir;

use crate::disk::{entries, lockable};
use crate::error::{IoContext, Result};

const PREFIX: &str = "tdgrok-rebuilt-";
/// The process that uses the folder holds a lock on this file in it.
const IN_USE: &str = "in-use";

/// The folder is deleted when this is dropped, or after a kill, when the next one is made.
pub(crate) struct TemporaryFolder {
    folder: TempDir,
    _lock: File,
}

impl TemporaryFolder {
    pub(crate) fn new() -> Result<TemporaryFolder> {
        let parent = env::temp_dir();
        remove_abandoned(&parent);
        create(&parent).doing("make a temporary folder in", &parent)
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn create(parent: &Path) -> io::Result<TemporaryFolder> {
    let mut builder = tempfile::Builder::new();
    // It will hold a project's sources, which the machine's other users may not be meant to read.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
    // The file gets its name only once it is locked, so that a new folder never looks abandoned.
    let lock = tempfile::NamedTempFile::new_in(folder.path())?;
    lock.as_file().lock()?;
    Ok(TemporaryFolder { _lock: lock.persist(folder.path().join(IN_USE))?, folder })
}

/// Failing here costs only space.
fn remove_abandoned(parent: &Path) {
    for name in entries(parent).unwrap_or_default().iter().filter(|it| it.starts_with(PREFIX)) {
        let in_use = parent.join(name).join(IN_USE);
        if in_use.is_file() && lockable().open(in_use).is_ok_and(|file| file.try_lock().is_ok()) {
            _ = fs::remove_dir_all(parent.join(name));
        }
    }
}
