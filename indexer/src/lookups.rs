//! The includes of one evaluation, which are all that it sees of the tree but for its root.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tdgrok_store::SourceText;
use tdgrok_tablegen::{Files, SourceFile};

use crate::tree::Tree;

/// This leads from an included name and the including file to the path and hash that were found.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Lookups(pub(crate) BTreeMap<(String, String), Option<(String, u64)>>);

/// Answers an evaluation's includes from the tree, and keeps a log of them.
pub(crate) struct Includes<'a> {
    tree: &'a Tree,
    dirs: &'a [String],
    log: Mutex<Lookups>,
}

impl Lookups {
    /// Whether each would give the same answer again.
    pub(crate) fn hold(&self, tree: &Tree, dirs: &[String]) -> bool {
        self.0
            .iter()
            .all(|((name, from), found)| identity(&look_up(tree, name, from, dirs)) == *found)
    }

    /// The path and the hash of each file that was found.
    pub(crate) fn found(&self) -> impl Iterator<Item = &(String, u64)> {
        self.0.values().flatten()
    }
}

impl<'a> Includes<'a> {
    pub(crate) fn new(tree: &'a Tree, dirs: &'a [String]) -> Self {
        Includes { tree, dirs, log: Mutex::default() }
    }

    pub(crate) fn into_lookups(self) -> Lookups {
        self.log.into_inner()
    }
}

impl Files for Includes<'_> {
    fn include(&self, name: &str, from: &str) -> Result<SourceFile, String> {
        let found = look_up(self.tree, name, from, self.dirs);
        self.log.lock().0.insert((name.to_owned(), from.to_owned()), identity(&found));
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
