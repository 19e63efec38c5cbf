//! Keeps a watch on each folder that matters to an index, and on no other.

use std::collections::BTreeSet;
use std::io::ErrorKind::{NotFound, PermissionDenied};
use std::path::{Path, PathBuf};

use notify::{ErrorKind, PathOp, RecommendedWatcher, Watcher};
use walkdir::WalkDir;

use crate::Error;
use crate::footprint::Footprint;

pub(super) struct Folders {
    watcher: RecommendedWatcher,
    /// The tree, the include folders and the build, by their real paths.
    named: Vec<PathBuf>,
    /// Our own writing goes here.
    data: Vec<PathBuf>,
    watched: BTreeSet<PathBuf>,
}

impl Folders {
    pub(super) fn new(watcher: RecommendedWatcher, named: Vec<PathBuf>) -> Folders {
        Folders { watcher, named, data: Vec::new(), watched: BTreeSet::new() }
    }

    pub(super) fn ignore(&mut self, data: Vec<PathBuf>) {
        self.data = data;
    }

    /// Whether a path is in a named folder, and neither our own nor hidden as an editor's files are.
    pub(super) fn is_source(&self, path: &Path) -> bool {
        let is_visible =
            |below: &Path| !below.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        !self.data.iter().any(|folder| path.starts_with(folder))
            && self.named.iter().any(|folder| path.strip_prefix(folder).is_ok_and(is_visible))
    }

    /// Whether a path is that of a named folder, or of one above it.
    pub(super) fn leads_to_named(&self, path: &Path) -> bool {
        self.named.iter().any(|folder| folder.starts_with(path))
    }

    /// A watch ends with its folder, though another may take the name. This tells if it had one.
    pub(super) fn forget(&mut self, folder: &Path) -> bool {
        let below = self.watched.range(folder.to_owned()..).take_while(|it| it.starts_with(folder));
        let below: Vec<PathBuf> = below.cloned().collect();
        for folder in &below {
            self.watched.remove(folder);
            _ = self.watcher.unwatch(folder);
        }
        !below.is_empty()
    }

    pub(super) fn forget_all(&mut self) {
        self.forget(Path::new(""));
    }

    /// Brings the watches up to date, and gives the folders that had none.
    pub(super) fn update(&mut self, footprint: &Footprint) -> Result<Vec<PathBuf>, Error> {
        let wanted = self.wanted(footprint);
        let added: Vec<PathBuf> = wanted.difference(&self.watched).cloned().collect();
        let dropped = self.watched.difference(&wanted).map(PathOp::unwatch);
        let mut changes =
            Vec::from_iter(dropped.chain(added.iter().map(PathOp::watch_non_recursive)));
        while let Err(error) = self.watcher.update_paths(changes) {
            match &error.source.kind {
                // The folder has gone since it was listed, or the index cannot read it either.
                ErrorKind::PathNotFound | ErrorKind::WatchNotFound => {}
                ErrorKind::Io(cause) if [NotFound, PermissionDenied].contains(&cause.kind()) => {}
                _ if matches!(error.origin, Some(PathOp::Unwatch(_))) => {}
                _ => return Err(Error::Watch(error.source)),
            }
            changes = error.remaining;
        }
        self.watched = wanted;
        Ok(added)
    }

    fn wanted(&self, footprint: &Footprint) -> BTreeSet<PathBuf> {
        let mut wanted = BTreeSet::new();
        for top in &self.named {
            // Only its parent hears that a folder is made again.
            wanted.extend(top.ancestors().skip(1).find(|it| it.is_dir()).map(Path::to_owned));
            let walk = WalkDir::new(top).into_iter().filter_entry(|entry| {
                let is_wanted =
                    || self.is_source(entry.path()) && footprint.wants_folder(entry.path());
                entry.file_type().is_dir() && (entry.depth() == 0 || is_wanted())
            });
            wanted.extend(walk.flatten().map(walkdir::DirEntry::into_path));
        }
        wanted
    }
}
