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

use std::any::Any;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use serde::Deserialize;

pub use self::cross_references::{
    CrossReferences, GeneratedFrom, LinkShare, Occurrence, PassedValue, Reference, ReferenceQuery,
    Relation,
};
pub use self::diagnostics::Diagnostic;
use self::dialects::DialectTable;
pub use self::dialects::{DialectListing, Dialects};
pub(crate) use self::evaluations::identity;
pub use self::evaluations::{
    AssignmentView, Binding, BitChange, BitRun, Cause, Change, ClassDiff, CopyView, Diff,
    DiffFilter, DiffTotals, Evaluations, FieldDiff, FieldTotal, FieldView, FrameView, HopView,
    MadeRecord, NamePiece, RecordDiff, RecordReader, RecordSide, RecordUser, RecordView,
    Reordering, Sibling, changed_records,
};
use self::roots::RootTable;
pub use self::roots::{Roots, Target};
use self::sources::FileTable;
pub(crate) use self::sources::RunText;
pub use self::sources::{File, FolderEntry, Inclusion, Line, Link, LinkTarget, Sources, Window};
pub use self::symbols::{Alias, Declaration, SymbolTable};
use crate::blob::BlobId;
use crate::cache::{Cache, Key};
use crate::database::Database;
use crate::error::{Error, Result};
use crate::model::Summary;
use crate::snapshot_folder::SnapshotFolder;
use crate::temporary::TemporaryFolder;
use crate::text_index::{self, SearchIndex};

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
/// | git's commits | [`Snapshot::history`] |
/// | Text and names that match a query | [`Snapshot::search`] |
pub struct Snapshot {
    pub(crate) folder: SnapshotFolder,
    pub(crate) database: Database,
    summary: Summary,
    files: FileTable,
    roots: RootTable,
    dialects: DialectTable,
    /// It comes with the times at which its files had been written when they were verified.
    search_index: Mutex<Option<(Arc<SearchIndex>, Vec<SystemTime>)>>,
    cache: Arc<Cache>,
    /// This is set if the snapshot was rebuilt outside the data folder. It has the published
    /// snapshot that this one stands for, and it comes last so that it is deleted last.
    pub(crate) stand_in: Option<(SnapshotFolder, TemporaryFolder)>,
}

impl Snapshot {
    /// The folder's manifest must be readable by this build.
    pub(crate) fn open(folder: SnapshotFolder, cache: Arc<Cache>) -> Result<Snapshot> {
        folder.check_sizes()?;
        let database = Database::new(&folder.project, &folder.path);
        let summary = Summary::deserialize(&folder.manifest.summary);
        let mut snapshot = Snapshot {
            summary: summary.map_err(|error| folder.damaged(error))?,
            files: FileTable::load(&database)?,
            folder,
            database,
            roots: RootTable::default(),
            dialects: DialectTable::default(),
            search_index: Mutex::default(),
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
        let folder = &self.folder.path;
        id.read(folder).map_err(|error| self.database.cannot_read(&id.path(folder), &error))
    }

    pub(crate) fn published(&self) -> &SnapshotFolder {
        self.stand_in.as_ref().map_or(&self.folder, |(published, _)| published)
    }

    /// Tantivy answers from an altered file wrongly and with no word, and a mapped file that has
    /// been cut ends the process. So its files are verified first, and again if they were written.
    pub(crate) fn search_index(&self) -> Result<Arc<SearchIndex>> {
        let failed = |error| self.database.health.failed(error);
        let times = self.folder.write_times(text_index::has_file).map_err(failed)?;
        if let Some((index, _)) = self.search_index.lock().as_ref().filter(|it| it.1 == times) {
            return Ok(Arc::clone(index));
        }
        self.folder.check_contents(text_index::has_file).map_err(failed)?;
        let hashes = self.sources().files().iter().map(|file| file.hash);
        let index =
            SearchIndex::open(&self.folder.path, hashes).map(Arc::new).map_err(|cause| {
                failed(Error::Unreadable {
                    project: self.project().into(),
                    cause: cause.to_string(),
                })
            })?;
        *self.search_index.lock() = Some((Arc::clone(&index), times));
        Ok(index)
    }

    /// Something that is made from the whole snapshot. `load` gives it with its size in bytes.
    pub(crate) fn cached<T: Any + Send + Sync>(
        &self,
        load: impl FnOnce() -> Result<(T, usize)>,
    ) -> Result<Arc<T>> {
        self.cache.get_or_load(Key::of(&self.id()), load)
    }

    /// Whether it has a use for what the cache has made from this blob.
    pub(crate) fn uses(&self, blob: &BlobId) -> bool {
        *blob == self.id() || self.roots().have_blob(blob)
    }

    fn id(&self) -> BlobId {
        BlobId::of(self.folder.path.as_os_str().as_encoded_bytes())
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Snapshot").field(&self.folder.path).finish()
    }
}
