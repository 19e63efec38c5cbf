//! Large values that are read whole, kept as files named after their content. Most are
//! compressed. The next snapshot shares the unchanged ones by hard link.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tantivy::directory::OwnedBytes;
use xxhash_rust::xxh3::xxh3_128;

use crate::disk::map_file;
use crate::packed::decompress;

pub(crate) const FOLDER: &str = "blobs";

/// The hash of a blob's content.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, sqlx::Type)]
#[sqlx(transparent)]
pub struct BlobId(String);

impl BlobId {
    pub(crate) fn of(bytes: &[u8]) -> BlobId {
        BlobId(format!("{:032x}", xxh3_128(bytes)))
    }

    pub(crate) fn path(&self, snapshot: &Path) -> PathBuf {
        snapshot.join(FOLDER).join(&self.0)
    }

    /// Its path within a snapshot.
    pub(crate) fn path_within(&self) -> String {
        format!("{FOLDER}/{}", self.0)
    }

    pub(crate) fn read(&self, snapshot: &Path) -> io::Result<Vec<u8>> {
        let stored = fs::read(self.path(snapshot))?;
        if BlobId::of(&stored) == *self { Ok(stored) } else { decompress(&stored) }
    }

    /// Works like [`BlobId::read`], but maps one that is not compressed into memory.
    pub(crate) fn map(&self, snapshot: &Path) -> io::Result<OwnedBytes> {
        let stored = map_file(&self.path(snapshot))?;
        if BlobId::of(&stored) == *self {
            Ok(stored)
        } else {
            decompress(&stored).map(OwnedBytes::new)
        }
    }
}
