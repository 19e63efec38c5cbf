//! What one index is to evaluate and to store, whatever its files come from.

use std::collections::BTreeSet;

use tdgrok_tablegen::Dialect;

use crate::leading_include::leading_include;
use crate::paths::shared_prefix;
use crate::recipe::{Root, find_root};
use crate::tree::Tree;

pub(crate) struct Plan<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) dialect: Dialect,
    /// These are in order of path.
    pub(crate) roots: &'a [Root],
    /// The `.td` files to evaluate, through a root or alone. A root may include others too.
    pub(crate) tablegen_paths: Vec<&'a str>,
    /// Each of those that no root includes is evaluated alone, as an orphan. It takes the include
    /// folders of the nearest root, or these if there is none.
    pub(crate) orphan_include_dirs: &'a [String],
    /// The files to store besides those that are evaluated. Any `.td` file among them is a test's.
    pub(crate) other_paths: BTreeSet<&'a str>,
}

impl Plan<'_> {
    /// How to evaluate the file at `path`, which is a root or an orphan.
    pub(crate) fn root(&self, path: &str) -> Root {
        if let Some(root) = find_root(self.roots, path) {
            return root.clone();
        }
        let nearest = self.roots.iter().rev().max_by_key(|root| shared_prefix(&root.path, path));
        let dirs = nearest.map_or(self.orphan_include_dirs, |root| &root.include_dirs);
        let (path, include_dirs) = (path.to_owned(), dirs.to_vec());
        Root { path, include_dirs, is_orphan: true, ..Root::default() }
    }
}

/// The `roots` that `outer` starts by including, outermost first. Evaluating it evaluates them.
pub(crate) fn inner_roots<'a>(tree: &Tree, roots: &'a [Root], outer: &'a Root) -> Vec<&'a Root> {
    let mut chain = vec![outer];
    while let Some(inner) = leading_root(tree, roots, chain[chain.len() - 1])
        && !chain.contains(&inner)
    {
        chain.push(inner);
    }
    chain.split_off(1)
}

/// The root that is the first statement of `outer`, if it is read in the same way. An orphan's
/// errors are reported differently, so it shares its evaluation with no other root.
fn leading_root<'a>(tree: &Tree, roots: &'a [Root], outer: &Root) -> Option<&'a Root> {
    let include = leading_include(tree, &outer.path, &outer.include_dirs);
    let path = include.filter(|it| !outer.is_orphan && !it.follows_directive)?.path;
    find_root(roots, &path).filter(|inner| {
        !inner.is_orphan
            && (&inner.include_dirs, &inner.defines) == (&outer.include_dirs, &outer.defines)
    })
}
