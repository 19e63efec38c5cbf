//! The thread that keeps analyses and diagnostics up to date.
//!
//! It works in rounds. A round looks at what is out of date and mends the most urgent first, so an
//! edit only has to cancel it. A round also starts every second, which notices changes on the disk.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use lsp_types::DiagnosticSeverity;
use lsp_types::request::InlayHintRefreshRequest;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_tablegen::{Cancellation, Checkpoint, Diagnostic, Pause};

use crate::analysis::{Analysis, heed_cancellation};
use crate::board::Board;
use crate::documents::Documents;
use crate::error::{Result, contained};
use crate::files::{Inputs, Reader};
use crate::problem::Problem;
use crate::review::review;
use crate::root::{Loader, Root};
use crate::trees::Home;
use crate::world::World;

const BETWEEN_ROUNDS: Duration = Duration::from_secs(1);
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);
/// Other roots are evaluated, and slow ones reviewed, only once typing has paused for this long.
const QUIET: Duration = Duration::from_millis(300);
/// A root that takes longer sends the edited file's diagnostics as soon as it has read that file.
const SLOW: Duration = Duration::from_millis(100);
/// One of LLVM's largest roots takes about 130 MiB, and its checkpoint up to as much.
const MOST_LOADED: usize = 6;
const MOST_CHECKPOINTS: usize = 2;

struct Evaluator<'a> {
    world: &'a World,
    reports: FxHashMap<Arc<Root>, Report>,
    /// Each is from just before a document. The newest comes first.
    checkpoints: Vec<(Arc<Root>, Checkpoint)>,
    /// Roots that turned out not to read a file, since its `include` is behind an `#ifdef`.
    misses: FxHashSet<(Arc<Root>, String)>,
    board: Board,
    has_freed: bool,
}

/// What is kept of every root that reads an open document.
struct Report {
    inputs: Inputs,
    problems: Vec<Problem>,
    /// What the backends would say. Until it is reviewed, these are of the evaluation before.
    mistakes: Vec<Problem>,
    is_reviewed: bool,
}

struct Round<'a> {
    documents: &'a Documents,
    reader: Reader<'a>,
    /// There is one for each document, with its path.
    homes: Vec<(&'a str, Home)>,
}

pub(crate) fn run(world: &World) {
    let (reports, checkpoints, misses, board) = Default::default();
    let mut evaluator = Evaluator { world, reports, checkpoints, misses, board, has_freed: false };
    loop {
        let cancellation = Cancellation::default();
        let mut state = world.state();
        if state.is_closed {
            return;
        }
        state.round = cancellation.clone();
        state.opened.drain(..).for_each(|path| evaluator.board.forget_version(&path));
        let documents = Arc::clone(&state.documents);
        drop(state);
        cancellation.govern(|| {
            let longest = match contained(|| evaluator.round(&documents)) {
                Ok(_) => BETWEEN_ROUNDS,
                // Until something changes, it would only fail again.
                Err(message) => {
                    world.client.warn(message);
                    Duration::from_secs(3600)
                }
            };
            drop(world.wait(longest, |_| false));
        });
    }
}

impl Evaluator<'_> {
    fn round(&mut self, documents: &Documents) -> Result<()> {
        let round = self.begin(documents);
        let mut loaded: Vec<&Arc<Root>> = Vec::new();
        for (path, Home { root, .. }) in &round.homes {
            if loaded.len() < MOST_LOADED && !loaded.contains(&root) {
                loaded.push(root);
                if !self.is_current(root, &round) || !self.world.state().analyses.contains_key(root)
                {
                    self.load(root, path, &round)?;
                }
            }
        }
        self.world.state().analyses.retain(|root, _| loaded.contains(&root));
        self.checkpoints.retain(|(root, _)| loaded.contains(&root));
        if self.notes_a_miss(&round) {
            return self.round(documents);
        }
        self.publish(&round);

        let is_due = |root: &&Arc<Root>| self.reports.get(*root).is_none_or(|it| !it.is_reviewed);
        let due: Vec<&Arc<Root>> = round.wanted_roots().filter(is_due).collect();
        if !due.is_empty() {
            drop(self.world.wait(QUIET, |_| false));
            due.into_iter().try_for_each(|root| self.check(root, &round))?;
        } else if std::mem::take(&mut self.has_freed) {
            self.world.options.release_freed.inspect(|release| release());
        }
        Ok(())
    }

    /// Gives each document its home, and forgets the reports that no longer count.
    fn begin<'a>(&mut self, documents: &'a Documents) -> Round<'a>
    where
        Self: 'a,
    {
        let (world, reader) = (self.world, self.world.reader(documents));
        let changed = self.reports.values().flat_map(|report| report.inputs.changed(&reader));
        world.trees.review(documents.sources().map(|it| it.path.as_str()).chain(changed), &reader);
        let in_use: Vec<Arc<Root>> = world.state().analyses.keys().cloned().collect();
        let mut homes = Vec::new();
        for source in documents.sources() {
            let tree = world.trees.around(source, world.surveyor(&reader));
            let roots = tree.roots_for(&source.path, &in_use);
            let reads =
                |root: &&Arc<Root>| !self.misses.contains(&(Arc::clone(root), source.path.clone()));
            let root = Arc::clone(roots.iter().find(reads).unwrap_or(&roots[0]));
            homes.push((source.path.as_str(), Home { tree, root }));
        }
        let by_path = homes.iter().map(|(path, home)| ((*path).to_owned(), home.clone()));
        world.update(|state| state.homes = by_path.collect());

        let round = Round { documents, reader, homes };
        let wanted: FxHashSet<&Arc<Root>> = round.wanted_roots().collect();
        let count = self.reports.len();
        // The problems of a loaded root stay until its new ones come, or they would flicker.
        self.reports.retain(|root, report| {
            wanted.contains(root) && (in_use.contains(root) || report.inputs.hold(&round.reader))
        });
        self.has_freed |= self.reports.len() < count;
        self.misses.retain(|(root, path)| {
            documents.with_path(path).is_some() && self.reports.contains_key(root)
        });
        drop(wanted);
        round
    }

    fn is_current(&self, root: &Root, round: &Round) -> bool {
        self.reports.get(root).is_some_and(|report| report.inputs.hold(&round.reader))
    }

    /// Evaluates the root of the document at `path`, and keeps the analysis.
    fn load(&mut self, root: &Arc<Root>, path: &str, round: &Round) -> Result<()> {
        let (world, loader) = (self.world, Loader::new(root, &round.reader));
        let previous = world.loaded(root);
        let mut early =
            self.reports.get(root).filter(|_| previous.as_ref().is_some_and(|it| it.took > SLOW));
        let (board, mut checkpoint) = (&mut self.board, None);
        let cancellation = Cancellation::current();
        let mut on_pause = |pause: Pause| {
            if pause.enters_file() && pause.sources()[pause.next_file().index()].path == path {
                checkpoint = pause.checkpoint();
            }
            let has_read = |it: &str| {
                !pause.is_within(it) && pause.sources().iter().any(|file| file.path == it)
            };
            // What only follows from a missing include is not dropped before the end.
            let is_telling = || !pause.diagnostics().iter().any(Diagnostic::is_missing_include);
            if let Some(last) = early.take_if(|_| has_read(path))
                && is_telling()
                && !cancellation.is_cancelled()
            {
                let mut problems =
                    Problem::all(pause.diagnostics(), &loader.sources(pause.sources()));
                let is_to_come =
                    |it: &&Problem| it.cause.as_ref().is_some_and(|it| !has_read(it.path()));
                problems
                    .extend(last.problems.iter().filter(is_to_come).chain(&last.mistakes).cloned());
                world.state().fixable = fixable(&problems);
                board.publish(&problems, |it| it == path, round.documents, &world.client);
            }
        };
        let own = self.checkpoints.iter().filter(|it| it.0 == *root);
        let own: Vec<&Checkpoint> = own.map(|(_, checkpoint)| checkpoint).collect();
        let outcome = contained(|| Analysis::resumed(root, &loader, &own, &mut on_pause));
        self.checkpoints.splice(..0, checkpoint.map(|checkpoint| (Arc::clone(root), checkpoint)));
        self.checkpoints.truncate(MOST_CHECKPOINTS);

        let analysis = self.report(root, &loader, outcome)?.map(Arc::new);
        let is_first = previous.is_none();
        if let Some((new, previous)) = analysis.as_ref().zip(previous.as_ref()) {
            new.instruction_set.follow(&previous.instruction_set);
        }
        let quick = analysis.clone().filter(|analysis| analysis.took <= SLOW);
        let replaced =
            world.update(|it| it.analyses.insert(Arc::clone(root), analysis.or(previous)));
        quick.into_iter().try_for_each(|analysis| self.review(analysis, round))?;
        self.publish(round);
        drop(replaced);
        self.world.options.release_freed.inspect(|release| release());
        if is_first && world.client.can("/workspace/inlayHint/refreshSupport") {
            world.client.ask::<InlayHintRefreshRequest>(());
        }
        Ok(())
    }

    /// Completes a root's report. One that is not loaded is evaluated for its problems alone.
    fn check(&mut self, root: &Arc<Root>, round: &Round) -> Result<()> {
        if self.reports.get(root).is_some_and(|report| report.is_reviewed) {
            return Ok(());
        }
        let had_problems = self.reports.get(root).is_some_and(|it| !it.mistakes.is_empty());
        let mut analysis = self.world.loaded(root);
        if analysis.is_none() {
            let loader = Loader::new(root, &round.reader);
            let outcome = contained(|| Analysis::resumed(root, &loader, &[], &mut |_| {}));
            analysis = self.report(root, &loader, outcome)?.map(Arc::new);
        }
        analysis.into_iter().try_for_each(|analysis| self.review(analysis, round))?;
        let Report { problems, mistakes, .. } = &self.reports[root];
        if round.is_home(root) || had_problems || !problems.is_empty() || !mistakes.is_empty() {
            self.publish(round);
        }
        Ok(())
    }

    /// A review cannot be cancelled, so it has a thread of its own, which an edit leaves behind.
    fn review(&mut self, analysis: Arc<Analysis>, round: &Round) -> Result<()> {
        heed_cancellation()?;
        let root = Arc::clone(&analysis.root);
        let home = round
            .homes
            .iter()
            .map(|it| &it.1)
            .find(|home| Path::new(&root.path).starts_with(&home.tree.folder));
        let tree = home.map(|home| Arc::clone(&home.tree)).unwrap_or_default();
        let (sender, finished) = mpsc::channel();
        std::thread::spawn(move || sender.send(contained(|| review(&analysis, tree.cpp_files()))));
        let mistakes = loop {
            match finished.recv_timeout(BETWEEN_LOOKS) {
                Ok(mistakes) => {
                    break mistakes.inspect_err(|it| self.world.client.warn(it.clone()));
                }
                Err(_) => heed_cancellation()?,
            }
        };
        if let Some(report) = self.reports.get_mut(&root) {
            (report.mistakes, report.is_reviewed) = (mistakes.unwrap_or_default(), true);
        }
        Ok(())
    }

    fn report(
        &mut self,
        root: &Arc<Root>,
        loader: &Loader,
        outcome: std::result::Result<Result<Analysis>, String>,
    ) -> Result<Option<Analysis>> {
        self.has_freed = true;
        let (analysis, problems) = match outcome {
            Ok(analysis) => {
                let analysis = analysis?;
                let problems = Problem::all(&analysis.diagnostics, &analysis.sources);
                (Some(analysis), problems)
            }
            Err(message) => (
                None,
                vec![Problem::new(DiagnosticSeverity::ERROR, message, loader.own.place(0..0))],
            ),
        };
        let earlier = self.reports.remove(root).filter(|_| analysis.is_some());
        let (mistakes, is_reviewed) =
            (earlier.map(|it| it.mistakes).unwrap_or_default(), analysis.is_none());
        self.reports.insert(
            Arc::clone(root),
            Report { inputs: loader.inputs(), problems, mistakes, is_reviewed },
        );
        Ok(analysis)
    }

    /// Whether some document has to try another root.
    fn notes_a_miss(&mut self, round: &Round) -> bool {
        let count = self.misses.len();
        for (path, Home { root, .. }) in &round.homes {
            if self.world.loaded(root).is_some_and(|analysis| analysis.file(path).is_none()) {
                self.misses.insert((Arc::clone(root), (*path).to_owned()));
            }
        }
        self.misses.len() > count
    }

    /// A document whose root is still to be evaluated keeps what it shows.
    fn publish(&mut self, round: &Round) {
        let (mut problems, mut seen) = (Vec::new(), FxHashSet::default());
        for root in round.wanted_roots().filter(|&root| seen.insert(root)) {
            let Some(report) = self.reports.get(root) else { continue };
            let source = round.reader.get(&root.path).filter(|_| !round.is_home(root));
            let note =
                source.map(|it| (it.place(0..0), "found when this root is evaluated".to_owned()));
            problems.extend(report.problems.iter().chain(&report.mistakes).cloned().map(
                |mut problem| {
                    problem.related.extend(note.clone());
                    problem
                },
            ));
            problems.extend(guest_notice(root, &round.reader));
        }
        let waiting = round.homes.iter().filter(|(_, home)| !self.is_current(&home.root, round));
        let waiting: Vec<&str> = waiting.map(|&(path, _)| path).collect();
        self.world.state().fixable = fixable(&problems);
        self.board.publish(
            &problems,
            |path| !waiting.contains(&path),
            round.documents,
            &self.world.client,
        );
    }
}

impl Round<'_> {
    /// The documents' own roots, and then every other that reads one of them. Some come twice.
    fn wanted_roots(&self) -> impl Iterator<Item = &Arc<Root>> {
        let others = self.homes.iter().flat_map(|(path, home)| home.tree.roots_reaching(path));
        self.homes.iter().map(|(_, home)| &home.root).chain(others)
    }

    fn is_home(&self, root: &Arc<Root>) -> bool {
        self.homes.iter().any(|(_, home)| home.root == *root)
    }
}

fn fixable(problems: &[Problem]) -> Vec<Problem> {
    problems.iter().filter(|problem| problem.fix.is_some()).cloned().collect()
}

fn guest_notice(root: &Root, reader: &Reader) -> Option<Problem> {
    let place = reader.get(root.guest.as_ref()?)?.place(0..0);
    let message =
        format!("nothing includes this file, so it is read as if at the end of {}", root.name());
    Some(Problem::new(DiagnosticSeverity::INFORMATION, message, place))
}
