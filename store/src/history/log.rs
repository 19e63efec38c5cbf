//! A history's commits and their edits, which are read once and kept in memory.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use time::format_description::well_known::Rfc3339;
use time::{OffsetDateTime, UtcOffset};
use utoipa::ToSchema;

use super::stored::{self, HistoryRange};
use crate::database::Database;
use crate::error::{Error, Result};
use crate::snapshot::Snapshot;

/// git takes no fewer digits of a hash.
const SHORTEST_HASH: usize = 4;
/// About what a commit or an edit takes in memory, but for a message.
const BYTES_OF_ROW: usize = 300;

/// A snapshot's history. It is empty if the project was indexed without one.
pub struct History<'s> {
    pub(super) snapshot: &'s Snapshot,
    pub(super) log: Arc<Log>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Commit {
    pub hash: String,
    /// They need not be in the range.
    pub parents: Vec<String>,
    pub author: String,
    pub email: String,
    /// The author's time, in seconds since 1970.
    pub time: i64,
    /// The same in RFC 3339, in the author's zone.
    pub date: String,
    pub message: String,
    pub tags: Vec<String>,
    /// It is not known what it did to the records of these roots.
    pub failures: Vec<RootFailure>,
    pub(super) commit_time: i64,
}

#[derive(Clone, Debug, Serialize, ToSchema, sqlx::FromRow)]
#[non_exhaustive]
pub struct RootFailure {
    #[sqlx(rename = "commit_hash")]
    pub commit: String,
    pub root: String,
    #[serde(skip)]
    pub(super) target: Option<String>,
    pub message: String,
}

/// Commits are numbered by their place in the range, from the newest.
pub(super) struct Log {
    pub(super) database: Database,
    pub(super) range: HistoryRange,
    pub(super) commits: Vec<Commit>,
    pub(super) numbers: FxHashMap<String, usize>,
    /// Each commit's edits, by path.
    pub(super) edits: Vec<BTreeMap<String, Vec<Edit>>>,
}

/// How a file differs from one parent's.
pub(super) struct Edit {
    pub(super) parent: usize,
    pub(super) old_path: Option<String>,
    pub(super) old: Option<String>,
    pub(super) new: Option<String>,
}

impl Snapshot {
    pub fn has_history(&self) -> bool {
        self.folder.manifest.files.iter().any(|it| it.path == stored::RANGE)
    }

    pub fn history(&self) -> Result<History<'_>> {
        Ok(History { snapshot: self, log: self.cached(|| Log::read(self))? })
    }
}

impl History<'_> {
    /// They are newest first.
    pub fn commits(&self) -> &[Commit] {
        &self.log.commits
    }

    /// What it is known to lack.
    pub fn notes(&self) -> Vec<String> {
        if !self.snapshot.has_history() {
            return vec![self.lack()];
        }
        let is_cut = |it: &Commit| it.parents.iter().any(|it| !self.log.numbers.contains_key(it));
        let is_partial = self.commits().is_empty() || self.commits().iter().any(is_cut);
        let range = format!("only the commits of `--history {}` are kept", self.log.range.range);
        is_partial.then_some(range).into_iter().chain(self.log.range.notes.clone()).collect()
    }

    /// Takes a hash or its start, a tag, or `HEAD` for the newest.
    pub fn commit(&self, name: &str) -> Result<&Commit> {
        let hash = self.hash_of(name)?;
        let outside = || self.outside(name);
        Ok(&self.log.commits[*self.log.numbers.get(hash).ok_or_else(outside)?])
    }

    /// The parents just outside the range count too, since their files are known.
    pub(super) fn hash_of(&self, name: &str) -> Result<&str> {
        let (name, range) = (name.trim(), &self.log.range);
        if !self.snapshot.has_history() {
            return Err(Error::Invalid(self.lack()));
        }
        let tagged = range.tags.iter().find(|it| it.1.iter().any(|tag| tag == name));
        if let Some(hash) = tagged.map(|it| it.0).or((name == "HEAD").then_some(&range.tip)) {
            return Ok(hash);
        }
        let start = name.to_ascii_lowercase();
        let known = self.commits().iter().flat_map(|it| [&it.hash].into_iter().chain(&it.parents));
        let mut fitting = known.filter(|it| start.len() >= SHORTEST_HASH && it.starts_with(&start));
        let first = fitting.next().ok_or_else(|| self.outside(name))?;
        if fitting.any(|other| other != first) {
            return Err(Error::Invalid(format!(
                "several commits start with `{name}`; give more digits"
            )));
        }
        Ok(first)
    }

    fn outside(&self, name: &str) -> Error {
        let tags = self.log.range.tags.values().flatten().map(String::as_str);
        Error::unknown("commit in the kept history", name.trim(), tags)
    }

    fn lack(&self) -> String {
        format!("`{}` has no history; index it with `--history`", self.snapshot.project())
    }
}

impl PartialEq for Commit {
    fn eq(&self, other: &Commit) -> bool {
        self.hash == other.hash
    }
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.trim_start().lines().next().unwrap_or_default()
    }
}

impl Log {
    fn read(snapshot: &Snapshot) -> Result<(Log, usize)> {
        let folder = &snapshot.folder.path;
        let database = Database::at(snapshot.project(), folder.join(stored::DATABASE));
        let (range, commits, numbers, edits) = Default::default();
        let mut log = Log { database, range, commits, numbers, edits };
        if !snapshot.has_history() {
            return Ok((log, 0));
        }
        let path = folder.join(stored::RANGE);
        let range = fs::read_to_string(&path).map_err(|it| log.database.cannot_read(&path, &it))?;
        log.range = log.database.parse_json(&range)?;
        log.numbers = log.range.commits.iter().cloned().zip(0..).collect();
        log.read_commits()?;
        let messages: usize = log.commits.iter().map(|it| it.message.len()).sum();
        let size = messages + (log.read_edits()? + log.commits.len()) * BYTES_OF_ROW;
        Ok((log, size))
    }

    fn read_commits(&mut self) -> Result<()> {
        type Row = (String, String, String, String, i64, i32, i64, String);
        let rows: Vec<Row> = self.database.rows(sqlx::query("SELECT * FROM commits"))?;
        for (hash, parents, author, email, time, zone, commit_time, message) in rows {
            self.commits.push(Commit {
                parents: self.database.parse_json(&parents)?,
                tags: self.range.tags.get(&hash).cloned().unwrap_or_default(),
                date: date(time, zone).unwrap_or_default(),
                failures: Vec::new(),
                hash,
                author,
                email,
                time,
                message,
                commit_time,
            });
        }
        self.commits.sort_by_cached_key(|it| self.numbers.get(&it.hash).copied());
        if !self.commits.iter().map(|it| &it.hash).eq(&self.range.commits) {
            return Err(self.database.damaged("its commits are not those of its range"));
        }
        for failure in self
            .database
            .rows::<RootFailure>(sqlx::query("SELECT * FROM failures ORDER BY root"))?
        {
            let number = self.number(&failure.commit)?;
            self.commits[number].failures.push(failure);
        }
        Ok(())
    }

    /// Tells how many there are.
    fn read_edits(&mut self) -> Result<usize> {
        type Row = (String, String, u32, Option<String>, Option<String>, Option<String>);
        let query = sqlx::query("SELECT path, commit_hash, parent, old_path, old, new FROM edits");
        let rows: Vec<Row> = self.database.rows(query)?;
        let count = rows.len();
        self.edits.resize_with(self.commits.len(), BTreeMap::new);
        for (path, commit, parent, old_path, old, new) in rows {
            let (number, parent) = (self.number(&commit)?, parent as usize);
            self.edits[number].entry(path).or_default().push(Edit { parent, old_path, old, new });
        }
        Ok(count)
    }

    pub(super) fn number(&self, hash: &str) -> Result<usize> {
        self.numbers.get(hash).copied().ok_or_else(|| self.database.damaged("a commit is missing"))
    }

    pub(super) fn edit(&self, commit: usize, path: &str, parent: usize) -> Option<&Edit> {
        self.edits[commit].get(path)?.iter().find(|it| it.parent == parent)
    }

    /// The files in which a commit differs from every parent, so a clean merge has none.
    pub(super) fn own_paths(&self, commit: usize) -> impl Iterator<Item = &str> {
        let parents = self.commits[commit].parents.len();
        self.edits[commit].iter().filter(move |it| it.1.len() >= parents).map(|it| it.0.as_str())
    }
}

fn date(time: i64, zone: i32) -> Option<String> {
    let zone = UtcOffset::from_whole_seconds(zone).unwrap_or(UtcOffset::UTC);
    OffsetDateTime::from_unix_timestamp(time).ok()?.checked_to_offset(zone)?.format(&Rfc3339).ok()
}
