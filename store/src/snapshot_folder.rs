//! A published snapshot of any version, before anything but its manifest is read.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::SystemTime;

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::manifest::{self, Entry, Manifest};
use crate::project::ProjectFolder;

/// Nobody deletes the folder while this is held.
pub(crate) struct SnapshotFolder {
    pub(crate) project: String,
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    pub(crate) manifest: Manifest,
    pub(crate) indexed_at: SystemTime,
    _locked_manifest: File,
}

impl SnapshotFolder {
    pub(crate) fn open(project: &ProjectFolder, name: &str) -> Result<SnapshotFolder> {
        let path = project.snapshot(name);
        let mut bytes = Vec::new();
        let locked = File::open(path.join(manifest::FILE_NAME)).and_then(|mut file| {
            file.lock_shared()?;
            file.read_to_end(&mut bytes)?;
            Ok((file.metadata()?.modified()?, file))
        });
        let (indexed_at, file) = locked
            .map_err(|it| Error::reading(&project.name, &path.join(manifest::FILE_NAME), &it))?;
        let (_, checksum) = name.split_once('-').unwrap_or_default();
        Ok(SnapshotFolder {
            project: project.name.clone(),
            name: name.to_owned(),
            path,
            manifest: Manifest::parse(&project.name, &bytes, checksum)?,
            indexed_at,
            _locked_manifest: file,
        })
    }

    /// Finds a file that is missing, cut or closed to us, without reading any.
    pub(crate) fn check_sizes(&self) -> Result<()> {
        self.manifest.files.iter().try_for_each(|Entry { path, size, .. }| {
            match self.examine(path, |file| file.metadata())?.len() {
                found if found == *size => Ok(()),
                found => Err(self.damaged(format!("{path} has {found} bytes instead of {size}"))),
            }
        })
    }

    /// Reads the files that `is_wanted` picks by their path, and compares their checksums.
    pub(crate) fn check_contents(&self, is_wanted: impl Fn(&str) -> bool + Sync) -> Result<()> {
        let check = |Entry { path, checksum, .. }: &Entry| {
            let is_intact = self.examine(path, manifest::checksum_of_file)? == *checksum;
            is_intact
                .then_some(())
                .ok_or_else(|| self.damaged(format!("{path} has the wrong checksum")))
        };
        let wanted = self.manifest.files.par_iter().filter(|it| is_wanted(&it.path));
        wanted.find_map_first(|it| check(it).err()).map_or(Ok(()), Err)
    }

    /// When each of the files that `is_wanted` picks was last written.
    pub(crate) fn write_times(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<SystemTime>> {
        let wanted = self.manifest.files.iter().filter(|it| is_wanted(&it.path));
        wanted.map(|it| self.examine(&it.path, |file| file.metadata()?.modified())).collect()
    }

    fn examine<T>(&self, path: &str, read: impl FnOnce(&File) -> io::Result<T>) -> Result<T> {
        let path = self.path.join(path);
        let found = File::open(&path).and_then(|file| read(&file));
        found.map_err(|error| Error::reading(&self.project, &path, &error))
    }

    pub(crate) fn damaged(&self, cause: impl ToString) -> Error {
        Error::damaged(&self.project, cause)
    }
}
