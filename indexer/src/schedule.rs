//! Chooses which roots to evaluate, and runs them side by side.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tdgrok_store::{BlobId, Progress, Writer};

use crate::Error;
use crate::job::{Job, Receipt};
use crate::paths::folder_of;
use crate::roots::Root;
use crate::survey::Survey;

/// LLVM's largest root peaks at about half a GiB, so this many keep an index under 3 GiB.
const MOST_AT_ONCE: usize = 4;

/// One root file's finished work.
pub(crate) struct Done {
    pub(crate) receipt: Receipt,
    /// The receipt, as stored.
    pub(crate) blob: BlobId,
    /// False if the last snapshot's work was still good.
    pub(crate) is_fresh: bool,
}

struct Scheduler<'a> {
    survey: &'a Survey,
    writer: &'a Writer,
    progress: &'a dyn Progress,
    previous: FxHashMap<String, BlobId>,
}

/// Covers every root and every `.td` file. The result is in order of path.
pub(crate) fn evaluate_all(
    survey: &Survey,
    writer: &Writer,
    progress: &dyn Progress,
) -> Result<Vec<Done>, Error> {
    let previous = writer.previous().map(|snapshot| snapshot.analyses()).transpose()?;
    let previous = previous.into_iter().flatten().collect();
    let scheduler = Scheduler { survey, writer, progress, previous };

    let mut done = scheduler.run("Evaluating roots", outermost_jobs(survey))?;
    let rest = remaining_jobs(survey, &done);
    done.extend(scheduler.run("Evaluating files that no root includes", rest)?);
    done.sort_by(|left, right| left.receipt.job.path.cmp(&right.receipt.job.path));
    Ok(done)
}

/// A job for each root that no other starts with. It brings along those that it starts with.
fn outermost_jobs(survey: &Survey) -> Vec<Job> {
    let chains: Vec<Vec<&Root>> = survey.roots.iter().map(|it| survey.inner_roots(it)).collect();
    let is_inner = |root: &Root| chains.iter().any(|chain| chain.contains(&root));
    let mut unclaimed: BTreeSet<&str> = survey.roots.iter().map(|root| &*root.path).collect();
    (survey.roots.iter().zip(&chains))
        .filter(|(root, _)| !is_inner(root))
        .map(|(root, chain)| {
            let inner = chain.iter().map(|it| it.path.clone()).filter(|it| unclaimed.remove(&**it));
            Job { inner: inner.collect(), ..Job::new(root, survey.dialect) }
        })
        .collect()
}

/// Jobs for inner roots that turned out not to be exact prefixes, and for files not yet reached.
fn remaining_jobs(survey: &Survey, done: &[Done]) -> Vec<Job> {
    let receipts = || done.iter().map(|done| &done.receipt);
    let levels = receipts().flat_map(|receipt| &receipt.levels);
    let evaluated: BTreeSet<&str> = levels.map(|level| &*level.path).collect();
    let mut reached: BTreeSet<&str> = receipts().flat_map(Receipt::paths).collect();
    reached.extend(survey.roots.iter().map(|root| &*root.path));

    let roots = survey.roots.iter().filter(|root| !evaluated.contains(&*root.path));
    let orphans =
        survey.tablegen_paths().filter(|path| !survey.is_narrowed && !reached.contains(path));
    let roots = roots.cloned().chain(orphans.map(|path| survey.orphan(path)));
    roots.map(|root| Job::new(&root, survey.dialect)).collect()
}

impl Scheduler<'_> {
    fn run(&self, stage: &str, jobs: Vec<Job>) -> Result<Vec<Done>, Error> {
        let readable = jobs.into_iter().filter(|job| self.survey.tree.source(&job.path).is_some());
        let jobs: Vec<Job> = readable.collect();
        let reused: Vec<_> =
            jobs.par_iter().map(|job| self.reuse(job)).collect::<Result<_, _>>()?;
        let stale = jobs.iter().zip(&reused).filter(|(_, reused)| reused.is_none());
        let mut stale: Vec<&Job> = stale.map(|(job, _)| job).collect();
        // The longest go first, so that none is left to run alone at the end.
        let sizes = self.folder_sizes();
        stale.sort_by_key(|job| Reverse(sizes.get(folder_of(&job.path))));
        if !stale.is_empty() {
            self.progress.stage(stage, stale.len());
        }

        let next = AtomicUsize::new(0);
        let work = |worker: rayon::BroadcastContext<'_>| {
            let queue = std::iter::from_fn(|| stale.get(next.fetch_add(1, Ordering::Relaxed)));
            let turns = if worker.index() < MOST_AT_ONCE { usize::MAX } else { 0 };
            queue.take(turns).map(|job| self.evaluate(job)).collect::<Result<Vec<_>, _>>()
        };
        let fresh = rayon::broadcast(work).into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(reused.into_iter().flatten().chain(fresh.into_iter().flatten()).collect())
    }

    fn reuse(&self, job: &Job) -> Result<Option<Done>, Error> {
        let Some((snapshot, blob)) = self.writer.previous().zip(self.previous.get(&job.path))
        else {
            return Ok(None);
        };
        let receipt = Receipt::from_bytes(&snapshot.blob(blob)?);
        let Some(receipt) = receipt.filter(|receipt| receipt.holds_for(job, &self.survey.tree))
        else {
            return Ok(None);
        };
        receipt.blobs().chain([blob]).try_for_each(|id| self.writer.keep_blob(snapshot, id))?;
        Ok(Some(Done { receipt, blob: blob.clone(), is_fresh: false }))
    }

    fn evaluate(&self, job: &Job) -> Result<Done, Error> {
        let receipt = job.run(&self.survey.tree, self.writer)?;
        let blob = self.writer.put_blob(&receipt.to_bytes())?;
        self.progress.step(&job.path);
        Ok(Done { receipt, blob, is_fresh: true })
    }

    /// The bytes of TableGen in each folder, as a guess at the cost of the roots there.
    fn folder_sizes(&self) -> FxHashMap<&str, usize> {
        let tree = &self.survey.tree;
        let mut sizes = FxHashMap::default();
        for path in self.survey.tablegen_paths() {
            *sizes.entry(folder_of(path)).or_default() += tree.text(path).map_or(0, |it| it.len());
        }
        sizes
    }
}
