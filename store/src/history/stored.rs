//! The parts of a history that are stored as JSON. No field may be renamed or given a new meaning,
//! here or in the types of a diff that an [`Effect`] holds.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::snapshot::{Cause, Change, ClassDiff, FieldDiff};

pub(crate) const FOLDER: &str = "history";
pub(crate) const DATABASE: &str = "history/commits.sqlite";
pub(crate) const RANGE: &str = "history/range.json";
pub(crate) const SCHEMA: &str = include_str!("schema.sql");

/// Which commits a snapshot has, and how its files differ from the newest of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HistoryRange {
    /// The range or the count, as the user gave it.
    pub range: String,
    /// It stands for all the options that decide what is kept of a commit.
    pub settings: String,
    /// The commit at which the range ends, even if the range is empty.
    pub tip: String,
    /// The hashes, newest first. None comes after one of its parents.
    pub commits: Vec<String>,
    /// The tags of each commit that has any.
    pub tags: BTreeMap<String, Vec<String>>,
    /// The files that are not as the tip has them, by path.
    pub later: BTreeMap<String, LaterEdit>,
    /// Whether those differences are only the working tree's.
    pub is_later_uncommitted: bool,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LaterEdit {
    /// The hash of the tip's text, if the tip has the file.
    pub old: Option<String>,
    pub hunks: Option<Vec<Hunk>>,
}

/// Some lines that took the place of others: the old start and length, then the new. Lines count from 0.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Hunk(pub [u32; 4]);

/// What a commit did to a record.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Effect {
    pub change: Change,
    pub fields: Vec<FieldDiff>,
    pub classes: Vec<ClassDiff>,
    /// The edited line behind it, as that commit has it.
    pub cause: Option<Cause>,
    /// If the commits just before do not evaluate, this is the last that does.
    pub since: Option<String>,
}

impl Hunk {
    pub(crate) fn before(self) -> Range<usize> {
        self.0[0] as usize..self.0[0] as usize + self.0[1] as usize
    }

    pub(crate) fn after(self) -> Range<usize> {
        self.0[2] as usize..self.0[2] as usize + self.0[3] as usize
    }
}

pub(crate) fn has_file(path: &str) -> bool {
    crate::paths::is_below(path, FOLDER)
}

pub(crate) fn record_key(name: &str) -> i64 {
    xxh3_64(name.as_bytes()).cast_signed()
}

/// Each keeps its end.
pub(crate) fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}
