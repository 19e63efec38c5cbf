//! The trees that the open files are in, and which root reads each file.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_indexer::{Survey, SurveyedRoot, Top, dialect_near};
use tdgrok_tablegen::Dialect;

use crate::client::Client;
use crate::files::{Inputs, Reader};
use crate::options::Options;
use crate::root::Root;
use crate::source::Source;

#[derive(Default)]
pub(crate) struct Trees {
    known: Mutex<FxHashMap<Top, Arc<Tree>>>,
    /// Files that were already looked for once and are not listed, as hidden ones are not.
    unlisted: Mutex<FxHashSet<String>>,
    /// Each is told only once.
    warnings: Mutex<FxHashSet<String>>,
}

/// A folder and its roots.
#[derive(Default)]
pub(crate) struct Tree {
    /// There is none for a document that is no file, or if the survey failed.
    survey: Option<Survey>,
    pub(crate) folder: PathBuf,
    /// There is one for each of the survey's.
    roots: Vec<Arc<Root>>,
    /// What a file that the survey does not know is read with.
    loose: Root,
    configuration: Inputs,
}

/// Where a document is evaluated.
#[derive(Clone)]
pub(crate) struct Home {
    pub(crate) tree: Arc<Tree>,
    pub(crate) root: Arc<Root>,
}

/// What a survey needs beside the folder.
#[derive(Clone, Copy)]
pub(crate) struct Surveyor<'a> {
    pub(crate) options: &'a Options,
    pub(crate) client: &'a Client,
    pub(crate) reader: &'a Reader<'a>,
}

impl Trees {
    pub(crate) fn around(&self, source: &Source, surveyor: Surveyor) -> Arc<Tree> {
        let path = Path::new(&source.path);
        if !path.is_absolute() {
            return Arc::new(Tree { loose: loose_root(surveyor.options, None), ..Tree::default() });
        }
        self.at(Top::of(path, &source.text, &surveyor.client.folders()), surveyor)
    }

    /// The trees of the open documents, and of each workspace folder that is one.
    pub(crate) fn all(&self, surveyor: Surveyor) -> Vec<Arc<Tree>> {
        let folders = surveyor.client.folders();
        let tops = folders.iter().map(|folder| Top::of(&folder.join("any.td"), "", &folders));
        let open = surveyor.reader.unsaved.values().map(|source| self.around(source, surveyor));
        let mut trees: Vec<Arc<Tree>> =
            tops.map(|top| self.at(top, surveyor)).chain(open).collect();
        trees.sort_by(|left, right| left.folder.cmp(&right.folder));
        trees.dedup_by(|left, right| Arc::ptr_eq(left, right));
        trees
    }

    /// Forgets each tree whose roots may no longer be right, now that these files are as they are.
    pub(crate) fn review<'a>(&self, paths: impl Iterator<Item = &'a str>, reader: &Reader) {
        let mut known = self.known.lock();
        known.retain(|_, tree| tree.configuration.hold(reader));
        for path in paths {
            let source = reader.get(path);
            let path = source.as_ref().map_or(path, |source| &source.path);
            known.retain(|_, tree| {
                let text = source.as_ref().map_or("", |source| &source.text);
                let Some(survey) = &tree.survey else { return true };
                match survey.holds_for(Path::new(path), text) {
                    Some(holds) => holds && source.is_some(),
                    None if !Path::new(path).starts_with(&tree.folder) => true,
                    None => {
                        !Path::new(path).is_file() || !self.unlisted.lock().insert(path.to_owned())
                    }
                }
            });
        }
    }

    pub(crate) fn forget(&self) {
        self.known.lock().clear();
        self.unlisted.lock().clear();
    }

    fn at(&self, top: Top, surveyor: Surveyor) -> Arc<Tree> {
        let known = self.known.lock().get(&top).cloned();
        known.unwrap_or_else(|| {
            let tree = Arc::new(self.survey(&top, surveyor));
            self.known.lock().insert(top, Arc::clone(&tree));
            tree
        })
    }

    fn survey(&self, top: &Top, Surveyor { options, client, reader }: Surveyor) -> Tree {
        let mut configuration = Inputs::default();
        configuration.read(reader, &top.folder.join("tdgrok.toml").to_string_lossy());
        let unsaved = reader.unsaved.values().map(|it| (Path::new(&it.path), &*it.text));
        let warn = |error: &tdgrok_indexer::Error| {
            let message =
                format!("tdgrok reads each file of {} alone: {error}", top.folder.display());
            if top.folder.exists() && self.warnings.lock().insert(message.clone()) {
                client.warn(message);
            }
        };
        let survey = Survey::of(top, &options.include_dirs, unsaved).inspect_err(warn).ok();
        let mut loose = loose_root(options, survey.as_ref().map(|survey| survey.dialect));
        loose.include_dirs.push(top.folder.clone());
        let root = |root: &SurveyedRoot| Root {
            path: root.path.to_string_lossy().into_owned(),
            guest: None,
            include_dirs: root.include_dirs.clone(),
            defines: root.defines.clone(),
            backends: root.backends.clone(),
            dialect: loose.dialect,
            settings: root.settings.clone(),
        };
        let roots =
            survey.iter().flat_map(|survey| &survey.roots).map(root).map(Arc::new).collect();
        Tree { survey, folder: top.folder.clone(), roots, loose, configuration }
    }
}

impl Tree {
    /// The roots that an index would evaluate.
    pub(crate) fn roots(&self) -> impl Iterator<Item = (&SurveyedRoot, &Arc<Root>)> {
        self.every_root().filter(|(surveyed, _)| !surveyed.is_stray)
    }

    pub(crate) fn roots_reaching(&self, path: &str) -> impl Iterator<Item = &Arc<Root>> {
        let reaching = self.roots().filter(move |it| it.0.files.contains(Path::new(path)));
        reaching.map(|(_, root)| root)
    }

    /// The tests and the loose pieces.
    pub(crate) fn strays(&self) -> impl Iterator<Item = &SurveyedRoot> {
        self.every_root().map(|(surveyed, _)| surveyed).filter(|surveyed| surveyed.is_stray)
    }

    pub(crate) fn cpp_files(&self) -> &[PathBuf] {
        self.survey.as_ref().map_or(&[], |survey| &survey.cpp_files)
    }

    /// The roots through which a file can be read, best first: itself, one in a folder that holds
    /// it, one that is in use, the nearest, and the smallest. There is always one.
    pub(crate) fn roots_for(&self, path: &str, in_use: &[Arc<Root>]) -> Vec<Arc<Root>> {
        let file = Path::new(path);
        let mut reaching: Vec<_> = self.roots().filter(|it| it.0.files.contains(file)).collect();
        reaching.sort_by_key(|&(surveyed, root)| {
            let is_above = surveyed.path.parent().is_some_and(|folder| file.starts_with(folder));
            let is_used = !is_above && in_use.contains(root);
            let nearness = shared_folders(file, &surveyed.path);
            (Reverse((surveyed.path == file, is_above, is_used, nearness)), surveyed.files.len())
        });
        match reaching.is_empty() {
            true => vec![self.root_of_stray(path)],
            false => reaching.into_iter().map(|(_, root)| Arc::clone(root)).collect(),
        }
    }

    fn root_of_stray(&self, path: &str) -> Arc<Root> {
        let file = Path::new(path);
        let own = self.every_root().find(|(surveyed, _)| surveyed.path == file);
        // A file that was never saved has no root of its own yet.
        let is_piece = own.map_or(!file.exists(), |(surveyed, _)| surveyed.is_piece);
        let beside =
            self.roots().filter(|it| it.0.has_target && it.0.path.parent() == file.parent());
        match (beside.min_by_key(|it| it.0.files.len()).filter(|_| is_piece), own) {
            (Some((_, host)), _) => {
                Root { guest: Some(path.to_owned()), ..Root::clone(host) }.into()
            }
            (None, Some((_, own))) => Arc::clone(own),
            (None, None) => {
                let mut root = Root { path: path.to_owned(), ..self.loose.clone() };
                let nearest = self.roots().max_by_key(|it| shared_folders(file, &it.0.path));
                let borrowed = nearest.into_iter().flat_map(|it| it.0.include_dirs.iter().cloned());
                root.include_dirs.extend(borrowed);
                root.include_dirs
                    .splice(..0, file.parent().filter(|it| it.is_absolute()).map(Path::to_owned));
                root.into()
            }
        }
    }

    fn every_root(&self) -> impl Iterator<Item = (&SurveyedRoot, &Arc<Root>)> {
        self.survey.iter().flat_map(|survey| &survey.roots).zip(&self.roots)
    }
}

pub(crate) fn shared_folders(left: &Path, right: &Path) -> usize {
    left.iter().zip(right).take_while(|(left, right)| left == right).count()
}

fn loose_root(options: &Options, of_tree: Option<Dialect>) -> Root {
    let of_folders = || options.include_dirs.iter().find_map(|folder| dialect_near(folder));
    let dialect = options.dialect.or(of_tree).or_else(of_folders).unwrap_or(Dialect::NEWEST);
    Root { include_dirs: options.include_dirs.clone(), dialect, ..Root::default() }
}
