//! Decides, from the user's options and folders, a project's name, dialect, roots and files.

use std::collections::BTreeSet;

use tdgrok_store::{Catalog, Progress, project_name, roots_named};
use tdgrok_tablegen::Dialect;

use crate::git::Revision;
use crate::paths::{file_name, folder_of, is_below, stem};
use crate::plan::{Plan, inner_roots};
use crate::recipe::Root;
use crate::roots::{self, Discovery, IncludeGraph, dialect_around};
use crate::tree::{Disk, FileSource, Tree};
use crate::{Error, IndexOptions};

pub(crate) struct Selection {
    pub(crate) tree: Tree<Disk>,
    pub(crate) project: String,
    /// The roots that `--only` kept, in order of path.
    pub(crate) roots: Vec<Root>,
    pub(crate) dialect: Dialect,
    /// With `--only`, the folders of those roots. What is elsewhere is stored only if they need it.
    pub(crate) folders: Option<BTreeSet<String>>,
    pub(crate) discovery: Discovery,
}

impl Selection {
    pub(crate) fn new(
        options: &IndexOptions,
        catalog: &Catalog,
        progress: &dyn Progress,
    ) -> Result<Selection, Error> {
        let tree = Tree::new(Disk::open(options, catalog.written_folders())?);
        let disk = &tree.files;
        let mut paths = disk.paths().iter().chain(disk.build_paths());
        if !paths.any(|path| matches!(extension(path), "td" | "inc")) {
            return Err(Error::NothingToIndex(options.tree.clone()));
        }
        progress.stage("Finding roots", 0);
        let mut selection = Selection::of(tree, options)?;
        selection.choose_roots(&options.only)?;
        Ok(selection)
    }

    /// What the same options choose in a revision. That may lack the targets that they name.
    pub(crate) fn at(
        &self,
        revision: Revision,
        options: &IndexOptions,
    ) -> Result<Selection, Error> {
        let mut selection = Selection::of(Tree::new(self.tree.files.at(revision)), options)?;
        let mut only = options.only.clone();
        only.retain(|name| selection.roots_of_target(name).is_ok());
        if options.only.is_empty() || !only.is_empty() {
            selection.choose_roots(&only)?;
        } else {
            selection.folders = Some(BTreeSet::new());
        }
        Ok(selection)
    }

    /// It has no roots yet.
    fn of(tree: Tree<Disk>, options: &IndexOptions) -> Result<Selection, Error> {
        let (disk, discovery) = (&tree.files, roots::discover(&tree, options.tests)?);
        let folder = disk.folder();
        let folder = folder.parent().filter(|_| folder.ends_with(".git")).unwrap_or(folder);
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
        let folder_name = folder_name
            .strip_suffix(".git")
            .filter(|_| disk.revision().is_some())
            .unwrap_or(&folder_name);
        let project = options.name.clone().or_else(|| discovery.name.clone());
        let dialect = options.dialect.or(discovery.dialect).or_else(|| dialect_around(disk));
        Ok(Selection {
            project: project.unwrap_or_else(|| project_name(folder_name)),
            dialect: dialect.unwrap_or(Dialect::NEWEST),
            roots: Vec::new(),
            folders: None,
            tree,
            discovery,
        })
    }

    /// Each file that is evaluated as a root, with the tree's files that it reaches.
    pub(crate) fn reaches(&self) -> Vec<(Root, BTreeSet<String>)> {
        let (graph, plan) =
            (IncludeGraph::new(&self.tree, &Vec::from_iter(self.tree_paths())), self.plan());
        let leftovers = self.discovery.leftovers.iter().filter(|it| self.must_evaluate(it));
        let roots = self.roots.iter().cloned().chain(leftovers.map(|it| plan.root(it)));
        let with_files = roots.map(|root| {
            let files = graph.complete(&mut root.clone(), &[]);
            (root, files.into_iter().map(str::to_owned).collect())
        });
        with_files.collect()
    }

    /// Whether a file at this path would be stored, unless it is hidden. With `--only`, any `.td` file might be included.
    pub(crate) fn selects(&self, path: &str) -> bool {
        let is_wanted = extension(path) == "td" || self.is_near_root(path);
        is_wanted && !self.discovery.excludes(path) && !self.discovery.unlists(path)
    }

    /// Finds the roots' include folders again, after more `.td` files were generated.
    pub(crate) fn discover_again(&mut self, options: &IndexOptions) -> Result<(), Error> {
        self.discovery = roots::discover(&self.tree, options.tests)?;
        self.choose_roots(&options.only)
    }

    fn choose_roots(&mut self, only: &[String]) -> Result<(), Error> {
        if self.tree.paths().iter().any(|path| self.discovery.excludes(path)) {
            self.tree.leave_out("what `exclude` names", &"tdgrok.toml asks for that");
        }
        if self.tree.paths().iter().any(|path| self.discovery.unlists(path)) {
            self.tree.leave_out("what `unlisted` names", &"tdgrok.toml asks for that");
        }
        if only.is_empty() {
            self.roots = self.discovery.roots.clone();
            return Ok(());
        }
        self.roots = self.roots_of_targets(only)?;
        let folders: BTreeSet<String> =
            self.roots.iter().map(|it| folder_of(&it.path).to_owned()).collect();
        let listed = Vec::from_iter(folders.iter().map(|folder| format!("{folder}/"))).join(", ");
        let what =
            format!("every other root, and each file outside {listed} that is not included,");
        self.tree.leave_out(&what, &"--only asks for that");
        self.folders = Some(folders);
        Ok(())
    }

    pub(crate) fn plan(&self) -> Plan<'_> {
        Plan {
            tree: &self.tree,
            dialect: self.dialect,
            roots: &self.roots,
            tablegen_paths: self.tree_paths().filter(|path| self.must_evaluate(path)).collect(),
            orphan_include_dirs: self.tree.files.include_dirs(),
            other_paths: self.other_paths(),
        }
    }

    fn must_evaluate(&self, path: &str) -> bool {
        match &self.folders {
            None => extension(path) == "td" && !self.discovery.fixtures.contains(path),
            Some(_) => self.discovery.leftovers.contains(path) && self.is_near_root(path),
        }
    }

    /// All that is stored without being evaluated.
    fn other_paths(&self) -> BTreeSet<&str> {
        let is_generated_for_root =
            |path: &str| self.folders.is_none() || self.roots.iter().any(|it| it.generates(path));
        let in_tree = self.tree_paths().filter(|path| match extension(path) {
            "td" => self.discovery.fixtures.contains(*path) && self.is_near_root(path),
            "inc" => is_generated_for_root(path) || self.is_near_root(path),
            _ => self.is_near_root(path),
        });
        let in_build = self.tree.files.build_paths().iter().map(String::as_str).filter(|path| {
            extension(path) != "td" && is_generated_for_root(path) && !self.discovery.excludes(path)
        });
        in_tree.filter(|path| !self.discovery.unlists(path)).chain(in_build).collect()
    }

    fn is_near_root(&self, path: &str) -> bool {
        self.folders.as_ref().is_none_or(|all| all.iter().any(|folder| is_below(path, folder)))
    }

    fn tree_paths(&self) -> impl Iterator<Item = &str> {
        self.tree.paths().iter().map(String::as_str).filter(|path| !self.discovery.excludes(path))
    }

    /// The roots of the named targets, the roots that extend those, and stray files beside them.
    fn roots_of_targets(&self, names: &[String]) -> Result<Vec<Root>, Error> {
        let mut named = Vec::new();
        for name in names.iter().filter(|name| !name.trim().is_empty()) {
            named.append(&mut self.roots_of_target(name)?);
        }
        let is_stray = |root: &Root| {
            let is_beside =
                |it: &&Root| it.target.is_some() && is_below(&root.path, folder_of(&it.path));
            root.target.is_none() && root.rules.is_empty() && named.iter().any(is_beside)
        };
        let is_kept = |root: &&Root| {
            named.contains(root)
                || is_stray(root)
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
            tdgrok_store::Error::unknown("target", name.trim(), known).into()
        })
    }
}

fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}
