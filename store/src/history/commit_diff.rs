//! What one commit did to lines and to records.

use super::log::{Commit, History};
use super::stored::{Effect, Hunk};
use crate::error::{Error, Result};
use crate::paging::{Page, Paging};
use crate::snapshot::Change;

/// So many unchanged lines stand on each side of a hunk.
const CONTEXT: usize = 3;

/// How a file differs from the first parent's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileDiff {
    pub path: String,
    /// A renamed file has this.
    pub old_path: Option<String>,
    pub change: Change,
    /// Each run of lines is shown together. This is `None` for a file whose text is not kept.
    pub runs: Option<Vec<Vec<DiffLine>>>,
}

/// A line has its number, from 1, on each side that has it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DiffLine {
    pub old: Option<usize>,
    pub new: Option<usize>,
    pub text: String,
}

/// The records that a commit changed in just the same way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ChangedRecords {
    /// The first of the roots that have them.
    pub root: String,
    pub target: Option<String>,
    pub names: Vec<String>,
    pub effect: Effect,
}

impl History<'_> {
    pub fn file_diffs(&self, commit: &Commit, paging: Paging) -> Result<Page<FileDiff>> {
        let (log, number) = (&*self.log, self.log.number(&commit.hash)?);
        let edits =
            || log.edits[number].keys().filter_map(|path| Some((path, log.edit(number, path, 0)?)));
        let sources =
            rustc_hash::FxHashSet::from_iter(edits().filter_map(|it| it.1.old_path.as_ref()));
        let page = paging.of(edits().filter(|it| !sources.contains(it.0)).collect());
        let diffs = page.items.into_iter().map(|(path, edit)| {
            let texts = [&edit.old, &edit.new]
                .map(|it| it.as_ref().map(|hash| self.text(hash)).transpose());
            let runs = match texts {
                [Ok(old), Ok(new)] => {
                    Some(runs([old, new], self.hunks_of(path)?.remove(&(number, 0))))
                }
                [Err(Error::Invalid(_)), _] | [_, Err(Error::Invalid(_))] => None,
                [Err(error), _] | [_, Err(error)] => return Err(error),
            };
            let change = Change::between([edit.old.as_ref(), edit.new.as_ref()]);
            Ok(FileDiff { path: path.clone(), old_path: edit.old_path.clone(), change, runs })
        });
        Ok(paging.page(diffs.collect::<Result<_>>()?, page.total))
    }

    /// What several roots share is listed once.
    pub fn changed_records(&self, commit: &Commit, paging: Paging) -> Result<Page<ChangedRecords>> {
        let database = &self.log.database;
        let query =
            "SELECT id FROM (SELECT id, min(root) AS root, file FROM effects WHERE commit_hash = ?
            GROUP BY file, effect, records) ORDER BY root, file, id";
        let ids: Vec<(i64,)> = database.rows(sqlx::query(query).bind(&commit.hash))?;
        let page = paging.of(ids);
        let read = |(id,): (i64,)| {
            let query =
                sqlx::query("SELECT root, target, effect, records FROM effects WHERE id = ?");
            let (root, target, effect, names): (_, _, Vec<u8>, Vec<u8>) =
                database.row(query.bind(id))?;
            Ok(ChangedRecords {
                root,
                target,
                names: self.unpack(&names)?,
                effect: self.unpack(&effect)?,
            })
        };
        Ok(paging.page(page.items.into_iter().map(read).collect::<Result<_>>()?, page.total))
    }

    pub(super) fn unpack<T: serde::de::DeserializeOwned>(&self, bytes: &[u8]) -> Result<T> {
        let database = &self.log.database;
        serde_json::from_slice(&database.decompress(bytes)?)
            .map_err(|error| database.damaged(error))
    }
}

/// With no hunks, all of one text took the place of all of the other.
fn runs(texts: [Option<Vec<u8>>; 2], hunks: Option<Vec<Hunk>>) -> Vec<Vec<DiffLine>> {
    let texts = texts.map(|it| encoding_rs::UTF_8.decode(&it.unwrap_or_default()).0.into_owned());
    let [old, new] = texts.each_ref().map(|it| Vec::from_iter(it.lines()));
    let hunks = hunks.unwrap_or_else(|| vec![Hunk([0, old.len() as u32, 0, new.len() as u32])]);
    let line = |before: Option<usize>, after: Option<usize>| {
        let text = after.and_then(|it| new.get(it)).or_else(|| old.get(before?));
        Some(DiffLine {
            old: before.map(|it| it + 1),
            new: after.map(|it| it + 1),
            text: (*text?).to_owned(),
        })
    };
    let is_near =
        |left: &Hunk, right: &Hunk| right.before().start <= left.before().end + 2 * CONTEXT;
    let run = |near: &[Hunk]| {
        let lead = near[0].before().start.min(near[0].after().start).min(CONTEXT);
        let (mut before, mut after) = (near[0].before().start - lead, near[0].after().start - lead);
        let mut lines = Vec::new();
        let kept = |before: usize, after: usize, count: usize| {
            (0..count).filter_map(move |it| line(Some(before + it), Some(after + it)))
        };
        for hunk in near {
            lines.extend(kept(before, after, hunk.before().start.saturating_sub(before)));
            lines.extend(hunk.before().filter_map(|it| line(Some(it), None)));
            lines.extend(hunk.after().filter_map(|it| line(None, Some(it))));
            (before, after) = (hunk.before().end, hunk.after().end);
        }
        lines.extend(kept(before, after, CONTEXT));
        lines
    };
    hunks.chunk_by(is_near).map(run).collect()
}
