//! The evaluation of one root file, and the record of it that lets the next index skip it.
//!
//! Evaluation sees the world only through its root's text and its include lookups. If the job is
//! the same and each lookup gives the same answer again, so would the evaluation.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tdgrok_isa::{Instregexes, Isa, Mistake, Review, TargetSettings};
use tdgrok_store::{BlobId, Writer};
use tdgrok_tablegen::{
    Checkpoint, Dialect, Evaluation, Files, Options, Pause, Records, SourceFile,
};

use crate::Error;
use crate::analysis::{Analyses, Analysis, Covered, Piece, RootAnalysis};
use crate::beginnings::{Beginning, Opening, StoredBeginning};
use crate::lookups::{Includes, Lookups};
use crate::recipe::Root;
use crate::restarts::Restarts;
use crate::tree::Tree;

/// The one file outside TableGen that bears on an instruction set: it numbers the first opcodes.
const TARGET_OPCODES: &str = "llvm/Support/TargetOpcodes.def";

/// This changes with the source of the indexer and of the crates below it, and with nothing else.
pub(crate) const VERSION: &str = env!("SOURCE_HASH");

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Job {
    /// This comes first, so that it can be read whatever the layout of the rest.
    version: String,
    pub(crate) path: String,
    pub(crate) include_dirs: Vec<String>,
    pub(crate) defines: Vec<String>,
    pub(crate) dialect: u32,
    /// Other roots that this one starts by including, whose results are to be cut from its own.
    pub(crate) inner: Vec<String>,
    pub(crate) is_orphan: bool,
    /// This gathers [`Root::first_opcodes`] by path, from each root of the job that has any.
    first_opcodes: BTreeMap<String, Vec<String>>,
    settings: TargetSettings,
    /// This gathers [`Root::backends`] from all roots of the job.
    backends: Vec<String>,
}

/// What is made of an evaluation's roots.
#[derive(Default)]
struct FinishedRoots {
    roots: Vec<EvaluatedRoot>,
    analysed: Vec<RootAnalysis>,
    mistakes: Vec<Mistake>,
}

/// What a job read, and where its results are stored.
#[derive(Serialize, Deserialize)]
pub(crate) struct JobOutput {
    pub(crate) job: Job,
    root_hash: Option<u64>,
    pub(crate) lookups: Lookups,
    /// The files that were evaluated, as [`Analysis`] numbers them. The first is the root.
    pub(crate) files: Vec<String>,
    /// The inner roots, innermost first, and then the job's own.
    pub(crate) roots: Vec<EvaluatedRoot>,
    /// If it has one, its own records and analysis are only the rest.
    pub(crate) beginning: Option<StoredBeginning>,
    pub(crate) records: BlobId,
    pub(crate) analysis: BlobId,
}

/// One root within an evaluation.
#[derive(Serialize, Deserialize)]
pub(crate) struct EvaluatedRoot {
    pub(crate) path: String,
    /// It has this many of the first records and classes.
    pub(crate) records: usize,
    pub(crate) classes: usize,
    /// The name of its `Target` record.
    pub(crate) target: Option<String>,
    /// This is `None` too if it adds no instruction to the root before it.
    pub(crate) isa: Option<(BlobId, tdgrok_isa::Summary)>,
}

/// What every job of one index works with.
#[derive(Clone, Copy)]
pub(crate) struct Workshop<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) writer: &'a Writer,
    pub(crate) analyses: &'a Analyses,
    /// Only a watch has these.
    pub(crate) restarts: Option<&'a Restarts>,
}

impl Job {
    pub(crate) fn new(root: &Root, inner: &[&Root], dialect: Dialect) -> Job {
        let recovered = inner.iter().chain([&root]).filter(|it| !it.first_opcodes.is_empty());
        Job {
            version: VERSION.to_owned(),
            path: root.path.clone(),
            include_dirs: root.include_dirs.clone(),
            defines: root.defines.clone(),
            dialect: dialect.version(),
            inner: inner.iter().map(|it| it.path.clone()).collect(),
            is_orphan: root.is_orphan,
            first_opcodes: recovered
                .map(|it| (it.path.clone(), it.first_opcodes.clone()))
                .collect(),
            settings: inner
                .iter()
                .chain([&root])
                .find_map(|it| it.settings.clone())
                .unwrap_or_default(),
            backends: inner.iter().chain([&root]).flat_map(|it| it.backends()).collect(),
        }
    }

    /// Evaluates the root and stores the results. `earlier` is its output in the last snapshot.
    pub(crate) fn run(
        &self,
        workshop: Workshop,
        opening: Option<&Opening>,
        earlier: Option<&JobOutput>,
    ) -> Result<JobOutput, Error> {
        let Workshop { tree, writer, analyses, restarts } = workshop;
        let includes = Includes::new(tree, &self.include_dirs);
        let dialect = Dialect::new(self.dialect).expect("it was a dialect's version");
        let options = Options { dialect, defines: self.defines.clone() };
        let known = restarts.map(Restarts::beginnings).unwrap_or_default();
        let beginning = opening.and_then(|it| it.beginning(tree, &options, &known));
        let evaluation = &self.evaluate(workshop, &includes, &options, beginning, earlier);
        let regexes = &Instregexes::new(&evaluation.records);
        let store_records = || -> Result<_, Error> {
            let rest = beginning.and_then(|it| Some((it, it.shared.rest_of(evaluation)?)));
            let Some((beginning, rest)) = rest.filter(|(it, _)| it.has_texts_of(evaluation)) else {
                let piece = Piece::after(evaluation, &Covered::default(), regexes);
                return Ok((None, writer.put_blob(&evaluation.records.to_bytes())?, piece));
            };
            let stored =
                beginning.store(writer, analyses, earlier.and_then(|it| it.beginning.as_ref()))?;
            Ok((
                Some(stored),
                writer.put_blob(&rest)?,
                Piece::after(evaluation, &beginning.covered, regexes),
            ))
        };
        let (stored, roots) = rayon::join(store_records, || {
            self.finish_roots(evaluation, regexes, &includes, writer)
        });
        let ((beginning, records, piece), FinishedRoots { roots, analysed, mistakes }) =
            (stored?, roots?);
        let analysis = Analysis { piece, roots: analysed, ..Analysis::of(evaluation, mistakes) };
        Ok(JobOutput {
            job: self.clone(),
            root_hash: tree.source(&self.path).map(|source| source.hash),
            files: evaluation.sources.iter().map(|source| source.path.clone()).collect(),
            roots,
            beginning,
            records,
            analysis: analyses.put(writer, analysis.into())?,
            lookups: includes.into_lookups(),
        })
    }

    /// Under a watch, it leaves a checkpoint before the first file that has changed.
    fn evaluate(
        &self,
        Workshop { tree, restarts, .. }: Workshop,
        includes: &Includes,
        options: &Options,
        beginning: Option<&Arc<Beginning>>,
        earlier: Option<&JobOutput>,
    ) -> Evaluation {
        let restart = restarts.and_then(|it| it.checkpoint(&self.path));
        let start = beginning.map(|it| it.shared.checkpoint());
        let checkpoints: Vec<&Checkpoint> = restart.as_deref().into_iter().chain(start).collect();
        let mut awaited = restarts.zip(earlier);
        let mut on_pause = |pause: Pause| {
            let path = &pause.sources()[pause.next_file().index()].path;
            if let Some((restarts, _)) =
                awaited.take_if(|(_, earlier)| !earlier.has_read(tree, path))
            {
                beginning.inspect(|it| restarts.keep_beginning(it));
                let checkpoint = pause.enters_file().then(|| pause.checkpoint()).flatten();
                checkpoint.into_iter().for_each(|it| restarts.keep_checkpoint(&self.path, it));
            }
        };
        let root =
            SourceFile { path: self.path.clone(), text: tree.text(&self.path).unwrap_or_default() };
        tdgrok_tablegen::evaluate_from(root, includes, options, &checkpoints, &mut on_pause)
    }

    /// Builds and stores each root's instruction set, reviews it, and finds the names that it gives.
    fn finish_roots(
        &self,
        evaluation: &Evaluation,
        regexes: &Instregexes,
        includes: &Includes,
        writer: &Writer,
    ) -> Result<FinishedRoots, Error> {
        let (records, mut finished) = (&evaluation.records, FinishedRoots::default());
        for mut root in self.roots(evaluation) {
            let added = finished.roots.last().map_or(0, |inner| inner.records)..root.records;
            // The records of a root with errors are unfinished, and would only add false ones.
            let is_reviewed = root.target.is_some() && !evaluation.has_errors();
            let has_isa = root.target.is_some() && adds_to_isa(records, added.clone());
            let (isa, of_patterns) = rayon::join(
                || has_isa.then(|| self.isa(regexes, &root, includes)).flatten(),
                || is_reviewed.then(|| Review::of_patterns(records, added)),
            );
            let (stored, of_instructions) = rayon::join(
                || isa.as_ref().map(|isa| writer.put_isa(isa).map(|blob| (blob, isa.summary()))),
                || {
                    isa.as_ref()
                        .filter(|_| is_reviewed)
                        .map(|it| Review::of_instructions(it, records, root.records))
                },
            );
            let mut review = of_instructions.unwrap_or_default();
            review.extend(of_patterns.unwrap_or_default());
            review.keep_backends(&self.backends);
            root.isa = stored.transpose()?;
            finished.analysed.push(RootAnalysis::of(
                evaluation,
                &root.path,
                root.records,
                isa.as_ref(),
                review.cpp_names,
            ));
            finished.mistakes.append(&mut review.mistakes);
            finished.roots.push(root);
        }
        Ok(finished)
    }

    fn isa(&self, regexes: &Instregexes, root: &EvaluatedRoot, includes: &Includes) -> Option<Isa> {
        let opcodes = match self.first_opcodes.get(&root.path) {
            Some(names) => Some(target_opcodes_from(names, regexes.records())),
            None => includes.include(TARGET_OPCODES, &root.path).ok().map(|it| it.text),
        };
        Isa::build_sharing(regexes, root.records, opcodes.as_deref(), &self.settings)
    }

    fn roots(&self, evaluation: &Evaluation) -> Vec<EvaluatedRoot> {
        let records = &evaluation.records;
        let target = records.derived_from("Target").next();
        let root = |path: &String, count, classes| EvaluatedRoot {
            path: path.clone(),
            records: count,
            classes,
            target: target.filter(|it| it.id().index() < count).map(|it| it.name().to_owned()),
            isa: None,
        };
        let inner = self.inner.iter().rev().filter_map(|path| {
            let mut prefixes = evaluation.prefixes.iter();
            let prefix = prefixes.find(|it| evaluation.sources[it.file.index()].path == *path)?;
            Some(root(path, prefix.records, prefix.classes))
        });
        inner.chain([root(&self.path, records.len(), records.classes().count())]).collect()
    }
}

impl JobOutput {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("it is plain data")
    }

    /// `None` if another build of tdgrok wrote it, perhaps in another layout.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<JobOutput> {
        let (version, _): (&str, _) = postcard::take_from_bytes(bytes).ok()?;
        (version == VERSION).then(|| postcard::from_bytes(bytes).ok())?
    }

    /// Whether running `job` now would give what this output holds.
    pub(crate) fn holds_for(&self, job: &Job, tree: &Tree) -> bool {
        self.job == *job
            && self.root_hash == tree.source(&job.path).map(|source| source.hash)
            && self.lookups.hold(tree, &job.include_dirs)
    }

    /// Whether the file at `path` is as this job read it.
    fn has_read(&self, tree: &Tree, path: &str) -> bool {
        let included = self.lookups.found().find(|it| it.0 == path).map(|it| it.1);
        let hash = if path == self.job.path { self.root_hash } else { included };
        hash == tree.source(path).map(|source| source.hash)
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(String::as_str)
    }

    /// The pieces of its records, in order.
    pub(crate) fn records_blobs(&self) -> impl Iterator<Item = &BlobId> {
        self.beginning.iter().map(|it| &it.records).chain([&self.records])
    }

    /// That of its beginning comes first.
    pub(crate) fn analysis_blobs(&self) -> impl Iterator<Item = &BlobId> {
        self.beginning.iter().map(|it| &it.analysis).chain([&self.analysis])
    }

    pub(crate) fn blobs(&self) -> impl Iterator<Item = &BlobId> {
        let isas = self.roots.iter().filter_map(|root| Some(&root.isa.as_ref()?.0));
        isas.chain(self.records_blobs()).chain(self.analysis_blobs())
    }
}

/// The text of a `TargetOpcodes.def` that gives the shared instructions among `names` that order.
fn target_opcodes_from(names: &[String], records: &Records) -> Arc<str> {
    let namespace = |name: &str| records.get(name)?.string("Namespace");
    let shared = names.iter().filter(|name| namespace(name) == Some("TargetOpcode"));
    shared.map(|name| format!("HANDLE_TARGET_OPCODE({name})\n")).collect::<String>().into()
}

fn adds_to_isa(records: &Records, added: std::ops::Range<usize>) -> bool {
    let mut relevant = records.derived_from("Target").chain(records.derived_from("Instruction"));
    relevant.any(|record| added.contains(&record.id().index()))
}
