//! The include graph, read from the text of `.td` files without evaluating them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use memchr::memmem;
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::paths::{self, file_name, folder_of};
use crate::recipe::Root;
use crate::tree::{self, Tree, path_in_tree};

static TARGET_RECORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m-u)^[ \t]*def\s+(\w+)\s*:\s*Target\s*[{;,<]").expect("the pattern is valid")
});

static RUN_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m-u)^[ \t]*//[ \t]*RUN:").expect("the pattern is valid"));

const TEST_FOLDERS: [&str; 3] = ["test", "tests", "unittests"];

pub(crate) struct IncludeGraph<'a> {
    tree: &'a Tree,
    files: BTreeMap<&'a str, FileOutline>,
    by_file_name: FxHashMap<&'a str, Vec<&'a str>>,
}

/// What a `.td` file's text shows.
struct FileOutline {
    /// The names that it includes, in order.
    includes: Vec<String>,
    /// The name of the `Target` record that it defines.
    target: Option<String>,
    /// It is in a folder of tests, or has a line that tells lit how to run it.
    is_test: bool,
}

impl<'a> IncludeGraph<'a> {
    pub(crate) fn new(tree: &'a Tree, paths: &[&'a str]) -> Self {
        let files: BTreeMap<_, _> = (paths.par_iter().filter(|path| path.ends_with(".td")))
            .filter_map(|&path| Some((path, FileOutline::of(path, &tree.text(path)?))))
            .collect();
        let mut by_file_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &path in files.keys() {
            by_file_name.entry(file_name(path)).or_default().push(path);
        }
        Self { tree, files, by_file_name }
    }

    pub(super) fn contains(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    pub(super) fn is_test(&self, path: &str) -> bool {
        self.files.get(path).is_some_and(|file| file.is_test)
    }

    /// Gives `root` its target, its own folder, `common_dirs`, and any other that its includes need.
    /// Returns the files of the tree that it then reaches, itself among them.
    pub(crate) fn complete(&self, root: &mut Root, common_dirs: &[String]) -> BTreeSet<&'a str> {
        let mut dirs: Vec<String> = Vec::new();
        let own_folder = [folder_of(&root.path).to_owned()];
        for dir in root.include_dirs.iter().chain(&own_folder).chain(common_dirs) {
            if !dirs.contains(dir) {
                dirs.push(dir.clone());
            }
        }
        let mut reached = BTreeSet::new();
        let mut pending: Vec<&str> = self.intern(&root.path).into_iter().collect();
        while let Some(path) = pending.pop() {
            if !reached.insert(path) {
                continue;
            }
            for name in self.files[path].includes.iter().rev() {
                if let Some(found) = self.find_in(&dirs, name) {
                    pending.push(found);
                } else if let Ok(found) = self.tree.resolve_include(name, &root.path, &dirs) {
                    // An `-I` folder around the tree leads back into it.
                    pending.extend(self.intern(&found));
                } else if let Some(dir) = self.folder_holding(name, path) {
                    dirs.push(dir.to_owned());
                    pending.extend(self.find_in(&dirs, name));
                }
            }
        }
        root.include_dirs = dirs;
        root.target = reached.iter().find_map(|path| self.files[path].target.clone());
        reached
    }

    pub(super) fn first_include(&self, root: &Root) -> Option<&'a str> {
        self.find_in(&root.include_dirs, self.files.get(root.path.as_str())?.includes.first()?)
    }

    fn intern(&self, path: &str) -> Option<&'a str> {
        self.files.get_key_value(path).map(|(&path, _)| path)
    }

    fn find_in(&self, dirs: &[String], name: &str) -> Option<&'a str> {
        dirs.iter().find_map(|dir| self.intern(&paths::join(dir, name)?))
    }

    /// The folder that `include "name"` in the file `from` must mean: its own, else the nearest
    /// that holds such a file. Where two are as near, neither is chosen.
    fn folder_holding(&self, name: &str, from: &'a str) -> Option<&'a str> {
        if paths::join(folder_of(from), name).is_some_and(|path| self.contains(&path)) {
            return Some(folder_of(from));
        }
        let mut candidates: Vec<&str> = self.by_file_name.get(file_name(name))?.clone();
        candidates.retain(|path| paths::ends_with(path, name));
        // Tests and builds have copies of files such as Target.td, and the source wins over those.
        let nearness = |path: &str| {
            let is_source =
                path_in_tree(path) == path && (!self.is_test(path) || self.is_test(from));
            (is_source, tree::nearness(path, from))
        };
        let nearest = candidates.iter().map(|path| nearness(path)).max()?;
        candidates.retain(|path| nearness(path) == nearest);
        match candidates[..] {
            [path] => Some(path[..path.len() - name.len()].trim_end_matches('/')),
            _ => None,
        }
    }
}

impl FileOutline {
    fn of(path: &str, text: &str) -> Self {
        let target = TARGET_RECORD.captures(text).map(|found| found[1].to_owned());
        let is_test = folder_of(path).split('/').any(|it| TEST_FOLDERS.contains(&it))
            || RUN_LINE.is_match(text);
        Self { includes: included_names(text), target, is_test }
    }
}

/// The operands of the `include` statements that start a line or follow another statement.
/// This runs over every file at every index, so it looks for the keyword and does not lex.
pub(crate) fn included_names(text: &str) -> Vec<String> {
    const KEYWORD: &str = "include";
    memmem::find_iter(text.as_bytes(), KEYWORD)
        .filter_map(|start| {
            let before = text[..start].trim_end_matches([' ', '\t']);
            let starts_statement =
                before.is_empty() || before.ends_with(['\n', ';', '{', '}', '"']);
            let operand = text[start + KEYWORD.len()..].trim_start().strip_prefix('"')?;
            let name = &operand[..operand.find(['"', '\n'])?];
            starts_statement.then(|| name.to_owned())
        })
        .collect()
}
