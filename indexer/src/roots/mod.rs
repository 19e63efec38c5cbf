//! Root discovery: which `.td` files to evaluate, and with which include folders and macros.
//!
//! Few TableGen files parse alone, so each is evaluated through a root that includes it. Roots come
//! from `tdgrok.toml`, then from a build's list and CMake's rules, then from the include graph for
//! what is left.

mod cmake;
mod cmake_syntax;
mod compile_commands;
mod config;
mod includes;
mod version;

use std::collections::{BTreeMap, BTreeSet};

use ignore::gitignore::Gitignore;
use tdgrok_tablegen::Dialect;

pub(crate) use self::compile_commands::listed_include_folders;
use self::config::Config;
pub(crate) use self::includes::{IncludeGraph, included_names};
pub use self::version::dialect_near;
pub(crate) use self::version::{dialect_around, is_top_of_llvm};
use crate::Error;
use crate::paths::{self, folder_of};
use crate::recipe::Root;
use crate::tree::{Disk, FileSource, Tree, contains};

/// Files that LLVM's build evaluates alone although others include them, for trees without CMake.
const WELL_KNOWN_ROOTS: [&str; 2] = ["llvm/IR/Intrinsics.td", "clang/Driver/Options.td"];

pub(crate) struct Discovery {
    /// These are in order of path.
    pub(crate) roots: Vec<Root>,
    /// The dialect that the tree states, if it does.
    pub(crate) dialect: Option<Dialect>,
    /// The `.td` files that no root reaches, but for the tests'.
    pub(crate) leftovers: BTreeSet<String>,
    /// The `.td` files of tests that no root reaches. They are not to be evaluated.
    pub(crate) fixtures: BTreeSet<String>,
    /// The project's name, if `tdgrok.toml` gives one.
    pub(crate) name: Option<String>,
    pub(crate) excluded: Gitignore,
    unlisted: Gitignore,
}

impl Discovery {
    /// Whether `tdgrok.toml` keeps this file out of the index.
    pub(crate) fn excludes(&self, path: &str) -> bool {
        config::excludes(&self.excluded, path)
    }

    /// Whether `tdgrok.toml` asks not to store this file, unless it is TableGen.
    pub(crate) fn unlists(&self, path: &str) -> bool {
        !path.ends_with(".td") && config::excludes(&self.unlisted, path)
    }
}

/// Whether a file of this name can change which roots there are, though it may not be stored.
pub(crate) fn steers_discovery(name: &str) -> bool {
    ["tdgrok.toml", "CMakeLists.txt", compile_commands::FILE_NAME].contains(&name)
}

/// With `wants_tests`, the files of tests are taken like any others.
pub(crate) fn discover(tree: &Tree<Disk>, wants_tests: bool) -> Result<Discovery, Error> {
    let config = Config::read(tree)?;
    let paths: Vec<&str> = (tree.paths().iter().map(String::as_str))
        .filter(|path| !config::excludes(&config.excluded, path))
        .collect();
    let built = tree.files.build_paths().iter().map(String::as_str);
    let graph = IncludeGraph::new(tree, &paths.iter().copied().chain(built).collect::<Vec<_>>());
    let common_dirs = [tree.files.include_dirs(), &config.include_dirs].concat();
    let wants_tests = wants_tests || config.tests;
    let (sources, tests): (Vec<&str>, Vec<&str>) = (paths.iter().copied())
        .filter(|path| graph.contains(path))
        .partition(|path| wants_tests || !graph.is_test(path));

    let mut roots = BTreeMap::<String, Root>::new();
    for mut root in cmake::roots(tree, &paths).into_iter().chain(compile_commands::roots(tree)) {
        let is_listed = config.roots.iter().any(|listed| listed.path == root.path);
        if graph.contains(&root.path)
            && contains(tree.paths(), &root.path)
            && (config.discover || is_listed)
        {
            // The build knows the order of the folders, and CMake's files know the rules.
            if let Some(known) = roots.remove(&root.path) {
                root = Root {
                    include_dirs: [root.include_dirs, known.include_dirs].concat(),
                    ..known
                };
            }
            roots.insert(root.path.clone(), root);
        }
    }
    for listed in config.roots.iter().cloned() {
        let rules = roots.remove(&listed.path).map(|root| root.rules).unwrap_or_default();
        roots.insert(listed.path.clone(), Root { rules, ..listed });
    }
    let mut reached = BTreeSet::new();
    for root in roots.values_mut() {
        reached.extend(graph.complete(root, &common_dirs));
    }
    if config.discover {
        for root in roots_by_includes(&graph, &sources, &common_dirs, &roots, &mut reached) {
            roots.entry(root.path.clone()).or_insert(root);
        }
    }

    let mut roots: Vec<Root> = roots.into_values().collect();
    roots.iter_mut().for_each(|root| root.defines.extend_from_slice(&config.defines));
    config.hand_out_settings(tree, &mut roots)?;
    let unreached = |paths: Vec<&str>| {
        paths.into_iter().filter(|it| !reached.contains(it)).map(str::to_owned).collect()
    };
    Ok(Discovery {
        leftovers: unreached(sources),
        fixtures: unreached(tests),
        dialect: config.dialect.or_else(|| version::of_tree(tree, &paths)),
        name: config.name,
        excluded: config.excluded,
        unlisted: config.unlisted,
        roots,
    })
}

/// Roots for the `sources` that `known` roots do not reach: the widest first, so a file is a root only
/// if nothing includes it, or if it is the first of a cycle.
fn roots_by_includes<'a>(
    graph: &IncludeGraph<'a>,
    sources: &[&str],
    common_dirs: &[String],
    known: &BTreeMap<String, Root>,
    reached: &mut BTreeSet<&'a str>,
) -> Vec<Root> {
    let as_root = |path: &str| {
        let mut root = Root { path: path.to_owned(), ..Root::default() };
        let files = graph.complete(&mut root, common_dirs);
        (root, files)
    };
    let mut candidates: Vec<_> =
        sources.iter().copied().filter(|path| !reached.contains(path)).map(as_root).collect();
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
