//! The commits that a range or a count stands for, and what is kept of each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::revision::walk::Sorting;
use rustc_hash::FxHashMap;
use tdgrok_store::{HistoryRange, NewCommit};

use super::repository::{Difference, Repository};
use crate::Error;

/// A server keeps a history's commits in memory.
const MOST_COMMITS: usize = 100_000;

type AgainstParent = (Option<ObjectId>, Vec<Difference>);

impl Repository {
    /// A count, and a range with no end, go back from `indexed`. It gives the commits newest first.
    pub(crate) fn range(
        &self,
        text: &str,
        indexed: ObjectId,
    ) -> Result<(HistoryRange, Vec<ObjectId>), Error> {
        let (text, named) =
            (
                text.trim(),
                |name: &str| if name.trim().is_empty() { Ok(indexed) } else { self.commit(name) },
            );
        let count = text.parse::<usize>().ok();
        let (hidden, tip) = match text.split_once("..") {
            _ if count.is_some() => (None, indexed),
            Some((_, end)) if end.starts_with('.') => {
                return Err(
                    self.refusal(format!("`{text}` has two ends; write the range as OLD..NEW"))
                );
            }
            Some((start, end)) => (Some(named(start)?), named(end)?),
            None => (None, named(text)?),
        };
        let (git, mut range) = (self.git(), HistoryRange::default());
        let cut = git.shallow_commits().map_err(|error| self.failure(error))?;
        let walk = git
            .rev_walk([tip])
            .with_hidden(hidden)
            .sorting(Sorting::ByCommitTime(Default::default()));
        let mut found = Vec::new();
        for info in
            walk.all().map_err(|error| self.failure(error))?.take(count.unwrap_or(usize::MAX))
        {
            let info = info.map_err(|error| self.failure(error))?;
            if found.len() == MOST_COMMITS {
                return Err(self.refusal(format!(
                    "`{text}` has more commits than the limit of {MOST_COMMITS}"
                )));
            }
            let is_cut = cut.as_ref().is_some_and(|it| it.contains(&info.id));
            // Without its parent, a commit would seem to have written every file.
            if is_cut && info.object().is_ok_and(|it| it.parent_ids().next().is_some()) {
                range.notes = vec![
                    "the clone is shallow, so its oldest commit and all before are unknown"
                        .to_owned(),
                ];
            } else {
                found.push((info.id, info.parent_ids.to_vec()));
            }
        }
        let commits = children_first(&found);
        (range.range, range.tip) = (text.to_owned(), tip.to_string());
        range.commits = commits.iter().map(ObjectId::to_string).collect();
        range.tags = tags(&git, &commits);
        Ok((range, commits))
    }

    /// It lacks the edits. Authors go by `.mailmap`, as in `git log`.
    pub(crate) fn describe(
        &self,
        id: ObjectId,
        names: &gix::mailmap::Snapshot,
    ) -> Result<NewCommit, Error> {
        let git = self.git();
        let object = git.find_commit(id).map_err(|error| self.failure(error))?;
        let decoded = object.decode().map_err(|error| self.failure(error))?;
        let encoding = decoded.encoding.and_then(|it| encoding_rs::Encoding::for_label(it));
        let text =
            |bytes: &[u8]| encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes).0.into_owned();
        let mut commit = NewCommit::default();
        if let Ok(author) = object.author() {
            let author = names.resolve(author);
            (commit.author, commit.email) = (text(&author.name), text(&author.email));
            commit.time = (author.time.seconds, author.time.offset);
        }
        commit.commit_time = object.time().map_or(commit.time.0, |it| it.seconds);
        (commit.hash, commit.message) = (id.to_string(), text(decoded.message.trim_end()));
        commit.parents = decoded.parents().map(|it| it.to_string()).collect();
        Ok(commit)
    }

    /// How a commit differs from each parent. A first commit is compared with no files.
    pub(crate) fn against_parents(&self, id: ObjectId) -> Result<Vec<AgainstParent>, Error> {
        let parents = self
            .git()
            .find_commit(id)
            .map(|it| Vec::from_iter(it.parent_ids().map(|it| Some(it.detach()))));
        let (mut parents, own) = (parents.map_err(|error| self.failure(error))?, self.tree(id)?);
        parents.resize(parents.len().max(1), None);
        let compare = |parent: Option<ObjectId>| {
            Ok((
                parent,
                self.differences([parent.map(|it| self.tree(it)).transpose()?.flatten(), own])?,
            ))
        };
        parents.into_iter().map(compare).collect()
    }

    pub(crate) fn author_names(&self) -> gix::mailmap::Snapshot {
        self.git().open_mailmap()
    }

    /// A commit's first parent, if it has one. The outer `None` is for a parent that the clone lacks.
    pub(crate) fn parent_or_none(&self, id: ObjectId) -> Option<Option<ObjectId>> {
        let git = self.git();
        let parent = git.find_commit(id).ok()?.parent_ids().next().map(|it| it.detach());
        parent.is_none_or(|it| git.has_object(it)).then_some(parent)
    }
}

/// It keeps the order of the walk, but where a wrong clock has put a parent before its child.
fn children_first(walked: &[(ObjectId, Vec<ObjectId>)]) -> Vec<ObjectId> {
    let positions = FxHashMap::from_iter(walked.iter().map(|it| it.0).zip(0..));
    let parents =
        |position: usize| walked[position].1.iter().filter_map(|it| positions.get(it).copied());
    let mut children = vec![0; walked.len()];
    (0..walked.len()).flat_map(parents).for_each(|it: usize| children[it] += 1);
    let mut ready =
        BinaryHeap::from_iter((0..walked.len()).filter(|&it| children[it] == 0).map(Reverse));
    let mut order = Vec::new();
    while let Some(Reverse(position)) = ready.pop() {
        order.push(walked[position].0);
        for parent in parents(position) {
            children[parent] -= 1;
            ready.extend((children[parent] == 0).then_some(Reverse(parent)));
        }
    }
    order
}

fn tags(git: &gix::Repository, commits: &[ObjectId]) -> BTreeMap<String, Vec<String>> {
    let (wanted, mut tags) =
        (rustc_hash::FxHashSet::from_iter(commits), BTreeMap::<_, Vec<_>>::new());
    let Ok(references) = git.references() else { return tags };
    for mut tag in references.tags().into_iter().flatten().flatten() {
        let name = tag.name().shorten().to_str_lossy().into_owned();
        if let Some(commit) = tag.peel_to_commit().ok().filter(|it| wanted.contains(&it.id)) {
            tags.entry(commit.id.to_string()).or_default().push(name);
        }
    }
    tags
}
