//! Decides what a project holds: its name, dialect, roots and files.

use std::collections::BTreeSet;

use tdgrok_store::{Catalog, Progress, project_name, roots_named};
use tdgrok_tablegen::{Dialect, TokenClass, tokens};

use crate::paths::{file_name, folder_of, is_below, shared_prefix, stem};
use crate::roots::{self, Discovery, Root};
use crate::tree::Tree;
use crate::{Error, IndexOptions};

const CPP_EXTENSIONS: [&str; 8] = ["c", "cc", "cpp", "cxx", "def", "h", "hh", "hpp"];

pub(crate) struct Survey {
    pub(crate) tree: Tree,
    pub(crate) project: String,
    pub(crate) dialect: Dialect,
    /// After `--only`, by path.
    pub(crate) roots: Vec<Root>,
    /// `--only` was given, so a file that none of `roots` includes is left out.
    pub(crate) is_narrowed: bool,
    discovery: Discovery,
}

impl Survey {
    pub(crate) fn new(
        options: &IndexOptions,
        catalog: &Catalog,
        progress: &dyn Progress,
    ) -> Result<Survey, Error> {
        let tree = Tree::open(options, catalog)?;
        let mut paths = tree.paths().iter().chain(tree.build_paths());
        if !paths.any(|path| matches!(extension(path), "td" | "inc")) {
            return Err(Error::NothingToIndex(options.tree.clone()));
        }
        progress.stage("Finding roots", 0);
        let discovery = roots::discover(&tree)?;
        let folder_name = tree.folder().file_name().unwrap_or_default().to_string_lossy();
        let project = options.name.clone().or_else(|| discovery.name.clone());
        let mut survey = Survey {
            project: project.unwrap_or_else(|| project_name(&folder_name)),
            dialect: options.dialect.or(discovery.dialect).unwrap_or(Dialect::NEWEST),
            roots: discovery.roots.clone(),
            is_narrowed: !options.only.is_empty(),
            tree,
            discovery,
        };
        if survey.is_narrowed {
            survey.roots = survey.roots_named(&options.only)?;
        }
        Ok(survey)
    }

    /// The roots that `root` starts by including, outermost first. Evaluating it evaluates them.
    pub(crate) fn inner_roots<'a>(&'a self, root: &'a Root) -> Vec<&'a Root> {
        let mut chain = vec![root];
        while let Some(inner) = self.leading_root(chain[chain.len() - 1])
            && !chain.contains(&inner)
        {
            chain.push(inner);
        }
        chain.split_off(1)
    }

    pub(crate) fn tablegen_paths(&self) -> impl Iterator<Item = &str> {
        self.tree_paths().filter(|path| extension(path) == "td")
    }

    /// A root for a file that no root includes, with the settings of the nearest one.
    pub(crate) fn orphan(&self, path: &str) -> Root {
        let nearest = self.roots.iter().rev().max_by_key(|root| shared_prefix(&root.path, path));
        let dirs = nearest.map_or(self.tree.include_dirs(), |root| &root.include_dirs);
        let (path, include_dirs) = (path.to_owned(), dirs.to_vec());
        Root { path, include_dirs, is_orphan: true, ..Root::default() }
    }

    /// The `.inc` and C++ files to index.
    pub(crate) fn cpp_paths(&self) -> BTreeSet<&str> {
        let folders: BTreeSet<&str> = if self.is_narrowed {
            self.roots.iter().map(|root| folder_of(&root.path)).collect()
        } else {
            self.discovery.cpp_folders.iter().map(String::as_str).collect()
        };
        let is_near_root = |path: &str| folders.iter().any(|folder| is_below(path, folder));
        let is_generated_for_root = |path: &str| {
            !self.is_narrowed || self.roots.iter().any(|it| roots::generates(it, path))
        };
        let in_tree = self.tree_paths().filter(|path| match extension(path) {
            "inc" => is_generated_for_root(path) || is_near_root(path),
            other => CPP_EXTENSIONS.contains(&other) && is_near_root(path),
        });
        let in_build = self.tree.build_paths().iter().map(String::as_str);
        let in_build =
            in_build.filter(|path| is_generated_for_root(path) && !self.discovery.excludes(path));
        in_tree.chain(in_build).collect()
    }

    fn tree_paths(&self) -> impl Iterator<Item = &str> {
        self.tree.paths().iter().map(String::as_str).filter(|path| !self.discovery.excludes(path))
    }

    /// The roots of the named targets, and the roots that extend those.
    fn roots_named(&self, names: &[String]) -> Result<Vec<Root>, Error> {
        let mut named = Vec::new();
        for name in names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            named.append(&mut self.roots_of_target(name)?);
        }
        let is_kept = |root: &&Root| {
            named.contains(root) || self.inner_roots(root).iter().any(|it| named.contains(it))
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

    /// The root that is the first statement of `outer`, if it is read in the same way.
    fn leading_root(&self, outer: &Root) -> Option<&Root> {
        let text = self.tree.text(&outer.path)?;
        let words = tokens(&text).filter(|(class, _)| *class != TokenClass::Comment);
        let mut words = words.map(|(_, range)| &text[range]);
        words.next().filter(|&word| word == "include")?;
        let name = words.next()?.trim_matches('"');
        let path = self.tree.resolve_include(name, &outer.path, &outer.include_dirs).ok()?;
        self.discovery.roots.iter().find(|inner| {
            inner.path == path
                && (&inner.include_dirs, &inner.defines) == (&outer.include_dirs, &outer.defines)
        })
    }
}

fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}
