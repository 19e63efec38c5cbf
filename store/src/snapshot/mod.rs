//! One published snapshot. Each module here adds the queries of one subject, as methods of
//! [`Snapshot`]. To add a query, write it there, and export its answer's type below and in `lib.rs`.

mod check;
mod declaration;
mod diagnostics;
mod diff;
mod files;
mod names;
mod record_view;
mod records;
mod references;
mod relations;
mod relatives;
mod shares;
mod symbols;
mod targets;
mod text;

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use once_cell::sync::OnceCell;
use serde::Deserialize;
use sqlx::FromRow;
use sqlx::sqlite::SqliteRow;

pub use self::declaration::Declaration;
pub use self::diagnostics::Diagnostic;
pub use self::diff::{
    Change, Diff, DiffFilter, DiffTotals, FieldDiff, FieldTotal, RecordDiff, RecordSide,
};
use self::files::FileTable;
pub use self::files::{File, FolderEntry, Inclusion};
pub use self::record_view::{
    AssignmentView, Binding, BitRun, FieldView, FrameView, HopView, NamePiece, RecordReader,
    RecordView,
};
pub use self::records::RecordUser;
pub use self::references::{Occurrence, Reference, ReferenceQuery};
pub use self::relations::{GeneratedFrom, PassedValue, Relation};
pub use self::relatives::Sibling;
pub use self::shares::LinkShare;
pub use self::targets::Target;
pub(crate) use self::targets::target_names;
pub(crate) use self::text::RunText;
pub use self::text::{Line, Link, LinkTarget, Window};
use crate::blob::BlobId;
use crate::cache::Cache;
use crate::database::{Readers, Sql};
use crate::error::{Error, Result};
use crate::manifest::{self, Manifest};
use crate::model::{RootId, Summary};
use crate::packed::{self, Hierarchy};
use crate::project::ProjectFolder;
use crate::search::SearchIndex;

/// An immutable index of one project. Every method blocks, and any thread may call it.
pub struct Snapshot {
    project: String,
    name: String,
    location: PathBuf,
    manifest: Manifest,
    indexed_at: SystemTime,
    database: Readers,
    files: FileTable,
    targets: Vec<Target>,
    root_sets: Vec<Vec<RootId>>,
    names: OnceCell<String>,
    hierarchy: OnceCell<Hierarchy>,
    search_index: OnceCell<SearchIndex>,
    cache: Arc<Cache>,
    /// The manifest, with the shared lock that keeps the snapshot from being deleted.
    _lock: fs::File,
}

impl Snapshot {
    pub(crate) fn open(project: &ProjectFolder, name: &str, cache: Arc<Cache>) -> Result<Snapshot> {
        let location = project.snapshot(name);
        let mut bytes = Vec::new();
        let locked = fs::File::open(location.join(manifest::FILE_NAME)).and_then(|mut file| {
            file.lock_shared()?;
            file.read_to_end(&mut bytes)?;
            Ok((file.metadata()?.modified()?, file))
        });
        let (indexed_at, lock) = locked.map_err(|error| {
            Error::damaged(&project.name, format!("{}: {error}", manifest::FILE_NAME))
        })?;
        let (_, checksum) = name.split_once('-').unwrap_or_default();
        let manifest = Manifest::parse(&project.name, &bytes, checksum)?;
        manifest.check_sizes(&location).map_err(|cause| Error::damaged(&project.name, cause))?;

        let mut snapshot = Snapshot {
            project: project.name.clone(),
            name: name.to_owned(),
            database: Readers::new(&location),
            location,
            manifest,
            indexed_at,
            files: FileTable::default(),
            targets: Vec::new(),
            root_sets: Vec::new(),
            names: OnceCell::default(),
            hierarchy: OnceCell::default(),
            search_index: OnceCell::default(),
            cache,
            _lock: lock,
        };
        snapshot.files = snapshot.load_files()?;
        snapshot.targets = snapshot.load_targets()?;
        snapshot.root_sets = snapshot.load_root_sets()?;
        Ok(snapshot)
    }

    pub fn project(&self) -> &str {
        &self.project
    }

    /// A hash of all that went into the snapshot: equal ones give equal answers.
    pub fn fingerprint(&self) -> &str {
        &self.manifest.fingerprint
    }

    pub fn summary(&self) -> &Summary {
        &self.manifest.summary
    }

    pub fn indexed_at(&self) -> SystemTime {
        self.indexed_at
    }

    /// Its bytes on the disk.
    pub fn size(&self) -> u64 {
        self.manifest.size()
    }

    /// Its folder on the disk.
    pub fn location(&self) -> &Path {
        &self.location
    }

    /// What the indexer kept of its work on each root file.
    pub fn analyses(&self) -> Result<Vec<(String, BlobId)>> {
        self.rows(sqlx::query("SELECT path, blob FROM analyses"))
    }

    pub fn blob(&self, id: &BlobId) -> Result<Vec<u8>> {
        id.read(&self.location)
            .map_err(|error| self.damaged(format!("{}: {error}", id.path(Path::new("")).display())))
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn search_index(&self) -> Result<&SearchIndex> {
        let open = || SearchIndex::open(&self.location).map_err(|error| self.damaged(error));
        self.search_index.get_or_try_init(open)
    }

    pub(crate) fn fetch(&self, query: Sql<'_>) -> Result<Vec<SqliteRow>> {
        self.database.fetch(query).map_err(|error| self.damaged(error))
    }

    pub(crate) fn rows<T: for<'r> FromRow<'r, SqliteRow>>(&self, query: Sql<'_>) -> Result<Vec<T>> {
        let rows = self.fetch(query)?;
        rows.iter().map(T::from_row).collect::<Result<_, _>>().map_err(|error| self.damaged(error))
    }

    /// The one row of an aggregate, or of a table that has just one.
    pub(crate) fn row<T: for<'r> FromRow<'r, SqliteRow>>(&self, query: Sql<'_>) -> Result<T> {
        self.rows(query)?.pop().ok_or_else(|| self.damaged("a row is missing"))
    }

    pub(crate) fn damaged(&self, cause: impl ToString) -> Error {
        Error::damaged(&self.project, cause)
    }

    fn unpack<'a, T: Deserialize<'a>>(&self, bytes: &'a [u8]) -> Result<T> {
        postcard::from_bytes(bytes).map_err(|error| self.damaged(error))
    }

    pub(crate) fn parse_json<'a, T: Deserialize<'a>>(&self, json: &'a str) -> Result<T> {
        serde_json::from_str(json).map_err(|error| self.damaged(error))
    }

    fn decompress(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        packed::decompress(bytes).map_err(|error| self.damaged(error))
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Snapshot").field(&self.location).finish()
    }
}
