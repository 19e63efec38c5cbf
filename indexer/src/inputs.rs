//! Gathers all that a snapshot is made from, once its roots are evaluated.
//!
//! What comes after evaluation sees only these inputs, and never the tree. That is why a snapshot
//! that is rebuilt from them equals the first.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use rayon::prelude::*;
use tdgrok_store::{FileKind, SourceText, Writer};
use xxhash_rust::xxh3::Xxh3;

use crate::job::{JobOutput, VERSION};
use crate::plan::Plan;
use crate::recipe::{Include, Recipe};
use crate::schedule::FinishedJob;
use crate::tree::{Tree, contains, defines_symbols, find_by_path};

/// Each later step reads a file more quickly if it is not compressed, so this many bytes are not.
const MOST_PLAIN_BYTES: usize = 128 << 20;
const IS_A_TEST: &str = "it is a test, which is only read and searched without --tests";

pub(crate) struct Inputs {
    pub(crate) recipe: Recipe,
    /// These are in order of path.
    pub(crate) files: Vec<SourceText>,
}

impl Inputs {
    /// `others` is what [`read_other_files`] gave.
    pub(crate) fn gather(plan: &Plan, finished: &[FinishedJob], others: Vec<SourceText>) -> Inputs {
        let outputs: Vec<&JobOutput> = finished.iter().map(|job| &job.output).collect();
        let evaluated: BTreeSet<&str> = outputs.iter().flat_map(|output| output.paths()).collect();
        let files = all_files(plan.tree, &evaluated, others);
        let fixtures = files
            .iter()
            .filter(|it| it.kind == FileKind::TableGen && !evaluated.contains(&*it.path));
        let fixtures: BTreeSet<String> = fixtures.map(|file| file.path.clone()).collect();
        fixtures
            .iter()
            .for_each(|path| plan.tree.leave_out(&format!("the evaluation of {path}"), &IS_A_TEST));
        let listed: BTreeSet<&str> = files.iter().map(|file| &*file.path).collect();
        let unlisted_files = unlisted_files(plan.tree, &outputs, &listed);
        let is_stored = |path: &str| listed.contains(path) || unlisted_files.contains_key(path);
        let roots = outputs.iter().flat_map(|output| &output.roots);
        let roots: BTreeSet<&str> = roots.map(|root| &*root.path).collect();
        let recipe = Recipe {
            dialect: plan.dialect.version(),
            roots: roots.into_iter().map(|path| plan.root(path)).collect(),
            includes: outputs.iter().flat_map(|it| irregular_includes(it, is_stored)).collect(),
            unlisted_files,
            left_out: plan.tree.left_out(),
            modified_order: modified_order(plan.tree, &files),
            fixtures,
            names_all_omissions: true,
        };
        Inputs { recipe, files }
    }

    pub(crate) fn recipe_json(&self) -> String {
        serde_json::to_string(&self.recipe).expect("it is plain data")
    }

    /// A hash of these inputs, and of the version that makes a snapshot of them.
    pub(crate) fn fingerprint(&self) -> String {
        let mut hasher = Xxh3::new();
        (VERSION, self.recipe_json()).hash(&mut hasher);
        self.files.iter().for_each(|file| (&file.path, file.kind, file.hash).hash(&mut hasher));
        format!("{:032x}", hasher.digest128())
    }
}

/// The files that are stored whether or not a root includes them. Those that the last snapshot has
/// too are taken from there, and take no memory.
pub(crate) fn read_other_files(plan: &Plan, writer: &Writer) -> Vec<SourceText> {
    let decode = |path: &str, kind, bytes: &[u8]| {
        let kept =
            (kind != FileKind::TableGen).then(|| writer.kept_text(path, kind, bytes)).flatten();
        kept.unwrap_or_else(|| SourceText::new(path.to_owned(), kind, bytes))
    };
    let paths = Vec::from_iter(&plan.other_paths).into_par_iter();
    let plain_bytes = AtomicUsize::new(0);
    let read = |path: &&str| {
        let source = plan.tree.last_read(path, &decode)?;
        let has_room =
            plain_bytes.fetch_add(source.text.len(), Ordering::Relaxed) < MOST_PLAIN_BYTES;
        Some(if has_room { source } else { compressed_unless_needed(source) })
    };
    paths.filter_map(read).collect()
}

/// A checkout has gigabytes of files that define no symbols.
fn compressed_unless_needed(source: SourceText) -> SourceText {
    if source.kind == FileKind::Cpp && !defines_symbols(&source) {
        source.compressed()
    } else {
        source
    }
}

/// A root may have read one of the `others` too, and then that reading is the one that counts.
fn all_files(
    tree: &Tree,
    evaluated: &BTreeSet<&str>,
    mut others: Vec<SourceText>,
) -> Vec<SourceText> {
    others.retain(|file| !evaluated.contains(&*file.path));
    for file in &mut others {
        if let Some(read) = tree.known(&file.path).filter(|it| it.hash != file.hash) {
            *file = compressed_unless_needed(read);
        }
    }
    for mut source in evaluated.iter().filter_map(|path| tree.source(path)) {
        source.kind = FileKind::TableGen;
        others.push(source);
    }
    others.sort_by(|left, right| left.path.cmp(&right.path));
    others
}

fn unlisted_files(
    tree: &Tree,
    outputs: &[&JobOutput],
    listed: &BTreeSet<&str>,
) -> BTreeMap<String, String> {
    let found = outputs.iter().flat_map(|output| output.lookups.found());
    let unlisted = found.filter(|(path, _)| !listed.contains(&**path));
    unlisted.filter_map(|(path, _)| Some((path.clone(), tree.text(path)?.to_string()))).collect()
}

fn irregular_includes(
    output: &JobOutput,
    is_stored: impl Fn(&str) -> bool,
) -> impl Iterator<Item = Include> {
    output.lookups.0.iter().filter_map(move |((name, from), found)| {
        let path = found.as_ref().map(|(path, _)| path.clone());
        let is_regular = path == find_by_path(name, from, &output.job.include_dirs, &is_stored);
        let (root, from, name) = (output.job.path.clone(), from.clone(), name.clone());
        (!is_regular).then_some(Include { root, from, name, path })
    })
}

/// A checkout writes its files in any order, so only a build's files are compared with sources.
fn modified_order(tree: &Tree, files: &[SourceText]) -> BTreeMap<String, u32> {
    let times = |is_wanted: &dyn Fn(&SourceText) -> bool| -> Vec<(SystemTime, &String)> {
        let wanted = files.iter().filter(|file| is_wanted(file));
        wanted.filter_map(|file| Some((tree.files.modified(&file.path)?, &file.path))).collect()
    };
    let mut built = times(&|file| contains(tree.files.build_paths(), &file.path));
    let Some(&(oldest_built, _)) = built.iter().min() else { return BTreeMap::new() };
    let mut sources = times(&|file| file.kind == FileKind::TableGen);
    sources.retain(|&(time, _)| time > oldest_built);
    let newest_source = sources.iter().map(|&(time, _)| time).max();
    built.retain(|&(time, _)| Some(time) < newest_source);

    let mut all = [built, sources].concat();
    all.sort();
    let ranked = all.chunk_by(|left, right| left.0 == right.0).zip(0..);
    ranked
        .flat_map(|(group, rank)| group.iter().map(move |&(_, path)| (path.clone(), rank)))
        .collect()
}
