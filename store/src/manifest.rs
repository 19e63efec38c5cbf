//! `manifest.json`: a snapshot's format, summary, and the size and checksum of each of its files.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::error::{Error, IoContext, Result};
use crate::model::Summary;

/// The newest snapshot format, and the one that is written.
pub const FORMAT: u32 = 1;
pub(crate) const FILE_NAME: &str = "manifest.json";

#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: u32,
    pub(crate) fingerprint: String,
    pub(crate) summary: Summary,
    files: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    path: String,
    size: u64,
    checksum: String,
}

impl Manifest {
    /// Lists what `folder` holds, and syncs all of it to the disk.
    pub(crate) fn seal(folder: &Path, fingerprint: String, summary: Summary) -> Result<Manifest> {
        let mut paths = Vec::new();
        list_and_sync_folders(folder, "", &mut paths)?;
        paths.sort();
        let files = paths.into_par_iter().map(|path| {
            let location = folder.join(&path);
            Entry::seal(path, &location).doing("write", &location)
        });
        Ok(Manifest { format: FORMAT, fingerprint, summary, files: files.collect::<Result<_>>()? })
    }

    /// Reads a manifest, given the checksum that its snapshot is named after.
    pub(crate) fn parse(project: &str, bytes: &[u8], expected: &str) -> Result<Manifest> {
        /// All that every future format promises to keep.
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

    pub(crate) fn size(&self) -> u64 {
        self.files.iter().map(|entry| entry.size).sum()
    }

    /// Finds a missing or cut file without reading any.
    pub(crate) fn check_sizes(&self, folder: &Path) -> Result<(), String> {
        self.files.iter().try_for_each(|Entry { path, size, .. }| {
            match fs::metadata(folder.join(path)).map(|metadata| metadata.len()) {
                Ok(found) if found == *size => Ok(()),
                Ok(found) => Err(format!("{path} has {found} bytes instead of {size}")),
                Err(error) => Err(format!("{path}: {error}")),
            }
        })
    }

    pub(crate) fn check_contents(&self, folder: &Path) -> Result<(), String> {
        let fault =
            self.files.par_iter().find_map_first(|Entry { path, checksum, .. }| match File::open(
                folder.join(path),
            )
            .and_then(|file| checksum_of_file(&file))
            {
                Ok(found) if found == *checksum => None,
                Ok(_) => Some(format!("{path} has the wrong checksum")),
                Err(error) => Some(format!("{path}: {error}")),
            });
        fault.map_or(Ok(()), Err)
    }
}

impl Entry {
    fn seal(path: String, location: &Path) -> io::Result<Entry> {
        let file = File::open(location)?;
        file.sync_all()?;
        Ok(Entry { path, size: file.metadata()?.len(), checksum: checksum_of_file(&file)? })
    }
}

pub(crate) fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

pub(crate) fn sync_folder(folder: &Path) -> Result<()> {
    File::open(folder).and_then(|folder| folder.sync_all()).doing("write", folder)
}

fn checksum_of_file(file: &File) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(1 << 18, file);
    let mut hasher = Xxh3::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(format!("{:016x}", hasher.digest()))
}

/// Hidden files are Tantivy's locks and bookkeeping, which no reader needs.
fn list_and_sync_folders(folder: &Path, prefix: &str, paths: &mut Vec<String>) -> Result<()> {
    for entry in fs::read_dir(folder).doing("read", folder)? {
        let entry = entry.doing("read", folder)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().is_dir() {
            list_and_sync_folders(&entry.path(), &format!("{prefix}{name}/"), paths)?;
        } else if !name.starts_with('.') {
            paths.push(format!("{prefix}{name}"));
        }
    }
    sync_folder(folder)
}
