//! The work on one root file, and the receipt that lets the next index skip it.
//!
//! Evaluation sees the world only through its root's text and its include lookups. If the job is
//! the same and each lookup gives the same answer again, so would the evaluation.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tdgrok_isa::Isa;
use tdgrok_store::{BlobId, SourceText, Writer};
use tdgrok_tablegen::{Dialect, Evaluation, Files, Options, Records, SourceFile};

use crate::Error;
use crate::analysis::Analysis;
use crate::roots::Root;
use crate::tree::Tree;

/// The one file outside TableGen that bears on an instruction set: it numbers the first opcodes.
const TARGET_OPCODES: &str = "llvm/Support/TargetOpcodes.def";

/// Tells this build of tdgrok from any other, whose results might differ.
pub(crate) static PROGRAM: LazyLock<String> = LazyLock::new(|| {
    let binary = std::env::current_exe().and_then(std::fs::metadata).ok();
    let stamp = binary.map(|binary| (binary.len(), binary.modified().ok()));
    format!("{} {stamp:?}", env!("CARGO_PKG_VERSION"))
});

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) program: String,
    pub(crate) path: String,
    pub(crate) include_dirs: Vec<String>,
    pub(crate) defines: Vec<String>,
    pub(crate) dialect: u32,
    /// Other roots that this one starts by including, whose results are to be cut from its own.
    pub(crate) inner: Vec<String>,
    /// As [`Root::is_orphan`].
    pub(crate) is_orphan: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Receipt {
    pub(crate) job: Job,
    root_hash: Option<u64>,
    lookups: Lookups,
    /// The files that were evaluated, as [`Analysis`] numbers them. The first is the root.
    pub(crate) files: Vec<String>,
    /// The inner roots, innermost first, and then the job's own.
    pub(crate) levels: Vec<Level>,
    pub(crate) records: BlobId,
    pub(crate) analysis: BlobId,
}

/// One root within an evaluation.
#[derive(Serialize, Deserialize)]
pub(crate) struct Level {
    pub(crate) path: String,
    /// It has this many of the first records and classes.
    pub(crate) records: usize,
    pub(crate) classes: usize,
    /// The name of its `Target` record.
    pub(crate) target: Option<String>,
    /// `None` also if it adds no instruction to the level before it.
    pub(crate) isa: Option<(BlobId, tdgrok_isa::Summary)>,
}

/// From an included name and the including file, to the path and hash that were found.
type Lookups = BTreeMap<(String, String), Option<(String, u64)>>;

/// Answers an evaluation's includes from the tree, and keeps a log of them.
struct Includes<'a> {
    tree: &'a Tree,
    dirs: &'a [String],
    log: Mutex<Lookups>,
}

impl Job {
    pub(crate) fn new(root: &Root, dialect: Dialect) -> Job {
        Job {
            program: PROGRAM.clone(),
            path: root.path.clone(),
            include_dirs: root.include_dirs.clone(),
            defines: root.defines.clone(),
            dialect: dialect.version(),
            inner: Vec::new(),
            is_orphan: root.is_orphan,
        }
    }

    /// Evaluates the root and stores the results, so that none of them stays in memory.
    pub(crate) fn run(&self, tree: &Tree, writer: &Writer) -> Result<Receipt, Error> {
        let includes = Includes { tree, dirs: &self.include_dirs, log: Mutex::default() };
        let dialect = Dialect::new(self.dialect).expect("it was a dialect's version");
        let options = Options { dialect, defines: self.defines.clone() };
        let text = tree.text(&self.path).unwrap_or_default();
        let root = SourceFile { path: self.path.clone(), text };
        let evaluation = tdgrok_tablegen::evaluate(root, &includes, &options);

        let mut analysis = Analysis::of(&evaluation);
        let mut levels = self.levels(&evaluation);
        let records = &evaluation.records;
        let mut previous_end = 0;
        for level in &mut levels {
            let mut isa = None;
            if level.target.is_some() && adds_to_isa(records, previous_end..level.records) {
                let opcodes = includes.include(TARGET_OPCODES, &level.path).ok();
                isa = Isa::build(records, level.records, opcodes.as_ref().map(|file| &*file.text));
            }
            if let Some(isa) = &isa {
                level.isa = Some((writer.put_blob(&isa.to_bytes())?, isa.summary()));
            }
            analysis.add_level(&evaluation, level, isa.as_ref());
            previous_end = level.records;
        }
        Ok(Receipt {
            job: self.clone(),
            root_hash: tree.source(&self.path).map(|source| source.hash),
            files: evaluation.sources.iter().map(|source| source.path.clone()).collect(),
            levels,
            records: writer.put_blob(&records.to_bytes())?,
            analysis: writer.put_blob(&analysis.to_bytes())?,
            lookups: includes.log.into_inner(),
        })
    }

    fn levels(&self, evaluation: &Evaluation) -> Vec<Level> {
        let records = &evaluation.records;
        let target = records.derived_from("Target").next();
        let level = |path: &String, count, classes| Level {
            path: path.clone(),
            records: count,
            classes,
            target: target.filter(|it| it.id().index() < count).map(|it| it.name().to_owned()),
            isa: None,
        };
        let inner = self.inner.iter().rev().filter_map(|path| {
            let mut prefixes = evaluation.prefixes.iter();
            let prefix = prefixes.find(|it| evaluation.sources[it.file.index()].path == *path)?;
            Some(level(path, prefix.records, prefix.classes))
        });
        inner.chain([level(&self.path, records.len(), records.classes().count())]).collect()
    }
}

impl Receipt {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("it is plain data")
    }

    /// `None` if another build of tdgrok wrote it, perhaps in another layout.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Receipt> {
        let (program, _): (&str, _) = postcard::take_from_bytes(bytes).ok()?;
        (program == *PROGRAM).then(|| postcard::from_bytes(bytes).ok())?
    }

    /// Whether running `job` now would give what this receipt holds.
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
        let isas = self.levels.iter().filter_map(|level| Some(&level.isa.as_ref()?.0));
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

fn adds_to_isa(records: &Records, added: std::ops::Range<usize>) -> bool {
    let mut relevant = records.derived_from("Target").chain(records.derived_from("Instruction"));
    relevant.any(|record| added.contains(&record.id().index()))
}
