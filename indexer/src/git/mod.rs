//! Reading a git repository. Nothing here writes to it or to its checkout.
//!
//! | Module | Job |
//! |---|---|
//! | `renames`, `hunks` | Pairs removed files with added ones, and lines with lines, as git does |
//! | `range` | The commits that a range or a count means |
//! | `revision` | The files of one commit |
//! | `repository` | Objects, and the differences between two trees |

mod hunks;
mod range;
mod renames;
mod repository;
mod revision;

pub(crate) use self::hunks::hunks;
pub(crate) use self::renames::renames;
pub(crate) use self::repository::{Difference, Entry, Repository};
pub(crate) use self::revision::Revision;
