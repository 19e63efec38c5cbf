//! The files that several roots begin by including, as LLVM's targets do Target.td.
//!
//! Such a file is evaluated once, through a root that only includes it, and its records and symbols
//! are stored once. Choosing it is a guess from the text. The evaluator checks the guess for each
//! root, so a wrong one costs only time.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tdgrok_store::{BlobId, Writer};
use tdgrok_tablegen::{self as tablegen, Evaluation, Options, SourceFile};
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;
use crate::analysis::{Analyses, Analysis, Covered, Piece};
use crate::leading_include::{LeadingInclude, leading_include};
use crate::lookups::{Includes, Lookups};
use crate::recipe::Root;
use crate::tree::Tree;

/// A leading include of a leading include is followed only this far.
const LONGEST_CHAIN: usize = 8;

/// A file that some roots begin with, and how the first of them includes it.
pub(crate) struct Opening {
    include: LeadingInclude,
    root: Root,
    evaluated: OnceLock<Option<Arc<Beginning>>>,
}

/// An opening that has been evaluated.
pub(crate) struct Beginning {
    pub(crate) shared: tablegen::Beginning,
    pub(crate) covered: Covered,
    /// It is kept to make the analysis, which is often stored already.
    evaluation: Evaluation,
    analysis: OnceLock<Arc<Analysis>>,
    /// The hash of the texts that it read, in order.
    texts: u64,
    lookups: Lookups,
}

/// Where a root's beginning is stored.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredBeginning {
    pub(crate) records: BlobId,
    pub(crate) analysis: BlobId,
    texts: u64,
}

/// The opening of each root that shares one, by the root's path. It is the outermost file that
/// another root with the same macros begins with too.
pub(crate) fn openings(tree: &Tree, roots: &[Root]) -> FxHashMap<String, Arc<Opening>> {
    let chain = |root: &Root| -> Vec<LeadingInclude> {
        let next = |path: &str| leading_include(tree, path, &root.include_dirs);
        std::iter::successors(next(&root.path), |it| next(&it.path)).take(LONGEST_CHAIN).collect()
    };
    let chains: Vec<(&Root, Vec<LeadingInclude>)> =
        roots.iter().map(|it| (it, chain(it))).collect();
    let mut users = FxHashMap::<(&str, &[String]), usize>::default();
    for (root, chain) in &chains {
        chain.iter().for_each(|it| *users.entry((&it.path, &root.defines)).or_default() += 1);
    }
    let mut by_file = FxHashMap::default();
    let openings = chains.iter().filter_map(|&(root, ref chain)| {
        let include = chain.iter().find(|it| users[&(&*it.path, &*root.defines)] > 1)?;
        let opening = by_file.entry((&include.path, &root.defines)).or_insert_with(|| {
            Arc::new(Opening {
                include: include.clone(),
                root: root.clone(),
                evaluated: OnceLock::new(),
            })
        });
        Some((root.path.clone(), Arc::clone(opening)))
    });
    openings.collect()
}

impl Opening {
    /// It is evaluated at the first call, unless one of `known` is still good.
    pub(crate) fn beginning(
        &self,
        tree: &Tree,
        options: &Options,
        known: &[Arc<Beginning>],
    ) -> Option<&Arc<Beginning>> {
        let LeadingInclude { name, from, .. } = &self.include;
        let is_good = |it: &&Arc<Beginning>| {
            it.lookups.0.contains_key(&(name.clone(), from.clone()))
                && it.evaluation.sources[0].path == *from
                && it.evaluation.records.dialect() == options.dialect
                && it.lookups.hold(tree, &self.root.include_dirs)
        };
        let evaluate = || Beginning::evaluate(tree, self, options).map(Arc::new);
        self.evaluated
            .get_or_init(|| known.iter().find(is_good).cloned().or_else(evaluate))
            .as_ref()
    }
}

impl Beginning {
    /// There is none if the file does not end in a whole statement.
    fn evaluate(
        tree: &Tree,
        Opening { include, root, .. }: &Opening,
        options: &Options,
    ) -> Option<Beginning> {
        let includes = Includes::new(tree, &root.include_dirs);
        let text = format!("include \"{}\"", include.name).into();
        let (mut end, stub) = (None, SourceFile { path: include.from.clone(), text });
        let evaluation = tablegen::evaluate_from(stub, &includes, options, &[], &mut |pause| {
            if pause.next_file().index() == 0 {
                end = pause.checkpoint().map(|checkpoint| (checkpoint, pause.sources().len()));
            }
        });
        let (checkpoint, files) = end?;
        let shared = tablegen::Beginning::new(checkpoint);
        let hashes = evaluation.sources[1..files].iter().map(|it| xxh3_64(it.text.as_bytes()));
        Some(Beginning {
            shared,
            covered: Covered::of(&evaluation, files),
            texts: xxh3_64(&Vec::from_iter(hashes.flat_map(u64::to_le_bytes))),
            analysis: OnceLock::new(),
            evaluation,
            lookups: includes.into_lookups(),
        })
    }

    /// Whether an evaluation that has the same tokens first also has the same texts around them.
    pub(crate) fn has_texts_of(&self, evaluation: &Evaluation) -> bool {
        let own = &self.evaluation.sources[1..self.covered.files];
        own.iter().zip(&evaluation.sources[1..]).all(|(own, other)| own.text == other.text)
    }

    /// `earlier` is what a root began with in the last snapshot, and is mostly the same.
    pub(crate) fn store(
        &self,
        writer: &Writer,
        analyses: &Analyses,
        earlier: Option<&StoredBeginning>,
    ) -> Result<StoredBeginning, Error> {
        let (records, texts) = (writer.put_blob(self.shared.first_piece())?, self.texts);
        let earlier = earlier.filter(|it| (&it.records, it.texts) == (&records, texts));
        if let Some((earlier, previous)) = earlier.zip(writer.previous()) {
            writer.keep_blob(previous, &earlier.analysis)?;
            return Ok(earlier.clone());
        }
        let analyse = || {
            let piece = Piece::of_beginning(&self.evaluation, &self.covered);
            Arc::new(Analysis { piece, ..Analysis::default() })
        };
        let analysis = analyses.put(writer, Arc::clone(self.analysis.get_or_init(analyse)))?;
        Ok(StoredBeginning { records, analysis, texts })
    }
}
