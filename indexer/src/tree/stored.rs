//! The files that a snapshot holds, made to answer as the tree that they came from did.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;
use tdgrok_store::{FileKind, SourceText};

use super::{Decode, FileSource};
use crate::paths::{self, folder_of};
use crate::recipe::Recipe;

const NEVER_STORED: (&str, &str) = (
    "each file that is not TableGen, generated, or C++ below a root's folder",
    "an earlier tdgrok did not keep those; index the tree again to have them",
);

pub(crate) struct Stored {
    paths: Vec<String>,
    build_paths: Vec<String>,
    /// The unlisted files are here too.
    files: FxHashMap<String, SourceText>,
    /// This leads from the include folders, the including file and the name to what was found.
    includes: FxHashMap<(Vec<String>, String, String), Option<String>>,
    left_out: Vec<(String, String)>,
    modified_order: BTreeMap<String, u32>,
}

impl Stored {
    pub(crate) fn new(mut files: Vec<SourceText>, recipe: &Recipe) -> Stored {
        files.sort_by(|left, right| left.path.cmp(&right.path));
        let paths_where = |is_generated: bool| {
            let chosen = files.iter().filter(|it| (it.kind == FileKind::Generated) == is_generated);
            chosen.map(|file| file.path.clone()).collect()
        };
        let (paths, build_paths) = (paths_where(false), paths_where(true));
        let unlisted = (recipe.unlisted_files.iter())
            .map(|(path, text)| SourceText::new(path.clone(), FileKind::Cpp, text.as_bytes()));
        let includes = recipe.includes.iter().filter_map(|include| {
            let dirs = recipe.root(&include.root)?.include_dirs.clone();
            Some(((dirs, include.from.clone(), include.name.clone()), include.path.clone()))
        });
        let never_stored =
            (!recipe.names_all_omissions).then(|| (NEVER_STORED.0.into(), NEVER_STORED.1.into()));
        Stored {
            paths,
            build_paths,
            files: unlisted.chain(files).map(|file| (file.path.clone(), file)).collect(),
            includes: includes.collect(),
            left_out: recipe.left_out.iter().cloned().chain(never_stored).collect(),
            modified_order: recipe.modified_order.clone(),
        }
    }
}

impl FileSource for Stored {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn build_paths(&self) -> &[String] {
        &self.build_paths
    }

    fn read(&self, path: &str, _: &Decode) -> io::Result<Option<SourceText>> {
        Ok(self.files.get(path).map(|file| file.expanded().into_owned()))
    }

    fn find_include(&self, name: &str, from: &str, dirs: &[String]) -> Option<String> {
        let known = self.includes.get(&(dirs.to_vec(), from.to_owned(), name.to_owned()));
        let found = match known {
            Some(path) => path.clone(),
            None => find_by_path(name, from, dirs, |path| self.files.contains_key(path)),
        };
        // A file that was there but could not be read gets another message than a missing one.
        let was_left_out = |path: &str| self.left_out.iter().any(|(what, _)| what == path);
        found.or_else(|| find_by_path(name, from, dirs, was_left_out))
    }

    fn modified(&self, path: &str) -> Option<SystemTime> {
        Some(SystemTime::UNIX_EPOCH + Duration::from_secs((*self.modified_order.get(path)?).into()))
    }

    fn left_out(&self) -> &[(String, String)] {
        &self.left_out
    }
}

/// What an include means where there are no symlinks, and only the paths that `exists` accepts.
pub(crate) fn find_by_path(
    name: &str,
    from: &str,
    dirs: &[String],
    exists: impl Fn(&str) -> bool,
) -> Option<String> {
    let dirs = dirs.iter().map(String::as_str).chain([folder_of(from)]);
    dirs.filter_map(|dir| paths::join(dir, name)).find(|path| exists(path))
}
