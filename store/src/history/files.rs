//! The commits of a file or a folder, and a file's text at any of them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::log::{Commit, History};
use super::stored::{Hunk, lines};
use crate::error::{Error, Result};
use crate::model::FileId;
use crate::paths::is_below;

/// A commit in the history of a file or a folder.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FileCommit<'h> {
    pub commit: &'h Commit,
    /// What it was called then.
    pub path: &'h str,
    /// Whether that commit has a file at that path.
    pub has_file: bool,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OldText {
    /// The whole hash of the commit.
    pub commit: String,
    /// What the file was called then.
    pub path: String,
    pub bytes: Vec<u8>,
}

impl History<'_> {
    /// They are newest first. A file's are those of `git log --follow`, and it may be a removed one.
    pub fn of_path<'h>(&'h self, path: &'h str) -> Result<Vec<FileCommit<'h>>> {
        let (log, sources) = (&*self.log, self.snapshot.sources());
        let entry = |(number, path): (usize, &'h str)| FileCommit {
            commit: &log.commits[number],
            path,
            has_file: log.edits[number].get(path).is_some_and(|it| it[0].new.is_some()),
        };
        if sources.find_file(path).is_some() || log.edits.iter().any(|it| it.contains_key(path)) {
            let changes = self.trail(path).into_iter().filter(|it| it.2);
            return Ok(changes.map(|it| entry((it.0, it.1))).collect());
        }
        let is_changed =
            |&number: &usize| path.is_empty() || log.own_paths(number).any(|it| is_below(it, path));
        let numbers = Vec::from_iter((0..log.commits.len()).filter(is_changed));
        if numbers.is_empty() && sources.folder(path).is_none() {
            sources.file(path)?;
        }
        Ok(numbers.into_iter().map(|number| entry((number, path))).collect())
    }

    /// The files that a commit changed itself, in order.
    pub fn paths_of(&self, commit: &Commit) -> Vec<&str> {
        self.log
            .numbers
            .get(&commit.hash)
            .into_iter()
            .flat_map(|&it| self.log.own_paths(it))
            .collect()
    }

    /// `path` is the file's name now, or else at that commit.
    pub fn old_text(&self, path: &str, revision: &str) -> Result<OldText> {
        let commit = self.hash_of(revision)?.to_owned();
        let number = self.log.numbers.get(&commit).copied();
        let earlier = self.trail(path).into_iter().find(|it| Some(it.0) == number).map(|it| it.1);
        for path in [path].into_iter().chain(earlier) {
            if let Some(bytes) = self.bytes_at(path, &commit)? {
                return Ok(OldText { commit, path: path.to_owned(), bytes });
            }
        }
        Err(Error::unknown("file at that commit", path, std::iter::empty()))
    }

    /// Each commit on a file's way back, with the file's name there and whether it changed the file.
    /// Of a merge, only a parent that has the same file is followed, if there is one.
    pub(super) fn trail<'h>(&'h self, path: &'h str) -> Vec<(usize, &'h str, bool)> {
        let (log, mut trail) = (&*self.log, Vec::new());
        let mut pending =
            BTreeSet::from_iter(log.numbers.get(&log.range.tip).map(|&it| (it, path)));
        while let Some((number, path)) = pending.pop_first() {
            let parents = &log.commits[number].parents;
            let same = (0..parents.len().max(1)).find(|&it| log.edit(number, path, it).is_none());
            trail.push((number, path, same.is_none()));
            for (position, parent) in parents.iter().enumerate() {
                let earlier =
                    log.edit(number, path, position).and_then(|it| it.old_path.as_deref());
                let followed =
                    log.numbers.get(parent).filter(|_| same.is_none_or(|it| it == position));
                pending.extend(followed.map(|&it| (it, earlier.unwrap_or(path))));
            }
        }
        trail
    }

    /// The files that were changed by a commit whose message passes the test, by their names now.
    pub(crate) fn files_of_messages(&self, test: impl Fn(&str) -> bool) -> FxHashSet<&str> {
        let passes = Vec::from_iter(self.commits().iter().map(|it| test(&it.message)));
        self.changes_by_present_name()
            .into_iter()
            .filter(|it| passes[it.0])
            .map(|it| it.1)
            .collect()
    }

    /// When each file was last committed. One that has changed since then is newer than any.
    pub(crate) fn last_times(&self) -> FxHashMap<&str, i64> {
        let changes = self.changes_by_present_name().into_iter().rev();
        let committed = changes.map(|(number, path)| (path, self.log.commits[number].commit_time));
        let edited = self.log.range.later.iter().filter(|it| it.1.old.is_some());
        committed.chain(edited.map(|it| (it.0.as_str(), i64::MAX))).collect()
    }

    /// Every change of a file, newest first.
    fn changes_by_present_name(&self) -> Vec<(usize, &str)> {
        let (mut changes, mut renamed) = (Vec::new(), FxHashMap::<&str, &str>::default());
        for number in 0..self.commits().len() {
            let first = changes.len();
            let paths = Vec::from_iter(self.log.own_paths(number));
            changes.extend(paths.iter().map(|&path| (number, *renamed.get(path).unwrap_or(&path))));
            for (path, &(_, present)) in paths.iter().zip(&changes[first..]) {
                let earlier = self.log.edit(number, path, 0).and_then(|it| it.old_path.as_deref());
                renamed.extend(earlier.map(|it| (it, present)));
            }
        }
        changes
    }

    /// The next edit on any way to the tip has the text as its old side.
    fn bytes_at(&self, path: &str, commit: &str) -> Result<Option<Vec<u8>>> {
        let (log, mut current) = (&*self.log, commit);
        let text = |hash: Option<&String>| hash.map(|hash| self.text(hash)).transpose();
        for (number, child) in log.commits.iter().enumerate().rev() {
            let Some(position) = child.parents.iter().position(|it| it == current) else {
                continue;
            };
            if let Some(edit) = log.edit(number, path, position) {
                return text(edit.old.as_ref().filter(|_| edit.old_path.is_none()));
            }
            current = &child.hash;
        }
        match (log.range.later.get(path), self.snapshot.sources().find_file(path)) {
            (Some(later), _) => text(later.old.as_ref()),
            (None, file) => file.map(|file| self.present_bytes(file.id)).transpose(),
        }
    }

    fn present_bytes(&self, file: FileId) -> Result<Vec<u8>> {
        let sources = self.snapshot.sources();
        sources.original(file)?.map_or_else(|| sources.text(file).map(String::into_bytes), Ok)
    }

    pub(super) fn text(&self, hash: &str) -> Result<Vec<u8>> {
        let chain = "WITH RECURSIVE chain AS (SELECT * FROM texts WHERE hash = ?
                UNION SELECT texts.* FROM texts, chain WHERE texts.hash = chain.base)
            SELECT hunks, bytes FROM chain ORDER BY depth";
        let database = &self.log.database;
        let rows: Vec<(String, Vec<u8>)> = database.rows(sqlx::query(chain).bind(hash))?;
        let pieces: Vec<Vec<u8>> =
            rows.iter().map(|it| database.decompress(&it.1)).collect::<Result<_>>()?;
        let Some(whole) = pieces.first() else {
            return Err(Error::Invalid(
                "that version is not kept: it is hidden, binary, too large, or not in the clone"
                    .into(),
            ));
        };
        let mut text = Vec::from_iter(lines(whole));
        for ((hunks, _), added) in rows.iter().zip(&pieces).skip(1) {
            let hunks: Vec<Hunk> = database.parse_json(hunks)?;
            text = patched(&text, &hunks, added)
                .ok_or_else(|| database.damaged("a hunk does not fit"))?;
        }
        Ok(text.concat())
    }

    /// The hunks of each edit of a file, by commit and parent.
    pub(super) fn hunks_of(&self, path: &str) -> Result<FxHashMap<(usize, usize), Vec<Hunk>>> {
        let query =
            "SELECT commit_hash, parent, hunks FROM edits WHERE path = ? AND hunks NOT NULL";
        let rows: Vec<(String, u32, String)> =
            self.log.database.rows(sqlx::query(query).bind(path))?;
        let read = |(commit, parent, hunks): (String, u32, String)| {
            Ok((
                (self.log.number(&commit)?, parent as usize),
                self.log.database.parse_json(&hunks)?,
            ))
        };
        rows.into_iter().map(read).collect()
    }
}

fn patched<'a>(old: &[&'a [u8]], hunks: &[Hunk], added: &'a [u8]) -> Option<Vec<&'a [u8]>> {
    let (mut new, mut added, mut done) = (Vec::new(), lines(added), 0);
    for hunk in hunks {
        new.extend(old.get(done..hunk.before().start)?);
        new.extend(added.by_ref().take(hunk.after().len()));
        done = hunk.before().end;
    }
    new.extend(old.get(done..)?);
    Some(new)
}
