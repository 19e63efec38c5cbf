//! Brings a history from the last snapshot's range to the next one's.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::loader::Loader;
use crate::database::{Database, json_list};
use crate::disk::link_or_copy;
use crate::error::{IoContext, Result};
use crate::history::stored::{self, Effect, HistoryRange, Hunk, lines, record_key};
use crate::packed::compress;
use crate::snapshot::RecordDiff;
use crate::snapshot_folder::SnapshotFolder;

/// A text is stored whole after this many edits, so that any is quick to read.
const DEEPEST_TEXT: u32 = 100;

const DROP_UNUSED: &str = "
    DELETE FROM changes WHERE effect NOT IN (SELECT id FROM effects);
    WITH RECURSIVE used (hash) AS (
        SELECT old FROM edits UNION SELECT new FROM edits
        UNION SELECT base FROM texts, used WHERE texts.hash = used.hash)
    DELETE FROM texts WHERE hash NOT IN (SELECT hash FROM used WHERE hash NOT NULL);";

/// The history of a snapshot that is being written. Its file is copied only if it must change.
pub struct HistoryDraft {
    folder: PathBuf,
    earlier: Option<PathBuf>,
    loader: Option<Loader>,
    commits: FxHashSet<String>,
    depths: FxHashMap<String, u32>,
    next_effect: i64,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NewCommit {
    pub hash: String,
    pub parents: Vec<String>,
    pub author: String,
    pub email: String,
    /// The author's time in seconds since 1970, and its zone in seconds east of UTC.
    pub time: (i64, i32),
    pub commit_time: i64,
    pub message: String,
    pub edits: Vec<NewEdit>,
}

/// How a file differs from one parent's. Its texts go by their hashes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NewEdit {
    pub path: String,
    pub parent: u32,
    pub old_path: Option<String>,
    pub texts: [Option<String>; 2],
    pub hunks: Option<Vec<Hunk>>,
}

impl HistoryDraft {
    /// Of `earlier`, it keeps the commits that `range` has, if they were read with its settings.
    pub(super) fn begin(
        folder: PathBuf,
        earlier: Option<(&SnapshotFolder, &HistoryRange)>,
        range: &HistoryRange,
    ) -> Result<HistoryDraft> {
        let (commits, depths) = Default::default();
        let mut draft =
            HistoryDraft { folder, earlier: None, loader: None, commits, depths, next_effect: 1 };
        let Some((earlier, known)) = earlier.filter(|it| it.1.settings == range.settings) else {
            return Ok(draft);
        };
        let path = earlier.path.join(stored::DATABASE);
        draft.earlier = Some(path.clone());
        let wanted = FxHashSet::from_iter(&range.commits);
        let (kept, dropped): (Vec<_>, Vec<_>) =
            known.commits.iter().partition(|it| wanted.contains(it));
        draft.commits = kept.into_iter().cloned().collect();
        let database = Database::at(&earlier.project, path);
        (draft.next_effect,) =
            database.row(sqlx::query("SELECT ifnull(max(id), 0) + 1 FROM effects"))?;
        let depths = "SELECT hash, depth FROM texts";
        let depths: Vec<(String, u32)> = match dropped.is_empty() {
            true => database.rows(sqlx::query(depths))?,
            false => draft.write(|loader| {
                loader.delete_each(("commits", "hash"), &dropped)?;
                for table in ["edits", "effects", "failures"] {
                    loader.delete_each((table, "commit_hash"), &dropped)?;
                }
                loader.execute(DROP_UNUSED)?;
                loader.rows(depths)
            })?,
        };
        draft.depths = depths.into_iter().collect();
        Ok(draft)
    }

    pub fn has_commit(&self, hash: &str) -> bool {
        self.commits.contains(hash)
    }

    pub fn add_commit(&mut self, commit: NewCommit) -> Result<()> {
        let NewCommit { hash, parents, author, email, time, commit_time, message, edits } = commit;
        let edits = edits.into_iter().map(
            |NewEdit { path, parent, old_path, texts: [old, new], hunks }| {
                (path, &hash, parent, old_path, old, new, hunks.map(|it| json_list(&it)))
            },
        );
        let row = (&hash, json_list(&parents), author, email, time.0, time.1, commit_time, message);
        self.write(|loader| {
            loader.insert("commits", [row]).and_then(|()| loader.insert("edits", edits))
        })
    }

    /// `base` is a text that has been added, with the hunks that make this one of it.
    pub fn add_text(
        &mut self,
        hash: &str,
        bytes: &[u8],
        base: Option<(&str, &[Hunk])>,
    ) -> Result<()> {
        if self.depths.contains_key(hash) {
            return Ok(());
        }
        let depth =
            base.and_then(|it| self.depths.get(it.0)).map_or(0, |it| (it + 1) % DEEPEST_TEXT);
        let (base, hunks) = base.filter(|_| depth > 0).unzip();
        let all = Vec::from_iter(lines(bytes));
        let added =
            hunks.map(|hunks| Vec::from_iter(hunks.iter().flat_map(|it| all[it.after()].concat())));
        let bytes = compress(added.as_deref().unwrap_or(bytes));
        self.depths.insert(hash.to_owned(), depth);
        self.write(|loader| {
            loader
                .insert("texts", [(hash, base, depth, json_list(hunks.unwrap_or_default()), bytes)])
        })
    }

    /// A root is its path and its target. `since` is the commit that it was compared with, if that is no parent.
    pub fn add_records(
        &mut self,
        commit: &str,
        (root, target): (&str, Option<&str>),
        since: Option<&str>,
        records: Vec<RecordDiff>,
    ) -> Result<()> {
        let mut alike = BTreeMap::<_, Vec<String>>::new();
        for RecordDiff { name, change, old, new, fields, classes, cause } in records {
            let effect = Effect { change, fields, classes, cause, since: since.map(str::to_owned) };
            let file = new.or(old).map(|it| it.place.path.to_string()).unwrap_or_default();
            alike
                .entry((file, serde_json::to_vec(&effect).expect("it is plain data")))
                .or_default()
                .push(name);
        }
        let numbered = Vec::from_iter(alike.into_iter().zip(self.next_effect..));
        self.next_effect += numbered.len() as i64;
        let effects = numbered.iter().map(|(((file, effect), names), id)| {
            (
                id,
                commit,
                root,
                target,
                file,
                compress(effect),
                compress(json_list(names).as_bytes()),
            )
        });
        let changes = numbered
            .iter()
            .flat_map(|((_, names), id)| names.iter().map(move |it| (record_key(it), id)));
        self.write(|loader| {
            loader.insert("effects", effects).and_then(|()| loader.insert("changes", changes))
        })
    }

    pub fn add_failure(
        &mut self,
        commit: &str,
        (root, target): (&str, Option<&str>),
        message: &str,
    ) -> Result<()> {
        self.write(|loader| loader.insert("failures", [(commit, root, target, message)]))
    }

    pub fn finish(mut self, range: &HistoryRange) -> Result<()> {
        let path = self.folder.join(stored::DATABASE);
        match self.earlier.as_ref().filter(|_| self.loader.is_none()) {
            Some(earlier) => _ = link_or_copy(earlier, &path)?,
            None => self.write(|_| Ok(()))?,
        }
        self.loader
            .map_or(Ok(()), Loader::finish)
            .map_err(io::Error::other)
            .doing("write", &path)?;
        let path = self.folder.join(stored::RANGE);
        fs::write(&path, serde_json::to_vec(range).expect("it is plain data")).doing("write", &path)
    }

    fn write<T>(&mut self, work: impl FnOnce(&mut Loader) -> sqlx::Result<T>) -> Result<T> {
        let path = self.folder.join(stored::DATABASE);
        let open = || {
            if let Some(earlier) = &self.earlier {
                // `fs::copy` would also copy the permissions, and the old file may be read-only.
                io::copy(&mut File::open(earlier)?, &mut File::create(&path)?)?;
            }
            let mut loader = Loader::open(&path)?;
            self.earlier.as_ref().map_or_else(|| loader.execute(stored::SCHEMA), |_| Ok(()))?;
            sqlx::Result::Ok(loader)
        };
        let loader = self.loader.take().map_or_else(open, Ok);
        loader
            .and_then(|it| work(self.loader.insert(it)))
            .map_err(io::Error::other)
            .doing("write", &path)
    }
}
