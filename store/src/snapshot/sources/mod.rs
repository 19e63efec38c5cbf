//! Files, folders, and the links between files.

mod text;

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

pub(crate) use self::text::RunText;
pub use self::text::{Line, Link, LinkTarget, Window};
use crate::database::Database;
use crate::error::{Error, Result};
use crate::model::{FileId, FileKind, FileType, Place, RunId};
use crate::packed::{PackedEntry, RunLayout};
use crate::paths::file_name;
use crate::snapshot::Snapshot;
use crate::text_index::{Need, words};

/// The files of a snapshot, and their text.
#[derive(Clone, Copy)]
pub struct Sources<'s> {
    snapshot: &'s Snapshot,
}

/// An indexed file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct File {
    pub id: FileId,
    #[schema(value_type = String)]
    pub path: Arc<str>,
    #[serde(skip)]
    pub kind: FileKind,
    #[serde(rename = "kind")]
    pub file_type: FileType,
    pub size: u64,
    pub lines: u32,
    pub errors: u32,
    #[serde(skip)]
    pub(crate) hash: u64,
    #[serde(skip)]
    pub(crate) has_original: bool,
    /// Where its first frame is in its text pack.
    #[serde(skip)]
    pub(crate) offset: u64,
    #[serde(skip)]
    pub(crate) runs: RunLayout,
}

/// A file, or a folder with the totals of everything below it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct FolderEntry {
    pub name: String,
    /// This is `None` for a folder.
    pub file: Option<FileId>,
    pub files: usize,
    pub size: u64,
    pub lines: u64,
    pub errors: u32,
}

/// An `include` or `#include` of an indexed file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Inclusion {
    /// The quoted name in the including file.
    pub place: Place,
    #[schema(value_type = String)]
    pub target: Arc<str>,
}

/// This is held in memory, since nearly every answer needs paths.
#[derive(Default)]
pub(super) struct FileTable {
    by_id: Vec<File>,
    by_path: Vec<FileId>,
}

impl Snapshot {
    pub fn sources(&self) -> Sources<'_> {
        Sources { snapshot: self }
    }
}

impl FileTable {
    pub(super) fn load(database: &Database) -> Result<FileTable> {
        let (packed,): (Vec<u8>,) = database.row(sqlx::query("SELECT packed FROM file_list"))?;
        let packed = database.decompress(&packed)?;
        let file = |(id, entry): (u32, PackedEntry<'_>)| {
            let PackedEntry { path, file_type, size, errors, hash, has_original, offset, runs } =
                entry;
            let (id, path, kind) = (FileId(id), path.into(), file_type.kind());
            let lines = runs.lines;
            File {
                id,
                path,
                kind,
                file_type,
                size,
                lines,
                errors,
                hash,
                has_original,
                offset,
                runs,
            }
        };
        let by_id: Vec<File> =
            (0..).zip(database.unpack::<Vec<PackedEntry<'_>>>(&packed)?).map(file).collect();
        let mut by_path: Vec<FileId> = by_id.iter().map(|file| file.id).collect();
        by_path.sort_by_key(|id| &by_id[id.index()].path);
        Ok(FileTable { by_id, by_path })
    }
}

impl File {
    pub(crate) fn run_ids(&self) -> impl Iterator<Item = RunId> + use<> {
        let file = self.id;
        (0..self.runs.starts.len()).map(move |number| RunId::new(file, number))
    }

    pub(crate) fn run_of_line(&self, line: u32) -> RunId {
        let runs_so_far = self.runs.starts.partition_point(|&start| start <= line);
        RunId::new(self.id, runs_so_far.saturating_sub(1))
    }
}

impl<'s> Sources<'s> {
    /// Every file, in order of id.
    pub fn files(self) -> &'s [File] {
        &self.snapshot.files.by_id
    }

    /// # Panics
    /// If the id is not from this snapshot.
    pub fn file_by_id(self, id: FileId) -> &'s File {
        &self.snapshot.files.by_id[id.index()]
    }

    pub fn find_file(self, path: &str) -> Option<&'s File> {
        self.files_from(path).next().filter(|file| *file.path == *path)
    }

    /// Unlike [`Sources::find_file`], this fails with the paths that may have been meant.
    pub fn file(self, path: &str) -> Result<&'s File> {
        self.find_file(path).ok_or_else(|| {
            let paths = || self.files().iter().map(|file| &*file.path);
            let moved = paths().filter(|known| file_name(known) == file_name(path));
            match moved.take(5).map(str::to_owned).collect::<Vec<_>>() {
                nearest if nearest.is_empty() => Error::unknown("file", path, paths()),
                nearest => Error::UnknownName { what: "file", name: path.to_owned(), nearest },
            }
        })
    }

    /// What a folder holds, folders first. The top folder's path is empty.
    pub fn folder(self, path: &str) -> Option<Vec<FolderEntry>> {
        let path = path.trim_matches('/');
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        let mut entries: Vec<FolderEntry> = Vec::new();
        for file in self.files_from(&prefix) {
            let Some(below) = file.path.strip_prefix(&prefix) else { break };
            let (name, id) =
                below.split_once('/').map_or((below, Some(file.id)), |it| (it.0, None));
            let entry = match entries.last_mut() {
                Some(entry) if entry.name == name => entry,
                _ => entries.push_mut(FolderEntry { name: name.into(), ..FolderEntry::default() }),
            };
            entry.file = id;
            entry.files += 1;
            entry.size += file.size;
            entry.lines += u64::from(file.lines);
            entry.errors += file.errors;
        }
        entries.sort_by_cached_key(|entry| (entry.file.is_some(), entry.name.to_lowercase()));
        (path.is_empty() || !entries.is_empty()).then_some(entries)
    }

    /// The files that may hold one of these names, in order. None that does is left out.
    pub fn files_with_any<'n>(self, names: impl Iterator<Item = &'n str>) -> Result<Vec<FileId>> {
        let need =
            |name| Need::All(words(name).map(|it| Need::Word(it.to_ascii_lowercase())).collect());
        let runs =
            self.snapshot.search_index()?.runs_with(&Need::Any(names.map(need).collect()))?;
        let mut files: Vec<FileId> = runs.into_iter().map(RunId::file).collect();
        files.dedup();
        Ok(files)
    }

    pub fn includes(self, file: FileId) -> Result<Vec<Inclusion>> {
        self.inclusions("SELECT file, line, column, target FROM includes WHERE file = ?", file)
    }

    pub fn included_by(self, file: FileId) -> Result<Vec<Inclusion>> {
        self.inclusions("SELECT file, line, column, target FROM includes WHERE target = ?", file)
    }

    /// The comments in generated code that name this line.
    pub fn cited_by(self, file: FileId, line: u32) -> Result<Vec<Place>> {
        let sql = "SELECT file, line, column FROM citations WHERE target = ? AND target_line = ?";
        let rows = self.snapshot.database.rows(sqlx::query(sql).bind(file).bind(line))?;
        rows.into_iter().map(|(file, line, column)| self.place(file, line, column)).collect()
    }

    pub(crate) fn place(self, file: FileId, line: u32, column: u32) -> Result<Place> {
        Ok(Place { path: Arc::clone(&self.stored_file(file)?.path), line, column })
    }

    /// The file of an id that was read from the disk, and so may be wrong.
    pub(crate) fn stored_file(self, id: FileId) -> Result<&'s File> {
        self.files()
            .get(id.index())
            .ok_or_else(|| self.snapshot.database.damaged(format!("file {id} is missing")))
    }

    /// The files whose paths sort at or after `path`, in that order.
    fn files_from(self, path: &str) -> impl Iterator<Item = &'s File> {
        let first =
            self.snapshot.files.by_path.partition_point(|&id| *self.file_by_id(id).path < *path);
        self.snapshot.files.by_path[first..].iter().map(move |&id| self.file_by_id(id))
    }

    fn inclusions(self, sql: &'static str, file: FileId) -> Result<Vec<Inclusion>> {
        let rows = self.snapshot.database.rows(sqlx::query(sql).bind(file))?.into_iter();
        rows.map(|(file, line, column, target)| {
            let target = Arc::clone(&self.stored_file(target)?.path);
            Ok(Inclusion { place: self.place(file, line, column)?, target })
        })
        .collect()
    }
}
