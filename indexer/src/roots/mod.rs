//! Root discovery: which `.td` files to evaluate, and with which include folders and macros.
//!
//! Few TableGen files parse alone, so each is evaluated through a root that includes it. Roots come
//! from `tdgrok.toml`, then from CMake's rules, then from the include graph for what is left.

mod cmake;
mod cmake_syntax;
mod config;
mod includes;
mod version;

use std::collections::{BTreeMap, BTreeSet};

use ignore::gitignore::Gitignore;
use tdgrok_tablegen::Dialect;

use self::config::Config;
use self::includes::IncludeGraph;
pub use self::version::dialect_near;
use crate::Error;
use crate::paths::{self, file_name, folder_of};
use crate::tree::Tree;

/// Files that LLVM's build evaluates alone although others include them, for trees without CMake.
const WELL_KNOWN_ROOTS: [&str; 2] = ["llvm/IR/Intrinsics.td", "clang/Driver/Options.td"];

pub(crate) struct Discovery {
    /// Sorted by path.
    pub(crate) roots: Vec<Root>,
    pub(crate) dialect: Option<Dialect>,
    /// The folders in and below which C++ is indexed.
    pub(crate) cpp_folders: Vec<String>,
    /// The project's name, if `tdgrok.toml` gives one.
    pub(crate) name: Option<String>,
    excluded: Gitignore,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Root {
    pub(crate) path: String,
    /// In search order, with the root's own folder and the user's `-I`.
    pub(crate) include_dirs: Vec<String>,
    pub(crate) defines: Vec<String>,
    /// What the tree's build generates from this root.
    pub(crate) rules: Vec<Rule>,
    /// The `Target` record that its text defines, as far as can be told before evaluating it.
    pub(crate) target: Option<String>,
    /// Nothing says that the file is meant to be read alone, so it may be a piece of another root.
    pub(crate) is_orphan: bool,
}

/// One run of a TableGen backend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rule {
    /// Relative to a build folder.
    pub(crate) output: String,
    /// The backend and its options, without `-I`. They are the tree's words, and not to be trusted.
    pub(crate) arguments: Vec<String>,
    /// Whether `llvm-tblgen` has the backend, and not clang's or MLIR's own program.
    pub(crate) is_llvm: bool,
}

impl Discovery {
    /// Whether `tdgrok.toml` keeps this file out of the index.
    pub(crate) fn excludes(&self, path: &str) -> bool {
        config::excludes(&self.excluded, path)
    }
}

/// Whether the file at `path` is one that TableGen makes from `root`, judging by its name.
pub(crate) fn generates(root: &Root, path: &str) -> bool {
    let name = file_name(path);
    let is_named_for =
        |target: &String| name.strip_prefix(target).is_some_and(|rest| rest.starts_with("Gen"));
    root.rules.iter().any(|rule| file_name(&rule.output) == name)
        || root.target.iter().any(is_named_for)
}

pub(crate) fn discover(tree: &Tree) -> Result<Discovery, Error> {
    let config = Config::read(tree)?;
    let paths: Vec<&str> = (tree.paths().iter().map(String::as_str))
        .filter(|path| !config::excludes(&config.excluded, path))
        .collect();
    let graph = IncludeGraph::new(tree, &paths);
    let common_dirs = [tree.include_dirs(), &config.include_dirs].concat();

    let mut roots = BTreeMap::new();
    for root in cmake::roots(tree, &paths) {
        let is_listed = config.roots.iter().any(|listed| listed.path == root.path);
        if graph.contains(&root.path) && (config.discover || is_listed) {
            roots.insert(root.path.clone(), root);
        }
    }
    for listed in config.roots {
        let rules = roots.remove(&listed.path).map(|root| root.rules).unwrap_or_default();
        roots.insert(listed.path.clone(), Root { rules, ..listed });
    }
    let mut reached = BTreeSet::new();
    for root in roots.values_mut() {
        reached.extend(graph.complete(root, &common_dirs));
    }
    if config.discover {
        for root in roots_by_includes(&graph, &common_dirs, &roots, reached) {
            roots.entry(root.path.clone()).or_insert(root);
        }
    }

    let mut roots: Vec<Root> = roots.into_values().collect();
    roots.iter_mut().for_each(|root| root.defines.extend_from_slice(&config.defines));
    let cpp_folders: BTreeSet<&str> = roots.iter().map(|root| folder_of(&root.path)).collect();
    Ok(Discovery {
        cpp_folders: cpp_folders.into_iter().map(str::to_owned).collect(),
        dialect: config.dialect.or_else(|| version::of_tree(tree, &paths)),
        name: config.name,
        excluded: config.excluded,
        roots,
    })
}

/// Roots for the files that `known` roots do not reach: the widest first, so a file is a root only
/// if nothing includes it, or if it is the first of a cycle.
fn roots_by_includes<'a>(
    graph: &IncludeGraph<'a>,
    common_dirs: &[String],
    known: &BTreeMap<String, Root>,
    mut reached: BTreeSet<&'a str>,
) -> Vec<Root> {
    let as_root = |path: &str| {
        let mut root = Root { path: path.to_owned(), ..Root::default() };
        let files = graph.complete(&mut root, common_dirs);
        (root, files)
    };
    let mut candidates: Vec<_> =
        graph.files().filter(|path| !reached.contains(path)).map(as_root).collect();
    let well_known = (candidates.iter().map(|(root, _)| root))
        .filter(|root| WELL_KNOWN_ROOTS.iter().any(|name| paths::ends_with(&root.path, name)));
    let mut roots: Vec<Root> = well_known.cloned().collect();

    candidates.sort_by_key(|(_, files)| std::cmp::Reverse(files.len()));
    let mut built_folders: BTreeSet<String> =
        known.keys().map(|path| folder_of(path).to_owned()).collect();
    for (mut root, files) in candidates {
        if reached.contains(root.path.as_str()) {
            continue;
        }
        let has_target = root.target.is_some();
        root.is_orphan = files.len() == 1 && !has_target;
        // Beside a real root, it is surely a leftover piece, and so no root of its own.
        if root.is_orphan && built_folders.contains(folder_of(&root.path)) {
            continue;
        }
        if has_target {
            built_folders.insert(folder_of(&root.path).to_owned());
            // AMDGPUGISel.td starts by including AMDGPU.td, which is the target's own root.
            let mut seen = BTreeSet::from([root.path.clone()]);
            let mut outer = root.clone();
            while let Some(first) = graph.first_include(&outer)
                && seen.insert(first.to_owned())
                && let (inner, _) = as_root(first)
                && inner.target.is_some()
            {
                roots.push(inner.clone());
                outer = inner;
            }
        }
        reached.extend(files);
        roots.push(root);
    }
    roots
}
