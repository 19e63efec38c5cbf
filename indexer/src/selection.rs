//! Decides, from the user's options and folders, a project's name, dialect, roots and files.

use std::collections::BTreeSet;

use tdgrok_store::{Catalog, Progress, project_name, roots_named};
use tdgrok_tablegen::Dialect;

use crate::paths::{file_name, folder_of, is_below, stem};
use crate::plan::{Plan, inner_roots};
use crate::recipe::Root;
use crate::roots::{self, Discovery, dialect_near};
use crate::tree::{Disk, FileSource, Tree};
use crate::{Error, IndexOptions};

const CPP_EXTENSIONS: [&str; 8] = ["c", "cc", "cpp", "cxx", "def", "h", "hh", "hpp"];

pub(crate) struct Selection {
    pub(crate) tree: Tree<Disk>,
    pub(crate) project: String,
    /// The roots that `--only` kept, in order of path.
    pub(crate) roots: Vec<Root>,
    dialect: Dialect,
    /// `--only` was given, so a file that none of `roots` includes is left out.
    is_narrowed: bool,
    discovery: Discovery,
}

impl Selection {
    pub(crate) fn new(
        options: &IndexOptions,
        catalog: &Catalog,
        progress: &dyn Progress,
    ) -> Result<Selection, Error> {
        let tree = Tree::new(Disk::open(options, catalog)?);
        let disk = &tree.files;
        let mut paths = disk.paths().iter().chain(disk.build_paths());
        if !paths.any(|path| matches!(extension(path), "td" | "inc")) {
            return Err(Error::NothingToIndex(options.tree.clone()));
        }
        progress.stage("Finding roots", 0);
        let discovery = roots::discover(&tree, disk.include_dirs())?;
        let folder_name = disk.folder().file_name().unwrap_or_default().to_string_lossy();
        let project = options.name.clone().or_else(|| discovery.name.clone());
        let dialect = options.dialect.or(discovery.dialect).or_else(|| dialect_around(disk));
        let mut selection = Selection {
            project: project.unwrap_or_else(|| project_name(&folder_name)),
            dialect: dialect.unwrap_or(Dialect::NEWEST),
            roots: discovery.roots.clone(),
            is_narrowed: !options.only.is_empty(),
            tree,
            discovery,
        };
        if selection.is_narrowed {
            selection.roots = selection.roots_of_targets(&options.only)?;
        }
        Ok(selection)
    }

    pub(crate) fn plan(&self) -> Plan<'_> {
        Plan {
            tree: &self.tree,
            dialect: self.dialect,
            roots: &self.roots,
            tablegen_paths: self.tree_paths().filter(|path| extension(path) == "td").collect(),
            orphan_include_dirs: (!self.is_narrowed).then(|| self.tree.files.include_dirs()),
            other_paths: self.cpp_paths(),
        }
    }

    /// The `.inc` and C++ files to index.
    fn cpp_paths(&self) -> BTreeSet<&str> {
        let folders: BTreeSet<&str> = if self.is_narrowed {
            self.roots.iter().map(|root| folder_of(&root.path)).collect()
        } else {
            self.discovery.cpp_folders.iter().map(String::as_str).collect()
        };
        let is_near_root = |path: &str| folders.iter().any(|folder| is_below(path, folder));
        let is_generated_for_root =
            |path: &str| !self.is_narrowed || self.roots.iter().any(|it| it.generates(path));
        let in_tree = self.tree_paths().filter(|path| match extension(path) {
            "inc" => is_generated_for_root(path) || is_near_root(path),
            other => CPP_EXTENSIONS.contains(&other) && is_near_root(path),
        });
        let in_build = self.tree.files.build_paths().iter().map(String::as_str);
        let in_build =
            in_build.filter(|path| is_generated_for_root(path) && !self.discovery.excludes(path));
        in_tree.chain(in_build).collect()
    }

    fn tree_paths(&self) -> impl Iterator<Item = &str> {
        self.tree.paths().iter().map(String::as_str).filter(|path| !self.discovery.excludes(path))
    }

    /// The roots of the named targets, and the roots that extend those.
    fn roots_of_targets(&self, names: &[String]) -> Result<Vec<Root>, Error> {
        let mut named = Vec::new();
        for name in names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            named.append(&mut self.roots_of_target(name)?);
        }
        let is_kept = |root: &&Root| {
            named.contains(root)
                || inner_roots(&self.tree, &self.discovery.roots, root)
                    .iter()
                    .any(|it| named.contains(it))
        };
        Ok(self.discovery.roots.iter().filter(is_kept).cloned().collect())
    }

    /// This goes by the `Target` record as it is written, since nothing is evaluated yet.
    fn roots_of_target(&self, name: &str) -> Result<Vec<&Root>, Error> {
        let all = &self.discovery.roots;
        let groups = roots_named(name, all, |root| (&root.path, root.target.as_deref()));
        groups.into_iter().find(|group| !group.is_empty()).ok_or_else(|| {
            let known = all.iter().map(|it| it.target.as_deref().unwrap_or_else(|| stem(&it.path)));
            tdgrok_store::Error::unknown("target", name, known).into()
        })
    }
}

/// The dialect of the LLVM that holds the tree, or else one of its include folders.
fn dialect_around(disk: &Disk) -> Option<Dialect> {
    let include_dirs = disk.include_dirs().iter().map(|dir| disk.disk_path(dir));
    [disk.folder().to_owned()].into_iter().chain(include_dirs).find_map(|it| dialect_near(&it))
}

fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}
