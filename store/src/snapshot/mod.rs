//! One published snapshot. Each module here has the queries of one subject, as methods of a small
//! handle that [`Snapshot`] gives out. To add a query, write it on its subject's handle, and export
//! its answer's type below and in `lib.rs`.

mod check;
mod cross_references;
mod diagnostics;
mod dialects;
mod evaluations;
mod roots;
mod sources;
mod symbols;

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use once_cell::sync::OnceCell;
use serde::Deserialize;

pub use self::cross_references::{
    CrossReferences, GeneratedFrom, LinkShare, Occurrence, PassedValue, Reference, ReferenceQuery,
    Relation,
};
pub use self::diagnostics::Diagnostic;
use self::dialects::DialectTable;
pub use self::dialects::{DialectListing, Dialects};
pub use self::evaluations::{
    AssignmentView, Binding, BitRun, Change, CopyView, Diff, DiffFilter, DiffTotals, Evaluations,
    FieldDiff, FieldTotal, FieldView, FrameView, HopView, MadeRecord, NamePiece, RecordDiff,
    RecordReader, RecordSide, RecordUser, RecordView, Sibling,
};
use self::roots::RootTable;
pub use self::roots::{Roots, Target};
use self::sources::FileTable;
pub(crate) use self::sources::RunText;
pub use self::sources::{File, FolderEntry, Inclusion, Line, Link, LinkTarget, Sources, Window};
pub use self::symbols::{Alias, Declaration, SymbolTable};
use crate::blob::BlobId;
use crate::cache::Cache;
use crate::database::Database;
use crate::error::Result;
use crate::model::Summary;
use crate::packed::Hierarchy;
use crate::snapshot_folder::SnapshotFolder;
use crate::temporary::TemporaryFolder;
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
/// | MLIR's dialects | [`Snapshot::dialects`] |
/// | Text and names that match a query | [`Snapshot::search`] |
pub struct Snapshot {
    pub(crate) folder: SnapshotFolder,
    pub(crate) database: Database,
    summary: Summary,
    files: FileTable,
    roots: RootTable,
    dialects: DialectTable,
    names: OnceCell<String>,
    hierarchy: OnceCell<Hierarchy>,
    search_index: OnceCell<SearchIndex>,
    cache: Arc<Cache>,
    /// This is set if the snapshot was rebuilt outside the data folder. It has the published
    /// snapshot that this one stands for, and it comes last so that it is deleted last.
    pub(crate) stand_in: Option<(SnapshotFolder, TemporaryFolder)>,
}

impl Snapshot {
    /// The folder's manifest must be readable by this build.
    pub(crate) fn open(folder: SnapshotFolder, cache: Arc<Cache>) -> Result<Snapshot> {
        folder.manifest.check_sizes(&folder.path).map_err(|cause| folder.damaged(cause))?;
        let database = Database::new(&folder.project, &folder.path);
        let summary = Summary::deserialize(&folder.manifest.summary);
        let mut snapshot = Snapshot {
            summary: summary.map_err(|error| folder.damaged(error))?,
            files: FileTable::load(&database)?,
            folder,
            database,
            roots: RootTable::default(),
            dialects: DialectTable::default(),
            names: OnceCell::default(),
            hierarchy: OnceCell::default(),
            search_index: OnceCell::default(),
            cache,
            stand_in: None,
        };
        snapshot.roots = RootTable::load(&snapshot.database, snapshot.sources())?;
        Ok(snapshot)
    }

    pub fn project(&self) -> &str {
        &self.folder.project
    }

    /// A hash of all that went into the snapshot: equal ones give equal answers.
    pub fn fingerprint(&self) -> &str {
        &self.folder.manifest.stamp.fingerprint
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// When its tree was read. A rebuild does not change this.
    pub fn indexed_at(&self) -> SystemTime {
        self.folder.indexed_at
    }

    /// How many bytes it takes in the data folder.
    pub fn size(&self) -> u64 {
        self.published().manifest.size()
    }

    /// Where it is in the data folder. That outlasts a copy that was rebuilt in a temporary one.
    pub fn location(&self) -> &Path {
        &self.published().path
    }

    /// What the indexer kept of its work on each root file.
    pub fn analyses(&self) -> Result<Vec<(String, BlobId)>> {
        self.database.rows(sqlx::query("SELECT path, blob FROM analyses"))
    }

    pub fn blob(&self, id: &BlobId) -> Result<Vec<u8>> {
        id.read(&self.folder.path).map_err(|error| {
            self.database.damaged(format!("{}: {error}", id.path(Path::new("")).display()))
        })
    }

    pub(crate) fn published(&self) -> &SnapshotFolder {
        self.stand_in.as_ref().map_or(&self.folder, |(published, _)| published)
    }

    pub(crate) fn search_index(&self) -> Result<&SearchIndex> {
        let open =
            || SearchIndex::open(&self.folder.path).map_err(|error| self.database.damaged(error));
        self.search_index.get_or_try_init(open)
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Snapshot").field(&self.folder.path).finish()
    }
}
