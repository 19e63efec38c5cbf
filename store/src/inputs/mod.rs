//! The part of a snapshot that is stored for good: its files' bytes, and the indexer's recipe.
//!
//! This reads every format that was ever released. It must not use the queries, which know only
//! this build's derived data.

mod format_1;

use std::fs;
use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::database::{self, Database};
use crate::error::Result;
use crate::model::{FileId, FileKind, FileType};
use crate::snapshot_folder::SnapshotFolder;
use crate::source_text::SourceText;
use crate::text_packs;

pub(crate) const RECIPE: &str = "recipe.json";

/// All that a snapshot was made from.
#[non_exhaustive]
pub struct StoredInputs {
    /// Those of the kind [`FileKind::Cpp`] are compressed.
    pub files: Vec<SourceText>,
    /// How the roots were read, as it was given to [`crate::Writer::write_recipe`].
    pub recipe: String,
}

impl StoredInputs {
    /// Damage to the search index or to a cached evaluation is no obstacle, as those are not read.
    pub(crate) fn read(folder: &SnapshotFolder) -> Result<StoredInputs> {
        let is_read = |path: &str| {
            [database::FILE_NAME, RECIPE].contains(&path) || text_packs::has_file(path)
        };
        folder.check_contents(is_read)?;
        let path = folder.path.join(RECIPE);
        let database = Database::new(&folder.project, &folder.path);
        let recipe = match folder.manifest.format {
            1 => format_1::recipe(folder, &database)?.to_string(),
            _ => fs::read_to_string(&path).map_err(|error| database.cannot_read(&path, &error))?,
        };
        Ok(StoredInputs { files: files(folder, &database)?, recipe })
    }
}

fn files(folder: &SnapshotFolder, database: &Database) -> Result<Vec<SourceText>> {
    let packs = folder.manifest.files.iter().filter(|it| text_packs::has_file(&it.path));
    let read_pack =
        |path: PathBuf| fs::read(&path).map_err(|error| database.cannot_read(&path, &error));
    let packs: Vec<Vec<u8>> =
        packs.map(|it| read_pack(folder.path.join(&it.path))).collect::<Result<_>>()?;
    let texts: FxHashMap<u64, &[u8]> =
        packs.iter().flat_map(|pack| text_packs::texts(pack)).collect();
    let rows: Vec<(FileId, String, FileType, i64)> =
        database.rows(sqlx::query("SELECT id, path, kind, hash FROM files"))?;
    let read = |(id, path, file_type, hash): (_, _, FileType, _)| {
        let frames = texts.get(&i64::cast_unsigned(hash)).copied();
        let file = SourceText::new(path, file_type.kind(), &bytes_of(database, id, frames)?);
        // The old snapshot is deleted afterwards, so a file that came back wrong would be lost.
        if file.hash != i64::cast_unsigned(hash) {
            return Err(database.damaged(format!("{} has the wrong checksum", file.path)));
        }
        Ok(if file.kind == FileKind::Cpp { file.compressed() } else { file })
    };
    rows.into_par_iter().map(read).collect()
}

/// A file that is plain UTF-8 is stored only as its text: in a pack, or before format 4 in `runs`.
fn bytes_of(database: &Database, file: FileId, frames: Option<&[u8]>) -> Result<Vec<u8>> {
    let original = "SELECT bytes FROM originals WHERE file = ?";
    let runs = "SELECT text FROM runs WHERE id >= ?1 << 32 AND id < (?1 + 1) << 32 ORDER BY id";
    let mut pieces: Vec<(Vec<u8>,)> = database.rows(sqlx::query(original).bind(file))?;
    if pieces.is_empty() {
        pieces = match frames {
            Some(frames) => vec![(frames.to_vec(),)],
            None => database.rows(sqlx::query(runs).bind(file))?,
        };
    }
    let mut bytes = Vec::new();
    for (piece,) in pieces.iter().filter(|(piece,)| !piece.is_empty()) {
        zstd::stream::copy_decode(&piece[..], &mut bytes)
            .map_err(|error| database.damaged(error))?;
    }
    Ok(bytes)
}
