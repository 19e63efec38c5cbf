//! tdgrok's snapshots: a SQLite symbol graph, a Tantivy index, and every query.
//!
//! A [`Catalog`] is a folder of projects. It hands out a project's current [`Snapshot`], which
//! answers queries, and a [`Writer`], which builds the next one from a [`Graph`].
//!
//! Every call blocks and none needs an async runtime. A server runs each request's queries
//! together on a blocking thread.
//!
//! Each row uses only those below it.
//!
//! | Module | Job |
//! |---|---|
//! | `catalog` | Opens projects, and has those of another version rebuilt |
//! | `write` | Turns a graph into the rows of `migrations/`, and writes those that have changed |
//! | `selector`, `record_table` | Answers questions that take both a search and the records |
//! | `search`, `released` | Answers search queries; keeps the old names of queries working |
//! | `history` | Answers questions about git's commits |
//! | `snapshot` | Answers all other queries, with a handle for each subject |
//! | `inputs` | Reads the part of a snapshot that is stored for good, in any format |
//! | `snapshot_folder`, `project`, `manifest` | Publishes, verifies and deletes snapshots |
//! | `database`, `text_index`, `blob`, `cache`, `loading_thread`, `connections`, `health` | Reads SQLite, Tantivy and large values |
//! | `model`, `packed`, `source_text`, `text_packs`, `dialect_reference`, `omissions`, `spellings` | Defines what the writer and the queries share |

mod blob;
mod cache;
mod catalog;
mod connections;
mod database;
mod dialect_reference;
mod disk;
mod error;
mod excerpt;
mod format;
mod health;
mod history;
mod inputs;
mod loading_thread;
mod manifest;
mod model;
mod omissions;
mod packed;
mod paging;
pub mod paths;
mod progress;
mod project;
mod record_table;
mod released;
mod root_names;
mod search;
mod selector;
mod snapshot;
mod snapshot_folder;
mod source_text;
mod spellings;
mod temporary;
mod text_index;
mod text_packs;
mod write;

pub use blob::BlobId;
pub use catalog::{Catalog, Rebuilder};
pub use dialect_reference::{DialectMember, DialectReference, MemberPart};
pub use error::{Error, Result};
pub use excerpt::Excerpt;
pub use format::FORMAT;
pub use history::{
    ChangedRecords, Commit, DiffLine, Effect, FileCommit, FileDiff, History, HistoryRange, Hunk,
    LaterEdit, LineOrigin, OldText, RecordChange, RecordHistory, RootFailure,
};
pub use inputs::StoredInputs;
pub use model::{
    ACCESSOR_OF, AliasKind, EdgeKind, FileId, FileKind, FileType, Place, Role, RootId, SAME_RECORD,
    Severity, Summary, Symbol, SymbolId, SymbolKey, SymbolKind,
};
pub use omissions::Omission;
pub use paging::{Page, Paging};
pub use progress::{Progress, Silent};
pub use project::project_name;
pub use record_table::RecordRow;
pub use root_names::roots_named;
pub use search::{
    FileHits, FilePage, FileResults, Hit, LinePage, LineResults, Query, QueryError, Reason,
    SearchError, SearchFields, Searcher, Sort, Suggestion, SymbolMatch, SymbolMatches,
};
pub use selector::{CppLine, Selector};
pub use snapshot::{
    Alias, AssignmentView, Binding, BitChange, BitRun, Cause, Change, ClassDiff, CopyView,
    CrossReferences, Declaration, Diagnostic, DialectListing, Dialects, Diff, DiffFilter,
    DiffTotals, Evaluations, FieldDiff, FieldTotal, FieldView, File, FolderEntry, FrameView,
    GeneratedFrom, HopView, Inclusion, Line, Link, LinkShare, LinkTarget, MadeRecord, NamePiece,
    Occurrence, PassedValue, RecordDiff, RecordReader, RecordSide, RecordUser, RecordView,
    Reference, ReferenceQuery, Relation, Reordering, Roots, Sibling, Snapshot, Sources,
    SymbolTable, Target, Window, changed_records,
};
pub use source_text::SourceText;
pub use spellings::intrinsic_spellings;
pub use write::{
    Graph, HistoryDraft, Mention, NewCommit, NewDiagnostic, NewEdit, NewInstruction, NewPass,
    NewRoot, NewSymbol, PackedMentions, Writer,
};
