//! Evaluates the versions of one root in turn, and stores how their records differ.
//!
//! One step's new side is mostly the next one's old side. Each evaluation leaves a checkpoint before
//! the first file that the next will find changed, and the records before that need no comparing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gix::ObjectId;
use parking_lot::Mutex;
use tdgrok_store::{Change, HistoryDraft, Progress, RecordDiff, changed_records};
use tdgrok_tablegen::{
    Checkpoint, Files, Options, Pause, Records, Severity, SourceFile, TokenClass, evaluate_from,
    tokens,
};

use super::edits::LARGEST_TEXT;
use super::versions::{Version, Versions};
use crate::Error;
use crate::git::Repository;
use crate::paths::{self, folder_of};
use crate::tree::{Disk, FileSource, Tree};

const MOST_CHECKPOINTS: usize = 3;
/// A version that evaluates is looked for among so many commits, with so many evaluations.
const FURTHEST_BACK: (usize, usize) = (500, 25);

/// A commit that reaches a root.
pub(super) struct Step {
    pub(super) root: String,
    commit: ObjectId,
    new: Version,
    /// There is one for each parent.
    old: Vec<Version>,
    /// It leads from a file's new path to its old one.
    renamed: Arc<BTreeMap<String, String>>,
}

pub(super) struct Replay<'a> {
    repository: &'a Repository,
    /// It has the files outside the repository.
    present: &'a Tree<Disk>,
    versions: &'a Mutex<Versions<'a>>,
    draft: &'a Mutex<HistoryDraft>,
    last: Option<Arc<Evaluated>>,
    /// Each of them fits `last`.
    checkpoints: Vec<Checkpoint>,
}

struct Evaluated {
    version: Version,
    records: Records,
    /// So many of its first records are those of the evaluation before it.
    resumed: usize,
    error: Option<String>,
}

struct Reader<'r, 'a>(&'r Replay<'a>, &'r Version);

impl Step {
    /// A merge reaches a root only if that differs from every parent's.
    pub(super) fn all(
        versions: &mut Versions,
        commit: ObjectId,
        parents: &[Option<ObjectId>],
        renamed: BTreeMap<String, String>,
    ) -> Result<Vec<Step>, Error> {
        let before: Vec<_> = parents.iter().map(|&it| versions.at(it)).collect::<Result<_, _>>()?;
        let (after, renamed) = (versions.at(Some(commit))?, Arc::new(renamed));
        let is_gone = |root: &&String| {
            !renamed.iter().any(|it| it.1 == *root && after.versions.contains_key(it.0))
        };
        let roots = BTreeSet::from_iter(
            after.versions.keys().chain(before[0].versions.keys().filter(is_gone)),
        );
        let steps = roots.into_iter().map(|root| {
            let old = before.iter().map(|state| {
                state.of(renamed
                    .get(root)
                    .filter(|_| !state.versions.contains_key(root))
                    .unwrap_or(root))
            });
            Step {
                root: root.clone(),
                commit,
                new: after.of(root),
                old: old.collect(),
                renamed: Arc::clone(&renamed),
            }
        });
        let is_covered = |it: &Version| it.planned.as_ref().is_none_or(|it| it.is_inner);
        let is_needed = |step: &Step| {
            let is_inner = is_covered(&step.new) && step.old.iter().all(is_covered);
            !is_inner && !step.old.iter().any(|it| it.is_like(&step.new))
        };
        Ok(steps.filter(is_needed).collect())
    }
}

impl<'a> Replay<'a> {
    pub(super) fn new(
        repository: &'a Repository,
        present: &'a Tree<Disk>,
        versions: &'a Mutex<Versions<'a>>,
        draft: &'a Mutex<HistoryDraft>,
    ) -> Replay<'a> {
        Replay { repository, present, versions, draft, last: None, checkpoints: Vec::new() }
    }

    pub(super) fn run(mut self, steps: &[Step], progress: &dyn Progress) -> Result<(), Error> {
        for (position, step) in steps.iter().enumerate() {
            if !step.old.iter().any(|old| self.has_same_tokens(old, &step.new)) {
                self.take(step, steps.get(position + 1).map(|it| &it.new))?;
            }
            progress.step(&step.root);
        }
        Ok(())
    }

    fn take(&mut self, step: &Step, next: Option<&Version>) -> Result<(), Error> {
        let planned = step.new.root().or(step.old[0].root());
        let (commit, root) = (
            step.commit.to_string(),
            (step.root.as_str(), planned.and_then(|it| it.target.as_deref())),
        );
        // A file that nothing says is a root may well be a piece of one.
        let fail = |draft: &Mutex<HistoryDraft>, message: &str| match planned
            .is_some_and(|it| it.is_orphan)
        {
            true => Ok(()),
            false => Ok(draft.lock().add_failure(&commit, root, message)?),
        };
        let first = self.evaluate(&step.old[0], Some(&step.new));
        let new = self.evaluate(&step.new, next);
        if let Some(error) = &new.error {
            return fail(self.draft, error);
        }
        let (mut found, mut since) = (None::<Vec<RecordDiff>>, None);
        for (position, version) in step.old.iter().enumerate() {
            let parent =
                if position == 0 { Arc::clone(&first) } else { self.evaluate(version, None) };
            let Some(old) = self.last_sound(parent)? else {
                return fail(
                    self.draft,
                    "no commit shortly before it evaluates, so nothing could be compared",
                );
            };
            let same = if Arc::ptr_eq(&old, &first) { new.resumed } else { 0 };
            let changes = self.changes(step, [&old, &new], same);
            match &mut found {
                Some(found) => keep_common(found, &changes),
                None => {
                    (found, since) =
                        (Some(changes), old.version.commit.filter(|_| first.error.is_some()))
                }
            }
        }
        let since = since.map(|it| it.to_string());
        Ok(self.draft.lock().add_records(
            &commit,
            root,
            since.as_deref(),
            found.unwrap_or_default(),
        )?)
    }

    /// A file that a root only began or ceased to include has not made or removed its records.
    fn changes(
        &self,
        step: &Step,
        sides @ [old, new]: [&Evaluated; 2],
        same: usize,
    ) -> Vec<RecordDiff> {
        let text =
            |id: Option<&ObjectId>| id.and_then(|&it| self.text(it).ok()).unwrap_or_default();
        let edited = new.version.texts.iter().filter_map(|(path, id)| {
            let before = old.version.texts.get(step.renamed.get(path).unwrap_or(path));
            let is_edited = before.map_or(!old.version.layout.paths.contains(path), |it| it != id);
            is_edited.then(|| (path.as_str().into(), [text(before), text(Some(id))]))
        });
        let mut changes = changed_records(
            sides.map(|it| &it.records),
            folder_of(&step.root),
            same,
            edited.collect(),
        );
        changes.retain(|it| {
            let (side, record) = match it.change {
                Change::Changed => return true,
                Change::Added => (1, &it.new),
                Change::Removed => (0, &it.old),
            };
            let path = record.as_ref().map_or("", |it| &it.place.path);
            let names = step.renamed.iter().map(|(new, old)| [old, new]);
            let other_path =
                names.clone().find(|it| it[side] == path).map_or(path, |it| it[1 - side]);
            let (own, other) = (&sides[side].version, &sides[1 - side].version);
            other.texts.contains_key(other_path)
                || own.texts.contains_key(path) && !other.layout.paths.contains(other_path)
        });
        changes
    }

    /// The nearest version, along first parents, that has no error.
    fn last_sound(&mut self, mut tried: Arc<Evaluated>) -> Result<Option<Arc<Evaluated>>, Error> {
        let (mut commit, mut evaluations) = (tried.version.commit, 0);
        for _ in 0..FURTHEST_BACK.0 {
            let Some(root) = tried.version.root().filter(|_| tried.error.is_some()) else {
                return Ok(Some(tried));
            };
            let Some(child) = commit.filter(|_| evaluations < FURTHEST_BACK.1) else { break };
            let Some(parent) = self.repository.parent_or_none(child) else { break };
            commit = parent;
            let version = match self.versions.lock().at(commit) {
                Err(Error::Config(_)) => continue,
                state => state?.of(&root.path),
            };
            if !version.is_like(&tried.version) {
                (tried, evaluations) = (self.evaluate(&version, None), evaluations + 1);
            }
        }
        Ok(None)
    }

    fn evaluate(&mut self, version: &Version, next: Option<&Version>) -> Arc<Evaluated> {
        if let Some(last) = self.last.as_ref().filter(|it| it.version.is_like(version)) {
            return Arc::clone(last);
        }
        let root = version.root().cloned().unwrap_or_default();
        let text = version.texts.get(&root.path).map(|&it| self.text(it)).transpose();
        let source = SourceFile {
            path: root.path,
            text: text.clone().ok().flatten().unwrap_or_default().into(),
        };
        let options = Options { dialect: version.layout.dialect, defines: root.defines };
        let will_change =
            |path: &str| next.is_some_and(|it| it.texts.get(path) != version.texts.get(path));
        let (mut taken, mut is_past) = (None, false);
        let mut on_pause = |pause: Pause| {
            let sources = pause.sources();
            if !is_past && will_change(&sources[pause.next_file().index()].path) {
                is_past = true;
                taken = (pause.enters_file() || pause.next_file().index() == 0)
                    .then(|| pause.checkpoint())
                    .flatten();
            }
        };
        let checkpoints = Vec::from_iter(&self.checkpoints);
        let evaluation =
            evaluate_from(source, &Reader(self, version), &options, &checkpoints, &mut on_pause);
        self.checkpoints.retain(|it| it.records() <= evaluation.resumed);
        self.checkpoints.extend(taken);
        if self.checkpoints.len() > MOST_CHECKPOINTS {
            self.checkpoints.remove(1);
        }
        let error =
            evaluation.diagnostics.iter().find(|it| it.severity == Severity::Error).map(|it| {
                let place = evaluation.records.place(it.span);
                format!("{}:{}: {}", place.path, place.line, it.message)
            });
        let (resumed, error) = (evaluation.resumed, text.err().or(error));
        let evaluated =
            Evaluated { version: version.clone(), records: evaluation.records, resumed, error };
        Arc::clone(self.last.insert(Arc::new(evaluated)))
    }

    /// Whether only comments and spaces differ.
    fn has_same_tokens(&self, old: &Version, new: &Version) -> bool {
        let is_alike = |(&old, &new): (&ObjectId, &ObjectId)| {
            let code = |text: &'_ str| {
                Vec::from_iter(
                    tokens(text)
                        .filter(|it| it.0 != TokenClass::Comment)
                        .map(|it| text[it.1].to_owned()),
                )
            };
            old == new
                || self
                    .text(old)
                    .is_ok_and(|old| self.text(new).is_ok_and(|new| code(&old) == code(&new)))
        };
        old.is_read_like(new)
            && old.texts.keys().eq(new.texts.keys())
            && old.texts.values().zip(new.texts.values()).all(is_alike)
    }

    fn text(&self, id: ObjectId) -> Result<String, String> {
        let bytes = self.repository.blob(id, LARGEST_TEXT).map_err(|error| error.to_string())?;
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }
}

impl Files for Reader<'_, '_> {
    /// An include folder outside the repository is read as it is now.
    fn include(&self, name: &str, from: &str) -> Result<SourceFile, String> {
        let (Reader(replay, version), disk) = (self, &self.0.present.files);
        let dirs = version.root().into_iter().flat_map(|it| &it.include_dirs).map(String::as_str);
        for dir in dirs.chain([folder_of(from)]) {
            if let Some((path, &id)) =
                paths::join(dir, name).and_then(|it| version.texts.get_key_value(&it))
            {
                return Ok(SourceFile { path: path.clone(), text: replay.text(id)?.into() });
            }
            let outside = disk
                .is_mounted(dir)
                .then(|| disk.find_include(name, &format!("{dir}/"), &[]))
                .flatten();
            if let Some(source) =
                outside.filter(|it| disk.is_mounted(it)).and_then(|it| replay.present.source(&it))
            {
                return Ok(SourceFile { path: source.path, text: source.text });
            }
        }
        Err("it is in neither that commit nor an -I folder".to_owned())
    }
}

/// What a merge did itself is what differs from every parent.
fn keep_common(found: &mut Vec<RecordDiff>, others: &[RecordDiff]) {
    let others = BTreeMap::from_iter(others.iter().map(|it| (&it.name, it)));
    found.retain_mut(|record| {
        let Some(other) = others.get(&record.name).filter(|it| it.change == record.change) else {
            return false;
        };
        record.fields.retain(|field| other.fields.iter().any(|it| it.name == field.name));
        record.classes.retain(|class| other.classes.contains(class));
        record.change != Change::Changed || record.fields.len() + record.classes.len() > 0
    });
}
