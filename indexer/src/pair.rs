//! Indexes as much of two revisions as a comparison of them needs.

use std::collections::{BTreeMap, BTreeSet};

use tdgrok_store::{Catalog, Progress};

use crate::index::index;
use crate::selection::Selection;
use crate::{Error, IndexOptions};

/// Indexes each side as its own project, but only the roots that read a file that differs. If there
/// is none, it indexes nothing and gives `false`.
pub fn index_differing_roots(
    catalog: &Catalog,
    sides: [IndexOptions; 2],
    progress: &dyn Progress,
) -> Result<bool, Error> {
    let [old, new] = sides.each_ref().map(|options| {
        let selection = Selection::new(options, catalog, progress)?;
        let hash = |path: String| (selection.tree.source(&path).map(|it| it.hash), path);
        let read = selection.reaches().into_iter().map(|(root, files)| {
            (
                root.path,
                (root.defines, selection.dialect, Vec::from_iter(files.into_iter().map(hash))),
            )
        });
        let roots = BTreeSet::from_iter(selection.roots.iter().map(|it| &it.path));
        Ok::<_, Error>(BTreeMap::from_iter(read.filter(|it| roots.contains(&it.0))))
    });
    let (old, new) = (old?, new?);
    let mut wanted =
        BTreeSet::from_iter(old.keys().chain(new.keys()).filter(|&it| old.get(it) != new.get(it)));
    if wanted.is_empty() {
        return Ok(false);
    }
    // A project needs a root, so the smallest that both have stands in if a side would have none.
    let is_empty = [&old, &new].iter().any(|side| !wanted.iter().any(|&it| side.contains_key(it)));
    let shared = old.iter().filter(|it| is_empty && new.contains_key(it.0));
    wanted.extend(shared.min_by_key(|it| it.1.2.len()).map(|it| it.0));
    for (mut options, roots) in sides.into_iter().zip([&old, &new]) {
        if options.only.is_empty() {
            options.only =
                wanted.iter().filter(|&&it| roots.contains_key(it)).map(|&it| it.clone()).collect();
        }
        index(catalog, &options, progress)?;
    }
    Ok(true)
}
