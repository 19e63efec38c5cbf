//! Putting a mirror in its place, whole or not at all.
//!
//! It is written in a work folder beside the destination, and then the two change places. The
//! work folder has a fixed name and a lock, so the next export clears what a killed one left.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::paths::MANIFEST;
use crate::error::{Error, Result};

const MANIFEST_HEADER: &str =
    "# The files that `tdgrok export` wrote. The next export replaces them.";

/// What was written.
#[derive(Clone, Copy, Debug)]
pub struct Totals {
    pub files: usize,
    pub bytes: u64,
}

/// A mirror that is being written. Dropping it removes whatever is not in place.
pub(super) struct StagingFolder {
    destination: PathBuf,
    work: PathBuf,
    /// This has the size of each file, by its path.
    written: Mutex<BTreeMap<String, u64>>,
    _lock: fs::File,
}

impl StagingFolder {
    pub(super) fn beside(folder: &Path) -> Result<StagingFolder> {
        let destination = resolve(folder).map_err(Error::io("write to", folder))?;
        expect_only_an_export(&destination)?;
        let mut name = OsString::from(".");
        name.extend(destination.file_name().into_iter().chain([".tdgrok-export".as_ref()]));
        let work = destination.with_file_name(name);
        fs::create_dir_all(&work).map_err(Error::io("create", &work))?;
        let lock = fs::File::create(work.join("lock")).map_err(Error::io("write to", &work))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                Error::malformed(format!("another export is writing to {}", folder.display()))
            }
            TryLockError::Error(cause) => Error::io("lock", &work)(cause),
        })?;
        let staging = StagingFolder { destination, work, written: Mutex::default(), _lock: lock };
        for leftover in [staging.new_folder(), staging.old_folder()].iter().filter(|it| it.exists())
        {
            fs::remove_dir_all(leftover).map_err(Error::io("remove", leftover))?;
        }
        Ok(staging)
    }

    pub(super) fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let (file, bytes) = (self.new_folder().join(path), bytes.as_ref());
        let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
        folder.and_then(|()| fs::write(&file, bytes)).map_err(Error::io("write", &file))?;
        let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        written.insert(path.to_owned(), bytes.len() as u64);
        Ok(())
    }

    pub(super) fn publish(mut self) -> Result<Totals> {
        let written =
            std::mem::take(self.written.get_mut().unwrap_or_else(PoisonError::into_inner));
        let lines = [MANIFEST_HEADER].into_iter().chain(written.keys().map(String::as_str));
        let manifest: String = lines.flat_map(|line| [line, "\n"]).collect();
        self.write(MANIFEST, &manifest)?;
        // Something may have been put there since the export began.
        expect_only_an_export(&self.destination)?;
        self.swap().map_err(Error::io("replace", &self.destination))?;
        let bytes = written.values().sum::<u64>() + manifest.len() as u64;
        Ok(Totals { files: written.len() + 1, bytes })
    }

    fn swap(&self) -> io::Result<()> {
        let (new, old) = (self.new_folder(), self.old_folder());
        let Ok(earlier) = fs::metadata(&self.destination) else {
            return fs::rename(&new, &self.destination);
        };
        fs::set_permissions(&new, earlier.permissions())?;
        if exchange(&new, &self.destination).is_ok() {
            return Ok(());
        }
        // Not every file system can exchange two names. On those, there is a moment with neither.
        fs::rename(&self.destination, &old)?;
        fs::rename(&new, &self.destination).or_else(|error| {
            fs::rename(&old, &self.destination)?;
            Err(error)
        })
    }

    fn new_folder(&self) -> PathBuf {
        self.work.join("new")
    }

    fn old_folder(&self) -> PathBuf {
        self.work.join("old")
    }
}

impl Drop for StagingFolder {
    fn drop(&mut self) {
        // What cannot be removed now is removed by the next export.
        _ = fs::remove_dir_all(&self.work);
    }
}

/// Lists the files that the export in `folder` says it wrote, if there is an export.
pub(super) fn manifest(folder: &Path) -> Option<BTreeSet<String>> {
    let text = fs::read_to_string(folder.join(MANIFEST)).ok()?;
    let mut lines = text.lines();
    (lines.next() == Some(MANIFEST_HEADER)).then(|| lines.map(str::to_owned).collect())
}

/// If `folder` is a link, the export goes where that leads, and the link stays.
fn resolve(folder: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => std::path::absolute(folder),
        resolved => resolved,
    }
}

fn expect_only_an_export(folder: &Path) -> Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    let listed = manifest(folder).map(|mut files| {
        files.insert(MANIFEST.to_owned());
        files
    });
    match first_unlisted(folder, "", &listed.unwrap_or_default()) {
        Ok(None) => Ok(()),
        Ok(Some(entry)) => Err(Error::malformed(format!(
            "{} holds `{entry}`, which no export wrote; name a new or empty folder, or move that \
             away",
            folder.display()
        ))),
        Err(cause) => Err(Error::io("export into", folder)(cause)),
    }
}

/// The first thing in `folder`, whose paths start with `prefix`, that is not `listed`.
fn first_unlisted(
    folder: &Path,
    prefix: &str,
    listed: &BTreeSet<String>,
) -> io::Result<Option<String>> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        let (kind, below) = (entry.file_type()?, format!("{path}/"));
        let holds_listed =
            || listed.range(below.clone()..).next().is_some_and(|it| it.starts_with(&below));
        let found = if kind.is_dir() && holds_listed() {
            first_unlisted(&entry.path(), &below, listed)?
        } else {
            (!kind.is_file() || !listed.contains(&path)).then_some(path)
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(left: &Path, right: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, left, CWD, right, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}
