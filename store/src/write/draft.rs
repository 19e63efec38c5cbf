//! The folder of a snapshot that is being built, and what the last snapshot hands on to it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use crate::database;
use crate::disk::{link_or_copy, remove_file};
use crate::error::{IoContext, Result};
use crate::manifest::Entry;
use crate::snapshot::Snapshot;

/// Paths are those within a snapshot.
pub(super) struct Draft {
    pub(super) folder: PathBuf,
    pub(super) previous: Option<Snapshot>,
    kept: Mutex<FxHashSet<String>>,
    graph_copy: OnceCell<()>,
}

impl Draft {
    pub(super) fn new(folder: PathBuf, previous: Option<Snapshot>) -> Draft {
        Draft { folder, previous, kept: Mutex::default(), graph_copy: OnceCell::new() }
    }

    /// Shares a file of `previous`, which must never be written.
    pub(super) fn keep(&self, previous: &Snapshot, path: &str) -> Result<()> {
        if link_or_copy(&previous.folder.path.join(path), &self.folder.join(path))? {
            self.kept.lock().insert(path.to_owned());
        }
        Ok(())
    }

    /// What the last manifest says of the files that were kept, and so need not be read again.
    pub(super) fn kept_entries(&self) -> Vec<&Entry> {
        let (kept, previous) = (self.kept.lock(), self.previous.iter());
        previous
            .flat_map(|it| &it.folder.manifest.files)
            .filter(|it| kept.contains(&it.path))
            .collect()
    }

    /// Does nothing if the file is there, since that could write through a link to a published one.
    pub(super) fn write_once(&self, path: &str, bytes: impl FnOnce() -> Vec<u8>) -> Result<()> {
        let path = self.folder.join(path);
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            file => file.and_then(|mut file| file.write_all(&bytes())),
        }
        .doing("write", &path)
    }

    /// Gives the draft a copy of the last snapshot's SQLite file to change, once.
    pub(super) fn copy_graph(&self) -> Result<()> {
        let copy = || {
            let Some(previous) = &self.previous else { return Ok(()) };
            let (old, new) = (previous.folder.path.join(database::FILE_NAME), self.graph());
            // `fs::copy` would also copy the permissions, and the old file may be read-only.
            let copied =
                File::open(old).and_then(|mut old| io::copy(&mut old, &mut File::create(&new)?));
            copied.map(drop).doing("write", &new)
        };
        self.graph_copy.get_or_try_init(copy).copied()
    }

    /// Removes any such copy, and prevents one that is yet to be made.
    pub(super) fn forgo_graph_copy(&self) -> Result<()> {
        self.graph_copy.get_or_init(|| ());
        remove_file(&self.graph())
    }

    pub(super) fn graph(&self) -> PathBuf {
        self.folder.join(database::FILE_NAME)
    }

    pub(super) fn create_folder(&self, path: &str) -> Result<()> {
        let path = self.folder.join(path);
        fs::create_dir_all(&path).doing("create", &path)
    }
}
