//! Chooses which roots to evaluate, and runs them side by side.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tdgrok_store::{BlobId, Progress, Writer};

use crate::Error;
use crate::job::{Job, JobOutput};
use crate::paths::folder_of;
use crate::plan::{Plan, inner_roots};
use crate::recipe::Root;

/// LLVM's largest root peaks at about half a GiB, so this many keep an index under 3 GiB.
const MOST_AT_ONCE: usize = 4;

/// One root file's finished work.
pub(crate) struct FinishedJob {
    pub(crate) output: JobOutput,
    /// The blob that holds `output`.
    pub(crate) blob: BlobId,
    /// This is false if the last snapshot's work was still good.
    pub(crate) is_fresh: bool,
}

struct Scheduler<'a> {
    plan: &'a Plan<'a>,
    writer: &'a Writer,
    progress: &'a dyn Progress,
    previous: FxHashMap<String, BlobId>,
}

/// On rayon's global pool, a server's searches would wait for an evaluation to end.
pub(crate) fn on_own_threads<T: Send>(
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    pool.map_err(Error::Threads)?.install(work)
}

/// Covers every root and every `.td` file. The result is in order of path.
pub(crate) fn evaluate_all(
    plan: &Plan,
    writer: &Writer,
    progress: &dyn Progress,
) -> Result<Vec<FinishedJob>, Error> {
    let previous = writer.previous().map(|snapshot| snapshot.analyses()).transpose()?;
    let previous = previous.into_iter().flatten().collect();
    let scheduler = Scheduler { plan, writer, progress, previous };

    let mut finished = scheduler.run("Evaluating roots", outermost_jobs(plan))?;
    let rest = remaining_jobs(plan, &finished);
    finished.extend(scheduler.run("Evaluating files that no root includes", rest)?);
    finished.sort_by(|left, right| left.output.job.path.cmp(&right.output.job.path));
    Ok(finished)
}

/// A job for each root that no other starts with. It brings along those that it starts with.
fn outermost_jobs(plan: &Plan) -> Vec<Job> {
    let chains: Vec<Vec<&Root>> =
        plan.roots.iter().map(|it| inner_roots(plan.tree, plan.roots, it)).collect();
    let inner_paths: BTreeSet<&str> = chains.iter().flatten().map(|root| &*root.path).collect();
    let mut unclaimed: BTreeSet<&str> = plan.roots.iter().map(|root| &*root.path).collect();
    (plan.roots.iter().zip(&chains))
        .filter(|(root, _)| !inner_paths.contains(&*root.path))
        .map(|(root, chain)| {
            let inner = chain.iter().copied().filter(|it| unclaimed.remove(&*it.path));
            Job::new(root, &inner.collect::<Vec<_>>(), plan.dialect)
        })
        .collect()
}

/// Jobs for inner roots that turned out not to be exact prefixes, and for files not yet reached.
fn remaining_jobs(plan: &Plan, finished: &[FinishedJob]) -> Vec<Job> {
    let outputs = || finished.iter().map(|job| &job.output);
    let roots = outputs().flat_map(|output| &output.roots);
    let evaluated: BTreeSet<&str> = roots.map(|root| &*root.path).collect();
    let mut reached: BTreeSet<&str> = outputs().flat_map(JobOutput::paths).collect();
    reached.extend(plan.roots.iter().map(|root| &*root.path));

    let roots = plan.roots.iter().filter(|root| !evaluated.contains(&*root.path));
    let orphans = plan.tablegen_paths.iter().copied().filter(|path| !reached.contains(path));
    let roots = roots.cloned().chain(orphans.map(|path| plan.root(path)));
    roots.map(|root| Job::new(&root, &[], plan.dialect)).collect()
}

impl Scheduler<'_> {
    fn run(&self, stage: &str, jobs: Vec<Job>) -> Result<Vec<FinishedJob>, Error> {
        let readable = jobs.into_iter().filter(|job| self.plan.tree.source(&job.path).is_some());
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

    fn reuse(&self, job: &Job) -> Result<Option<FinishedJob>, Error> {
        let Some((snapshot, blob)) = self.writer.previous().zip(self.previous.get(&job.path))
        else {
            return Ok(None);
        };
        let output = JobOutput::from_bytes(&snapshot.blob(blob)?);
        let Some(output) = output.filter(|output| output.holds_for(job, self.plan.tree)) else {
            return Ok(None);
        };
        output.blobs().chain([blob]).try_for_each(|id| self.writer.keep_blob(snapshot, id))?;
        Ok(Some(FinishedJob { output, blob: blob.clone(), is_fresh: false }))
    }

    fn evaluate(&self, job: &Job) -> Result<FinishedJob, Error> {
        let output = job.run(self.plan.tree, self.writer)?;
        let blob = self.writer.put_blob(&output.to_bytes())?;
        self.progress.step(&job.path);
        Ok(FinishedJob { output, blob, is_fresh: true })
    }

    /// The bytes of TableGen in each folder, as a guess at the cost of the roots there.
    fn folder_sizes(&self) -> FxHashMap<&str, usize> {
        let tree = self.plan.tree;
        let mut sizes: FxHashMap<_, _> =
            self.plan.roots.iter().map(|it| (folder_of(&it.path), 0)).collect();
        for path in tree.paths().iter().filter(|path| path.ends_with(".td")) {
            if let Some(size) = sizes.get_mut(folder_of(path)) {
                *size += tree.known_length(path);
            }
        }
        sizes
    }
}
