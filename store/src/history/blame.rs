//! Which commit last changed each line of a file, as `git blame` finds it.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::files::OldText;
use super::log::{Commit, History};
use super::stored::{Hunk, lines};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineOrigin<'h> {
    Commit(&'h Commit),
    /// No commit of the range changed it.
    Older,
    /// The working tree has changed it, or git does not track its file.
    Uncommitted,
    /// It was changed after the range's last commit.
    Newer,
}

/// The lines that are still to be explained: where each is now, and where in the version at hand.
type Suspects = Vec<(usize, usize)>;

impl LineOrigin<'_> {
    /// It has words for a line that has no commit.
    pub fn summary(&self) -> &str {
        match self {
            LineOrigin::Commit(commit) => commit.subject(),
            LineOrigin::Older => "older than the kept history",
            LineOrigin::Uncommitted => "not committed",
            LineOrigin::Newer => "newer than the kept history",
        }
    }
}

impl History<'_> {
    /// The origin of each line of one of the snapshot's files.
    pub fn blame<'h>(&'h self, path: &'h str) -> Result<Vec<LineOrigin<'h>>> {
        let (range, count) = (&self.log.range, self.snapshot.sources().file(path)?.lines as usize);
        let later =
            if range.is_later_uncommitted { LineOrigin::Uncommitted } else { LineOrigin::Newer };
        let mut suspects = Vec::from_iter((0..count).map(|line| (line, line)));
        if let Some(edit) = range.later.get(path) {
            suspects =
                edit.hunks.as_ref().map(|it| pass_through(&mut suspects, it)).unwrap_or_default();
        }
        self.trace(vec![later; count], &range.tip, path, suspects)
    }

    /// The same for a file as it once was.
    pub fn blame_of_old<'h>(&'h self, text: &'h OldText) -> Result<Vec<LineOrigin<'h>>> {
        let count = lines(&text.bytes).count();
        let suspects = (0..count).map(|line| (line, line)).collect();
        self.trace(vec![LineOrigin::Older; count], &text.commit, &text.path, suspects)
    }

    fn trace<'h>(
        &'h self,
        mut origins: Vec<LineOrigin<'h>>,
        start: &str,
        path: &'h str,
        suspects: Suspects,
    ) -> Result<Vec<LineOrigin<'h>>> {
        let log = &*self.log;
        suspects.iter().for_each(|it| origins[it.0] = LineOrigin::Older);
        let mut pending =
            BTreeMap::from_iter(log.numbers.get(start).map(|&it| ((it, path), suspects)));
        let mut hunks_by_path = FxHashMap::default();
        while let Some(((number, path), mut suspects)) = pending.pop_first() {
            let commit = &log.commits[number];
            let edit = |parent: usize| log.edit(number, path, parent);
            let mut hand_on = |parent: usize, passed: Suspects| {
                let earlier = edit(parent).and_then(|it| it.old_path.as_deref()).unwrap_or(path);
                if let Some(&parent) =
                    log.numbers.get(&commit.parents[parent]).filter(|_| !passed.is_empty())
                {
                    let waiting = pending.entry((parent, earlier)).or_default();
                    if waiting.is_empty() { *waiting = passed } else { waiting.extend(passed) }
                }
            };
            let parents = || 0..commit.parents.len();
            let is_moved = |&parent: &usize| edit(parent).is_some_and(|it| it.old == it.new);
            if let Some(same) =
                parents().find(|&it| edit(it).is_none()).or(parents().find(is_moved))
            {
                hand_on(same, suspects);
                continue;
            }
            let hunks = match hunks_by_path.entry(path) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(room) => room.insert(self.hunks_of(path)?),
            };
            for parent in parents() {
                if let Some(hunks) = hunks.get(&(number, parent)) {
                    hand_on(parent, pass_through(&mut suspects, hunks));
                }
            }
            suspects.into_iter().for_each(|it| origins[it.0] = LineOrigin::Commit(commit));
        }
        Ok(origins)
    }
}

/// Takes out the lines that the hunks left alone, and gives them their old numbers.
fn pass_through(suspects: &mut Suspects, hunks: &[Hunk]) -> Suspects {
    let mut passed = Vec::new();
    suspects.retain(|&(present, line)| {
        let above = hunks[..hunks.partition_point(|it| it.after().start <= line)].last();
        let (old_end, new_end) = above.map_or((0, 0), |it| (it.before().end, it.after().end));
        passed.extend(line.checked_sub(new_end).map(|below| (present, old_end + below)));
        line < new_end
    });
    passed
}
