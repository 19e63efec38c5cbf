//! One published snapshot. Each module here has the queries of one subject, as methods of a small
//! handle that [`Snapshot`] gives out. To add a query, write it on its subject's handle, and export
//! its answer's type below and in `lib.rs`.

mod check;
mod cross_references;
mod diagnostics;
mod evaluations;
mod roots;
mod sources;
mod symbols;

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use once_cell::sync::OnceCell;

pub use self::cross_references::{
    CrossReferences, GeneratedFrom, LinkShare, Occurrence, PassedValue, Reference, ReferenceQuery,
    Relation,
};
pub use self::diagnostics::Diagnostic;
pub use self::evaluations::{
    AssignmentView, Binding, BitRun, Change, Diff, DiffFilter, DiffTotals, Evaluations, FieldDiff,
    FieldTotal, FieldView, FrameView, HopView, NamePiece, RecordDiff, RecordReader, RecordSide,
    RecordUser, RecordView, Sibling,
};
use self::roots::RootTable;
pub use self::roots::{Roots, Target};
use self::sources::FileTable;
pub(crate) use self::sources::RunText;
pub use self::sources::{File, FolderEntry, Inclusion, Line, Link, LinkTarget, Sources, Window};
pub use self::symbols::{Declaration, SymbolTable};
use crate::blob::BlobId;
use crate::cache::Cache;
use crate::database::Database;
use crate::error::{Error, Result};
use crate::manifest::{self, Manifest};
use crate::model::Summary;
use crate::packed::Hierarchy;
use crate::project::ProjectFolder;
use crate::text_index::SearchIndex;

/// An immutable index of one project. Every method blocks, and any thread may call it.
///
/// | To ask about | Call |
/// |---|---|
/// | Files, folders and their text | [`Snapshot::sources`] |
/// | Symbols, by id, name or place | [`Snapshot::symbol_table`] |
/// | Uses of symbols, and relations between them | [`Snapshot::cross_references`] |
/// | Root files and targets | [`Snapshot::roots`] |
/// | A root's records and instruction set | [`Snapshot::evaluations`] |
/// | Text and names that match a query | [`Snapshot::search`] |
pub struct Snapshot {
    project: String,
    name: String,
    location: PathBuf,
    manifest: Manifest,
    indexed_at: SystemTime,
    pub(crate) database: Database,
    files: FileTable,
    roots: RootTable,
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
            database: Database::new(&project.name, &location),
            location,
            manifest,
            indexed_at,
            files: FileTable::default(),
            roots: RootTable::default(),
            names: OnceCell::default(),
            hierarchy: OnceCell::default(),
            search_index: OnceCell::default(),
            cache,
            _lock: lock,
        };
        snapshot.files = FileTable::load(&snapshot.database)?;
        snapshot.roots = RootTable::load(&snapshot.database, snapshot.sources())?;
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
        self.database.rows(sqlx::query("SELECT path, blob FROM analyses"))
    }

    pub fn blob(&self, id: &BlobId) -> Result<Vec<u8>> {
        id.read(&self.location).map_err(|error| {
            self.database.damaged(format!("{}: {error}", id.path(Path::new("")).display()))
        })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn search_index(&self) -> Result<&SearchIndex> {
        let open =
            || SearchIndex::open(&self.location).map_err(|error| self.database.damaged(error));
        self.search_index.get_or_try_init(open)
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Snapshot").field(&self.location).finish()
    }
}
