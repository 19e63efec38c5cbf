//! File operations whose errors name the action and the path.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::error::{IoContext, Result};

pub(crate) fn write_synced(path: &Path, bytes: &[u8]) -> Result<File> {
    let mut file = File::create(path).doing("create", path)?;
    file.write_all(bytes).and_then(|()| file.sync_all()).doing("write", path)?;
    Ok(file)
}

pub(crate) fn sync_folder(folder: &Path) -> Result<()> {
    File::open(folder).and_then(|folder| folder.sync_all()).doing("write", folder)
}

/// Shares a file that never changes. Some file systems have no hard links.
pub(crate) fn link_or_copy(old: &Path, new: &Path) -> Result<()> {
    match fs::hard_link(old, new) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
            fs::copy(old, new).map(drop).doing("write", new)
        }
        _ => Ok(()),
    }
}

/// A folder that does not exist is no error.
pub(crate) fn remove_folder(folder: &Path) -> Result<()> {
    unless_missing(fs::remove_dir_all(folder)).map(drop).doing("remove", folder)
}

/// The sorted names in a folder, which need not exist.
pub(crate) fn entries(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in unless_missing(fs::read_dir(folder)).doing("read", folder)?.into_iter().flatten() {
        names.extend(entry.doing("read", folder)?.file_name().into_string());
    }
    names.sort();
    Ok(names)
}

pub(crate) fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
