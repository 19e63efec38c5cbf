//! Keeps a range of git's commits with a snapshot. Only the commits that the last one lacks are read.
//!
//! | Module | Job |
//! |---|---|
//! | `replay` | Evaluates one root's versions in turn, and compares their records |
//! | `versions` | Finds the roots of a commit, and what each of them reads |
//! | `edits` | Stores how files differ: between commits, and since the last |

mod edits;
mod replay;
mod versions;

use std::collections::BTreeMap;
use std::sync::Arc;

use gix::ObjectId;
use parking_lot::Mutex;
use tdgrok_store::{HistoryDraft, Progress, SourceText, Writer};

use self::edits::{Edits, LARGEST_TEXT};
use self::replay::{Replay, Step};
use self::versions::{Versions, bears_on_records};
use crate::git::{Repository, renames};
use crate::selection::Selection;
use crate::threads::{MOST_ROOTS_AT_ONCE, joined};
use crate::{Error, IndexOptions};

/// What an index did about a project's history.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HistoryOutcome {
    pub commits: usize,
    /// Those that the last snapshot did not have.
    pub new_commits: usize,
    /// How many times one of those reached a root.
    pub roots_reached: usize,
}

/// `files` are those that the snapshot stores.
pub(crate) fn update(
    options: &IndexOptions,
    selection: &Selection,
    files: &[SourceText],
    writer: &Writer,
    progress: &dyn Progress,
) -> Result<Option<HistoryOutcome>, Error> {
    let kept = writer.earlier_range().map(|it| it.range.as_str());
    let Some(text) = options.history.as_deref().or(kept).filter(|it| it.trim() != "0") else {
        return Ok(None);
    };
    let outcome = keep_range(text, options, selection, files, writer, progress);
    outcome.map(Some).map_err(|error| match error {
        Error::Git { folder, cause } if options.history.is_none() => {
            let cause = format!(
                "{cause}. The project keeps `--history {text}`: give another range, or 0 for none"
            );
            Error::Git { folder, cause }
        }
        error => error,
    })
}

fn keep_range(
    text: &str,
    options: &IndexOptions,
    selection: &Selection,
    files: &[SourceText],
    writer: &Writer,
    progress: &dyn Progress,
) -> Result<HistoryOutcome, Error> {
    let disk = &selection.tree.files;
    let (repository, indexed) = match disk.revision() {
        Some(revision) => (Arc::clone(&revision.repository), revision.commit),
        None => {
            let repository = Repository::around(disk.folder())?;
            let head = repository.commit("HEAD")?;
            (Arc::new(repository), head)
        }
    };
    let (mut range, commits) = repository.range(text, indexed)?;
    let settings = (
        repository.whole_path(""),
        disk.include_dirs(),
        &options.only,
        options.tests,
        options.dialect.map(|it| it.version()),
    );
    range.settings = serde_json::to_string(&settings).expect("it is plain data");
    let tip = repository.commit(&range.tip)?;
    range.is_later_uncommitted = disk.revision().is_none() && tip == indexed;

    let mut draft = writer.history(&range)?;
    let new = Vec::from_iter(
        commits.iter().rev().copied().filter(|it| !draft.has_commit(&it.to_string())),
    );
    // With a repository of its own, the reading of files need not wait for that of roots.
    let edits = Edits { repository: &Arc::new(Repository::around(disk.folder())?), selection };
    range.later = edits.since(tip, files, &mut draft)?;
    let (draft, versions) =
        (Mutex::new(draft), Mutex::new(Versions::new(Arc::clone(&repository), selection, options)));
    let compare_records = || {
        let steps = steps_by_root(&new, &repository, &mut versions.lock(), &draft, progress)?;
        replay_all(
            &steps,
            || Replay::new(&repository, &selection.tree, &versions, &draft),
            progress,
        )?;
        Ok::<_, Error>(steps.values().map(Vec::len).sum())
    };
    let roots_reached = std::thread::scope(|scope| {
        let stored = scope.spawn(|| edits.store_commits(&new, &draft));
        let reached = compare_records();
        joined(stored).and(reached)
    })?;
    draft.into_inner().finish(&range)?;
    Ok(HistoryOutcome { commits: commits.len(), new_commits: new.len(), roots_reached })
}

fn steps_by_root(
    commits: &[ObjectId],
    repository: &Repository,
    versions: &mut Versions,
    draft: &Mutex<HistoryDraft>,
    progress: &dyn Progress,
) -> Result<BTreeMap<String, Vec<Step>>, Error> {
    let mut steps = BTreeMap::<String, Vec<Step>>::new();
    progress.stage("Reading commits", commits.len());
    for &id in commits {
        let (mut parents, hash) = (repository.against_parents(id)?, id.to_string());
        progress.step(&hash);
        parents.iter_mut().for_each(|it| it.1.retain(|it| bears_on_records(&it.path)));
        if parents.iter().any(|it| it.1.is_empty()) {
            continue;
        }
        let renamed = parents.iter().flat_map(|(_, differences)| {
            let pairs =
                renames(differences, |id| repository.blob(id, LARGEST_TEXT).ok()).into_iter();
            pairs.map(|(new, old)| (differences[new].path.clone(), differences[old].path.clone()))
        });
        match Step::all(
            versions,
            id,
            &Vec::from_iter(parents.iter().map(|it| it.0)),
            renamed.collect(),
        ) {
            Ok(found) => {
                found.into_iter().for_each(|it| steps.entry(it.root.clone()).or_default().push(it))
            }
            Err(Error::Config(message)) => {
                draft.lock().add_failure(&hash, ("tdgrok.toml", None), &message)?
            }
            Err(error) => return Err(error),
        }
    }
    Ok(steps)
}

/// A root's steps share their work, so they are split only to keep every thread busy.
fn replay_all<'a>(
    steps: &BTreeMap<String, Vec<Step>>,
    replay: impl Fn() -> Replay<'a> + Sync,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let total: usize = steps.values().map(Vec::len).sum();
    let threads = rayon::current_num_threads().min(MOST_ROOTS_AT_ONCE);
    let mut runs = Vec::from_iter(steps.values().flat_map(|it| it.chunks(total.div_ceil(threads))));
    runs.sort_by_key(|it| it.len());
    let runs = Mutex::new(runs);
    progress.stage("Evaluating the roots that they reach", total);
    let work =
        || std::iter::from_fn(|| runs.lock().pop()).try_for_each(|run| replay().run(run, progress));
    // One of rayon's threads could take up another run while it held the lock on the versions.
    std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..threads).map(|_| scope.spawn(work)));
        workers.into_iter().try_for_each(joined)
    })
}
