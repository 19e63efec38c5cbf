//! A tree's roots by their real paths, for a program that evaluates them itself.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use tdgrok_isa::TargetSettings;
use tdgrok_tablegen::Dialect;

use crate::recipe::Root;
use crate::roots::{self, IncludeGraph, included_names, is_top_of_llvm, listed_include_folders};
use crate::tree::{Disk, FileSource, Tree, is_own_cpp};
use crate::{Error, IndexOptions};

/// The folder whose files belong together with a given one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Top {
    pub folder: PathBuf,
    /// Nothing marks the folder as a project's, so the folders in it are not listed.
    pub is_flat: bool,
}

/// What root discovery found in a tree.
#[non_exhaustive]
pub struct Survey {
    pub dialect: Dialect,
    /// The roots of an index, and then a stray one for each `.td` file that none of them reaches.
    pub roots: Vec<SurveyedRoot>,
    /// The C and C++ files that no tool has generated.
    pub cpp_files: Vec<PathBuf>,
    includes: BTreeMap<PathBuf, Vec<String>>,
}

/// A file to evaluate, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SurveyedRoot {
    pub path: PathBuf,
    pub include_dirs: Vec<PathBuf>,
    pub defines: Vec<String>,
    pub settings: TargetSettings,
    /// The backends that the tree's build runs on it, if that is known.
    pub backends: Vec<String>,
    /// Whether its text defines a `Target` record.
    pub has_target: bool,
    /// An index would not evaluate it: it is a test, or a piece that nothing includes.
    pub is_stray: bool,
    /// It is stray and includes nothing, so it likely needs the classes of a root beside it.
    pub is_piece: bool,
    /// The files of the tree that it reaches, itself among them.
    pub files: BTreeSet<PathBuf>,
}

impl Top {
    /// The first that there is of: the nearest folder with a `tdgrok.toml`; the nearest top of LLVM
    /// or of a repository; the innermost of `workspaces`; the outermost folder from which one of
    /// the file's includes is found; and its own. A folder that holds the user's home is no tree.
    pub fn of(file: &Path, text: &str, workspaces: &[PathBuf]) -> Top {
        let home = std::env::home_dir().and_then(|it| it.canonicalize().ok()).unwrap_or_default();
        let may_be_top = |folder: &&Path| folder.parent().is_some() && !home.starts_with(folder);
        let above = || file.ancestors().skip(1).take_while(may_be_top);
        let names = included_names(text);
        let resolves = |folder: &&Path| {
            let paths = names.iter().map(Path::new).filter(|name| name.is_relative());
            paths.filter(|name| name.iter().count() > 1).any(|name| folder.join(name).is_file())
        };
        let marked = (above().find(|it| it.join("tdgrok.toml").is_file()))
            .or_else(|| above().find(|it| is_top_of_llvm(it) || it.join(".git").exists()))
            .or_else(|| above().find(|it| workspaces.iter().any(|known| known == it)))
            .or_else(|| above().filter(resolves).last());
        let folder = marked.or(file.parent()).unwrap_or(file);
        Top { folder: folder.to_owned(), is_flat: marked.is_none() }
    }
}

impl Survey {
    /// `unsaved` has texts to take in place of the disk's. A build in the top folder, or in one just
    /// below it, adds its roots and include folders.
    pub fn of<'a>(
        top: &Top,
        include_dirs: &[PathBuf],
        unsaved: impl Iterator<Item = (&'a Path, &'a str)>,
    ) -> Result<Survey, Error> {
        let tree = Tree::new(open(top, include_dirs)?);
        let disk = &tree.files;
        for (path, text) in unsaved {
            disk.project_path(path).inspect(|path| tree.assume(path, text));
        }
        let discovery = roots::discover(&tree, false)?;
        let paths: Vec<&str> =
            (disk.paths().iter().chain(disk.build_paths())).map(String::as_str).collect();
        let graph = IncludeGraph::new(&tree, &paths);
        let real = |path: &str| disk.disk_path(path).components().collect::<PathBuf>();
        let surveyed = |mut root: Root, is_stray: bool| {
            let files = graph.complete(&mut root, disk.include_dirs());
            SurveyedRoot {
                path: real(&root.path),
                include_dirs: root.include_dirs.iter().map(|dir| real(dir)).collect(),
                backends: root.backends().collect(),
                defines: root.defines,
                settings: root.settings.unwrap_or_default(),
                has_target: root.target.is_some(),
                is_stray,
                is_piece: discovery.leftovers.contains(&root.path) && files.len() == 1,
                files: files.into_iter().map(real).collect(),
            }
        };
        let strays = discovery.leftovers.iter().chain(&discovery.fixtures);
        let strays =
            strays.map(|path| surveyed(Root { path: path.clone(), ..Root::default() }, true));
        let own = discovery.roots.iter().map(|root| surveyed(root.clone(), false));
        let tablegen = paths.iter().filter(|path| path.ends_with(".td"));
        let dialect = discovery.dialect.or_else(|| roots::dialect_around(disk));
        Ok(Survey {
            dialect: dialect.unwrap_or(Dialect::NEWEST),
            roots: own.chain(strays).collect(),
            cpp_files: disk
                .paths()
                .iter()
                .filter(|it| is_own_cpp(it))
                .map(|path| real(path))
                .collect(),
            includes: tablegen
                .filter_map(|path| Some((real(path), included_names(&tree.text(path)?))))
                .collect(),
        })
    }

    /// The tree's `.td` files, in order.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.includes.keys().map(PathBuf::as_path)
    }

    /// Whether this text includes what the file did. It is `None` for a file that was not listed.
    pub fn holds_for(&self, path: &Path, text: &str) -> Option<bool> {
        Some(*self.includes.get(path)? == included_names(text))
    }
}

fn open(top: &Top, include_dirs: &[PathBuf]) -> Result<Disk, Error> {
    let entries = fs::read_dir(&top.folder).into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> = entries.map(|it| it.path()).filter(|it| it.is_dir()).collect();
    folders.sort();
    let mut options = IndexOptions::new(&top.folder);
    options.include_dirs = include_dirs.to_vec();
    if top.is_flat {
        return Disk::open(&options, folders);
    }
    let mut builds = [top.folder.clone()].into_iter().chain(folders);
    if let Some((listed, build)) = builds.find_map(|it| Some((listed_include_folders(&it)?, it))) {
        let real = BTreeSet::from_iter(listed.iter().filter_map(|it| it.canonicalize().ok()));
        options.include_dirs.extend(real.into_iter().filter(|it| !it.starts_with(&top.folder)));
        options.build = Some(build);
    }
    Disk::open(&options, Vec::new())
}
