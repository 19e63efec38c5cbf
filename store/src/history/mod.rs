//! A range of git's commits, with the texts and the records that each changed.
//!
//! A snapshot stores it for good in `history/`, since only the repository could give it again.
//!
//! | Module | Job |
//! |---|---|
//! | `records`, `commit_diff` | The commits that changed a record; the lines and records of one commit |
//! | `blame`, `files` | The commit of each line; a file's commits and old texts |
//! | `log` | The commits and their edits, in memory |
//! | `stored` | What the writer and the queries share, with `schema.sql` |

mod blame;
mod commit_diff;
mod files;
mod log;
mod records;
pub(crate) mod stored;

pub use self::blame::LineOrigin;
pub use self::commit_diff::{ChangedRecords, DiffLine, FileDiff};
pub use self::files::{FileCommit, OldText};
pub use self::log::{Commit, History, RootFailure};
pub use self::records::{RecordChange, RecordHistory};
pub use self::stored::{Effect, HistoryRange, Hunk, LaterEdit};
