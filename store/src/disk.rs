//! File operations whose errors name the action and the path.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use tantivy::directory::{Directory, MmapDirectory, OwnedBytes};

use crate::error::{IoContext, Result};

pub(crate) fn write_synced(path: &Path, bytes: &[u8]) -> Result<File> {
    let mut file = File::create(path).doing("create", path)?;
    file.write_all(bytes).and_then(|()| file.sync_all()).doing("write", path)?;
    Ok(file)
}

/// On NFS, a shared lock needs a file that is open for reading, and an exclusive lock one that is
/// open for writing: see flock(2).
pub(crate) fn lockable() -> OpenOptions {
    let mut options = File::options();
    options.read(true).write(true);
    options
}

/// On Windows `File::open` refuses a folder, so there a rename is as lasting as the system makes it.
pub(crate) fn sync_folder(folder: &Path) -> Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    File::open(folder).and_then(|folder| folder.sync_all()).doing("write", folder)
}

/// Shares a file that never changes, and tells whether it made a link: some file systems have none.
pub(crate) fn link_or_copy(old: &Path, new: &Path) -> Result<bool> {
    match fs::hard_link(old, new) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(_) => fs::copy(old, new).map(|_| false).doing("write", new),
    }
}

/// The process ends if the file is cut while these bytes are in use.
pub(crate) fn map_file(path: &Path) -> io::Result<OwnedBytes> {
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
    let folder = MmapDirectory::open(folder).map_err(io::Error::other)?;
    folder.open_read(Path::new(name)).map_err(io::Error::other)?.read_bytes()
}

/// A file that does not exist is no error.
pub(crate) fn remove_file(file: &Path) -> Result<()> {
    unless_missing(fs::remove_file(file)).map(drop).doing("remove", file)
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
