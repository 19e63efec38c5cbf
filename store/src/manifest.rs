//! `manifest.json`: a snapshot's format, versions and summary, and its files' checksums.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::disk::sync_folder;
use crate::error::{Error, IoContext, Result};
use crate::format::{DERIVED_VERSION, FORMAT};
use crate::model::Summary;

pub(crate) const FILE_NAME: &str = "manifest.json";

/// Every later release must be able to read this, so a new field needs a default.
#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) format: u32,
    #[serde(flatten)]
    pub(crate) stamp: Stamp,
    /// A [`Summary`] is derived data, so only the build that wrote it can rely on its fields.
    pub(crate) summary: serde_json::Value,
    pub(crate) files: Vec<Entry>,
}

/// What made a snapshot, and from what. Format 1 has only the fingerprint.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Stamp {
    pub(crate) fingerprint: String,
    pub(crate) store_version: String,
    pub(crate) indexer_version: Option<String>,
    /// A rebuilt snapshot keeps here the fingerprint that it had when its tree was indexed.
    pub(crate) rebuilt_from: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) path: String,
    pub(crate) size: u64,
    pub(crate) checksum: String,
}

impl Manifest {
    /// Lists what `folder` holds, and syncs all of it to the disk. The `kept` files are on the disk
    /// already, as those of another snapshot.
    pub(crate) fn seal(
        folder: &Path,
        kept: &[&Entry],
        stamp: Stamp,
        summary: &Summary,
    ) -> Result<Manifest> {
        let (mut folders, mut files) = (Vec::new(), Vec::new());
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry.map_err(io::Error::from).doing("read", folder)?;
            if entry.file_type().is_dir() {
                folders.push(entry.into_path());
            } else {
                files.push(entry.into_path());
            }
        }
        let kept: FxHashMap<PathBuf, &Entry> =
            kept.iter().map(|&it| (folder.join(&it.path), it)).collect();
        let files = files.par_iter().map(|file| match kept.get(file) {
            Some(&entry) => Ok(entry.clone()),
            None => Entry::seal(folder, file).doing("write", file),
        });
        let files = files.collect::<Result<_>>()?;
        folders.iter().try_for_each(|folder| sync_folder(folder))?;
        let summary = serde_json::to_value(summary).expect("it is plain data");
        Ok(Manifest { format: FORMAT, stamp, summary, files })
    }

    /// Reads a manifest, given the checksum that its snapshot is named after.
    pub(crate) fn parse(project: &str, bytes: &[u8], expected: &str) -> Result<Manifest> {
        /// This is all that a reader may assume of a format newer than its own.
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let damaged = |error| Error::damaged(project, format!("{FILE_NAME}: {error}"));
        let Header { format } = serde_json::from_slice(bytes).map_err(damaged)?;
        if format > FORMAT {
            return Err(Error::NewerFormat { project: project.to_owned(), found: format });
        }
        if checksum(bytes) != expected {
            return Err(Error::damaged(project, format!("{FILE_NAME} has the wrong checksum")));
        }
        serde_json::from_slice(bytes).map_err(damaged)
    }

    /// Whether this build of the store wrote the derived data, and so can read it.
    pub(crate) fn is_readable(&self) -> bool {
        self.stamp.store_version == *DERIVED_VERSION
    }

    /// Snapshots of one origin hold the same input, whichever builds have rebuilt them.
    pub(crate) fn origin(&self) -> &str {
        self.stamp.rebuilt_from.as_ref().unwrap_or(&self.stamp.fingerprint)
    }

    pub(crate) fn size(&self) -> u64 {
        self.files.iter().map(|entry| entry.size).sum()
    }
}

impl Entry {
    fn seal(folder: &Path, location: &Path) -> io::Result<Entry> {
        let parts = location.strip_prefix(folder).map_err(io::Error::other)?.iter();
        let path = parts.map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/");
        // Windows syncs only a file that is open for writing.
        let file = File::options().read(true).write(cfg!(windows)).open(location)?;
        file.sync_all()?;
        Ok(Entry { path, size: file.metadata()?.len(), checksum: checksum_of_file(&file)? })
    }
}

pub(crate) fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

pub(crate) fn checksum_of_file(file: &File) -> io::Result<String> {
    let mut hasher = Xxh3::new();
    io::copy(&mut BufReader::with_capacity(1 << 18, file), &mut hasher)?;
    Ok(format!("{:016x}", hasher.digest()))
}
