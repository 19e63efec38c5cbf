//! The roots of a commit, and the texts that each of them reads.
//!
//! Finding roots takes every `.td` and CMake file, so it is done again only after an edit that bears on it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gix::ObjectId;
use tdgrok_tablegen::Dialect;

use super::edits::LARGEST_TEXT;
use crate::git::{Difference, Repository, Revision};
use crate::paths::{file_name, folder_of, is_below};
use crate::plan::inner_roots;
use crate::recipe::Root;
use crate::roots::{included_names, steers_discovery};
use crate::selection::Selection;
use crate::tree::is_hidden;
use crate::{Error, IndexOptions};

pub(super) struct Versions<'a> {
    selection: &'a Selection,
    options: &'a IndexOptions,
    /// It has only the files that bear on records, as of the commit that was last asked for.
    revision: Revision,
    tree: Option<ObjectId>,
    layout: Option<Arc<Layout>>,
}

/// What stays the same while only the statements of files change.
pub(super) struct Layout {
    pub(super) dialect: Dialect,
    pub(super) roots: BTreeMap<String, Arc<PlannedRoot>>,
    /// Every `.td` file.
    pub(super) paths: BTreeSet<String>,
}

pub(super) struct PlannedRoot {
    pub(super) root: Root,
    /// Another root of its target begins with it, and so has all its records.
    pub(super) is_inner: bool,
    files: BTreeSet<String>,
}

/// A commit as one root sees it.
#[derive(Clone)]
pub(super) struct Version {
    pub(super) commit: Option<ObjectId>,
    pub(super) layout: Arc<Layout>,
    /// This is `None` if the commit has no such root.
    pub(super) planned: Option<Arc<PlannedRoot>>,
    pub(super) texts: Arc<BTreeMap<String, ObjectId>>,
}

/// Every root's version at one commit.
pub(super) struct State {
    none: Version,
    pub(super) versions: BTreeMap<String, Version>,
}

pub(super) fn bears_on_records(path: &str) -> bool {
    let is_read =
        path.ends_with(".td") || path.ends_with(".cmake") || steers_discovery(file_name(path));
    is_read && !is_hidden(path)
}

impl<'a> Versions<'a> {
    pub(super) fn new(
        repository: Arc<Repository>,
        selection: &'a Selection,
        options: &'a IndexOptions,
    ) -> Self {
        let revision = Revision {
            repository,
            commit: ObjectId::null(gix::hash::Kind::Sha1),
            files: BTreeMap::new(),
        };
        Versions { selection, options, revision, tree: None, layout: None }
    }

    /// No commit stands for the time before the first.
    pub(super) fn at(&mut self, commit: Option<ObjectId>) -> Result<State, Error> {
        let repository = Arc::clone(&self.revision.repository);
        let tree = commit.map(|it| repository.tree(it)).transpose()?.flatten();
        let differences =
            repository.differences([std::mem::replace(&mut self.tree, tree), tree])?;
        for difference in differences.into_iter().filter(|it| bears_on_records(&it.path)) {
            self.layout.take_if(|layout| changes_layout(&repository, layout, &difference));
            match difference.sides[1] {
                Some(entry) => self.revision.files.insert(difference.path, entry),
                None => self.revision.files.remove(&difference.path),
            };
        }
        let layout = self.layout.take().map_or_else(|| self.discover().map(Arc::new), Ok)?;
        let none = Version {
            commit,
            layout: Arc::clone(self.layout.insert(layout)),
            planned: None,
            texts: Arc::default(),
        };
        let version = |planned: &Arc<PlannedRoot>| {
            let texts = planned
                .files
                .iter()
                .filter_map(|it| Some((it.clone(), self.revision.text_id(it).ok()?)));
            Version {
                planned: Some(Arc::clone(planned)),
                texts: Arc::new(texts.collect()),
                ..none.clone()
            }
        };
        let versions =
            none.layout.roots.iter().map(|(path, it)| (path.clone(), version(it))).collect();
        Ok(State { none, versions })
    }

    fn discover(&self) -> Result<Layout, Error> {
        let selection = self.selection.at(self.revision.clone(), self.options)?;
        let roots = &selection.roots;
        let of_targets = roots.iter().filter(|it| it.target.is_some());
        let inner = of_targets.flat_map(|it| inner_roots(&selection.tree, roots, it));
        let inner = BTreeSet::from_iter(inner.filter(|it| it.target.is_some()).map(|it| &it.path));
        let planned = selection.reaches().into_iter().map(|(root, files)| {
            (
                root.path.clone(),
                Arc::new(PlannedRoot { is_inner: inner.contains(&root.path), root, files }),
            )
        });
        let paths = self.revision.files.keys().filter(|it| it.ends_with(".td")).cloned().collect();
        Ok(Layout { dialect: selection.dialect, roots: planned.collect(), paths })
    }
}

impl State {
    pub(super) fn of(&self, root: &str) -> Version {
        self.versions.get(root).unwrap_or(&self.none).clone()
    }
}

impl Version {
    /// Whether both are sure to give the same records in the same places.
    pub(super) fn is_like(&self, other: &Version) -> bool {
        self.is_read_like(other) && self.texts == other.texts
    }

    pub(super) fn is_read_like(&self, other: &Version) -> bool {
        let [own, others] = [self, other]
            .map(|it| it.root().map(|root| (&root.path, &root.defines, it.layout.dialect)));
        own == others
    }

    pub(super) fn root(&self) -> Option<&Root> {
        self.planned.as_ref().map(|it| &it.root)
    }
}

/// Most CMake files are far from any TableGen.
fn changes_layout(
    repository: &Repository,
    layout: &Layout,
    Difference { path, sides }: &Difference,
) -> bool {
    let texts = sides.map(|it| {
        let bytes = repository.blob(it?.id, LARGEST_TEXT).ok()?;
        Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    });
    if path.ends_with(".td") {
        let [old, new] = texts.map(|it| it.as_deref().map(included_names));
        return old.is_none() || old != new;
    }
    let is_near = layout.paths.iter().any(|it| is_below(it, folder_of(path)));
    file_name(path) != "CMakeLists.txt"
        || is_near
        || texts.iter().flatten().any(|it| it.contains(".td"))
}
