//! A published snapshot of any version, before anything but its manifest is read.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::time::SystemTime;

use crate::error::{Error, Result};
use crate::manifest::{self, Manifest};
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
        let (indexed_at, file) = locked.map_err(|error| {
            Error::damaged(&project.name, format!("{}: {error}", manifest::FILE_NAME))
        })?;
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

    pub(crate) fn damaged(&self, cause: impl ToString) -> Error {
        Error::damaged(&self.project, cause)
    }
}
