//! Chooses which roots to evaluate, and runs them side by side.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tdgrok_store::{BlobId, Progress};

use crate::Error;
use crate::beginnings::openings;
use crate::job::{Job, JobOutput, Workshop};
use crate::paths::folder_of;
use crate::plan::{Plan, inner_roots};
use crate::recipe::Root;
use crate::threads::{MOST_ROOTS_AT_ONCE, joined};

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
    workshop: Workshop<'a>,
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
    workshop: Workshop,
    progress: &dyn Progress,
) -> Result<Vec<FinishedJob>, Error> {
    let previous = workshop.writer.previous().map(|snapshot| snapshot.analyses()).transpose()?;
    let previous = previous.into_iter().flatten().collect();
    let scheduler = Scheduler { plan, workshop, progress, previous };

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
        let earlier: Vec<_> =
            jobs.par_iter().map(|job| self.earlier(job)).collect::<Result<_, _>>()?;
        let (mut reused, mut stale) = (Vec::new(), Vec::new());
        for (job, earlier) in jobs.iter().zip(earlier) {
            match earlier {
                Some((finished, true)) => reused.push(finished),
                earlier => stale.push((job, earlier.map(|(finished, _)| finished.output))),
            }
        }
        if stale.is_empty() {
            return Ok(reused);
        }
        // The longest go first, so that none is left to run alone at the end.
        let sizes = self.folder_sizes();
        stale.sort_by_key(|(job, _)| Reverse(sizes.get(folder_of(&job.path))));
        self.progress.stage(stage, stale.len());
        let roots: Vec<Root> = jobs.iter().map(|job| self.plan.root(&job.path)).collect();
        let (openings, next) = (openings(self.plan.tree, &roots), AtomicUsize::new(0));
        let work = |_| {
            let queue = std::iter::from_fn(|| stale.get(next.fetch_add(1, Ordering::Relaxed)));
            let finished = queue.map(|(job, earlier)| {
                let output = job.run(
                    self.workshop,
                    openings.get(&job.path).map(|it| &**it),
                    earlier.as_ref(),
                )?;
                let blob = self.workshop.writer.put_blob(&output.to_bytes())?;
                self.progress.step(&job.path);
                Ok(FinishedJob { output, blob, is_fresh: true })
            });
            finished.collect::<Result<Vec<_>, Error>>()
        };
        let workers = (0..MOST_ROOTS_AT_ONCE.min(stale.len())).into_par_iter().with_max_len(1);
        let (fresh, prepared) = rayon::join(
            || workers.map(work).collect::<Result<Vec<_>, _>>(),
            || self.prepare(&reused, stale.len()),
        );
        prepared?;
        Ok(reused.into_iter().chain(fresh?.into_iter().flatten()).collect())
    }

    /// The job's output in the last snapshot, and whether it still holds. If so, its blobs are kept.
    fn earlier(&self, job: &Job) -> Result<Option<(FinishedJob, bool)>, Error> {
        let writer = self.workshop.writer;
        let Some((snapshot, blob)) = writer.previous().zip(self.previous.get(&job.path)) else {
            return Ok(None);
        };
        let Some(output) = JobOutput::from_bytes(&snapshot.blob(blob)?) else { return Ok(None) };
        let holds = output.holds_for(job, self.plan.tree);
        if holds {
            output.blobs().chain([blob]).try_for_each(|id| writer.keep_blob(snapshot, id))?;
        }
        Ok(Some((FinishedJob { output, blob: blob.clone(), is_fresh: false }, holds)))
    }

    /// A few roots leave a thread idle, which can start on what follows their evaluation.
    fn prepare(&self, reused: &[FinishedJob], stale: usize) -> Result<(), Error> {
        let Workshop { writer, analyses, .. } = self.workshop;
        if stale > reused.len() {
            return Ok(());
        }
        // Copying the graph is mostly waiting for the disk.
        std::thread::scope(|scope| {
            let copy = scope.spawn(|| writer.prepare_graph());
            for FinishedJob { output, .. } in reused {
                output
                    .analysis_blobs()
                    .try_for_each(|it| analyses.get(writer, it, &output.job.path).map(drop))?;
            }
            Ok(joined(copy)?)
        })
    }

    /// The bytes of TableGen in each folder, as a guess at the cost of the roots there.
    fn folder_sizes(&self) -> FxHashMap<&str, usize> {
        let tree = self.plan.tree;
        let mut sizes: FxHashMap<_, _> =
            self.plan.roots.iter().map(|it| (folder_of(&it.path), 0)).collect();
        for path in tree.paths().iter().filter(|path| path.ends_with(".td")) {
            if let Some(size) = sizes.get_mut(folder_of(path)) {
                *size += tree.known(path).map_or(0, |file| file.text.len());
            }
        }
        sizes
    }
}
