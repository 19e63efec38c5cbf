//! The evaluation of one root file, and the record of it that lets the next index skip it.
//!
//! Evaluation sees the world only through its root's text and its include lookups. If the job is
//! the same and each lookup gives the same answer again, so would the evaluation.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tdgrok_isa::{Isa, TargetSettings};
use tdgrok_store::{BlobId, SourceText, Writer};
use tdgrok_tablegen::{Dialect, Evaluation, Files, Options, Records, SourceFile};

use crate::Error;
use crate::analysis::Analysis;
use crate::recipe::Root;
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

/// This leads from an included name and the including file to the path and hash that were found.
type Lookups = BTreeMap<(String, String), Option<(String, u64)>>;

/// Answers an evaluation's includes from the tree, and keeps a log of them.
struct Includes<'a> {
    tree: &'a Tree,
    dirs: &'a [String],
    log: Mutex<Lookups>,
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
        }
    }

    /// Evaluates the root and stores the results, so that none of them stays in memory.
    pub(crate) fn run(&self, tree: &Tree, writer: &Writer) -> Result<JobOutput, Error> {
        let includes = Includes { tree, dirs: &self.include_dirs, log: Mutex::default() };
        let dialect = Dialect::new(self.dialect).expect("it was a dialect's version");
        let options = Options { dialect, defines: self.defines.clone() };
        let text = tree.text(&self.path).unwrap_or_default();
        let file = SourceFile { path: self.path.clone(), text };
        let evaluation = tdgrok_tablegen::evaluate(file, &includes, &options);

        let mut analysis = Analysis::of(&evaluation);
        let mut roots = self.roots(&evaluation);
        let records = &evaluation.records;
        let mut previous_end = 0;
        for root in &mut roots {
            let mut isa = None;
            if root.target.is_some() && adds_to_isa(records, previous_end..root.records) {
                let opcodes = match self.first_opcodes.get(&root.path) {
                    Some(names) => Some(target_opcodes_from(names, records)),
                    None => includes.include(TARGET_OPCODES, &root.path).ok().map(|it| it.text),
                };
                isa = Isa::build_with(records, root.records, opcodes.as_deref(), &self.settings);
            }
            if let Some(isa) = &isa {
                root.isa = Some((writer.put_isa(isa)?, isa.summary()));
            }
            analysis.add_root(&evaluation, &root.path, root.records, isa.as_ref());
            previous_end = root.records;
        }
        Ok(JobOutput {
            job: self.clone(),
            root_hash: tree.source(&self.path).map(|source| source.hash),
            files: evaluation.sources.iter().map(|source| source.path.clone()).collect(),
            roots,
            records: writer.put_blob(&records.to_bytes())?,
            analysis: writer.put_blob(&analysis.to_bytes())?,
            lookups: includes.log.into_inner(),
        })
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
            && self.lookups.iter().all(|((name, from), found)| {
                identity(&look_up(tree, name, from, &job.include_dirs)) == *found
            })
    }

    /// The error for one of its blobs that does not decode.
    pub(crate) fn unreadable(&self, cause: &dyn std::error::Error) -> Error {
        Error::Unreadable { root: self.job.path.clone(), cause: cause.to_string() }
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(String::as_str)
    }

    pub(crate) fn blobs(&self) -> impl Iterator<Item = &BlobId> {
        let isas = self.roots.iter().filter_map(|root| Some(&root.isa.as_ref()?.0));
        isas.chain([&self.records, &self.analysis])
    }
}

impl Files for Includes<'_> {
    fn include(&self, name: &str, from: &str) -> Result<SourceFile, String> {
        let found = look_up(self.tree, name, from, self.dirs);
        self.log.lock().insert((name.to_owned(), from.to_owned()), identity(&found));
        found.map(|source| SourceFile { path: source.path, text: source.text })
    }
}

fn look_up(tree: &Tree, name: &str, from: &str, dirs: &[String]) -> Result<SourceText, String> {
    let path = tree.resolve_include(name, from, dirs)?;
    tree.source(&path).ok_or_else(|| format!("{path} cannot be read, or links outside the tree"))
}

fn identity(found: &Result<SourceText, String>) -> Option<(String, u64)> {
    found.as_ref().ok().map(|source| (source.path.clone(), source.hash))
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
