//! A repository, as seen from the folder that is indexed.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use gix::objs::tree::EntryKind;
use parking_lot::{Mutex, MutexGuard};

use crate::Error;

/// Neighbouring commits share most of their trees and texts.
const CACHED_BYTES: usize = 64 << 20;
/// No file system has paths this deep, and a made-up tree could be deeper than the stack.
const DEEPEST_FOLDER: usize = 256;

pub(crate) struct Repository {
    git: Mutex<gix::Repository>,
    folder: PathBuf,
    /// The path of that folder within the repository.
    prefix: Vec<String>,
}

/// A file in a tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) id: ObjectId,
    pub(crate) kind: EntryKind,
}

pub(crate) struct Difference {
    pub(crate) path: String,
    /// The old side and the new. A submodule counts as a file.
    pub(crate) sides: [Option<Entry>; 2],
}

impl Repository {
    /// `folder` is a real path: a bare repository, or any folder of a checkout.
    pub(crate) fn around(folder: &Path) -> Result<Repository, Error> {
        let refused = |cause: String| Error::Git { folder: folder.to_owned(), cause };
        let mut git = gix::discover(folder).map_err(|error| refused(explained(&error)))?;
        git.object_cache_size(CACHED_BYTES);
        let is_itself = git.git_dir().canonicalize().is_ok_and(|it| folder.starts_with(it));
        let top = git.workdir().filter(|_| !is_itself).and_then(|it| it.canonicalize().ok());
        let inner =
            top.and_then(|top| Some(folder.strip_prefix(top).ok()?.to_owned())).unwrap_or_default();
        let prefix = inner.iter().map(|it| it.to_string_lossy().into_owned()).collect();
        Ok(Repository { git: Mutex::new(git), folder: folder.to_owned(), prefix })
    }

    /// Whether the folder is git's own, and so has no files but those of its commits.
    pub(crate) fn is_git_folder(folder: &Path) -> bool {
        folder.join("HEAD").is_file()
            && folder.join("objects").is_dir()
            && folder.join("refs").is_dir()
    }

    pub(super) fn git(&self) -> MutexGuard<'_, gix::Repository> {
        self.git.lock()
    }

    pub(crate) fn refusal(&self, cause: String) -> Error {
        Error::Git { folder: self.folder.clone(), cause }
    }

    pub(super) fn failure(&self, error: impl std::error::Error) -> Error {
        self.refusal(explained(&error))
    }

    /// The commit that a name such as `HEAD~3`, a tag or a hash stands for.
    pub(crate) fn commit(&self, name: &str) -> Result<ObjectId, Error> {
        let git = self.git();
        let found = git.rev_parse_single(name.trim()).ok();
        let commit = found.and_then(|it| Some(it.object().ok()?.peel_to_commit().ok()?.id));
        commit.ok_or_else(|| {
            let hint = if git.is_shallow().unwrap_or(false) {
                "; the clone is shallow, so it may be too old"
            } else {
                ""
            };
            self.refusal(format!("`{}` names no single commit{hint}", name.trim()))
        })
    }

    /// The indexed folder's tree, if the commit has that folder.
    pub(crate) fn tree(&self, commit: ObjectId) -> Result<Option<ObjectId>, Error> {
        let top = self.git().find_commit(commit).and_then(|it| Ok(it.tree_id()?.detach()));
        let mut tree = Some(top.map_err(|error| self.failure(error))?);
        for name in &self.prefix {
            let entry = self.entries(tree)?.get(name.as_bytes().as_bstr()).copied();
            tree = entry.filter(|it| it.kind == EntryKind::Tree).map(|it| it.id);
        }
        Ok(tree)
    }

    /// A file's path from the top of the repository.
    pub(crate) fn whole_path(&self, path: &str) -> String {
        self.prefix.iter().flat_map(|it| [it, "/"]).chain([path]).collect()
    }

    /// It fails for a file of more than `limit` bytes, and for one that a partial clone lacks.
    pub(crate) fn blob(&self, id: ObjectId, limit: u64) -> io::Result<Vec<u8>> {
        let git = self.git();
        let lacking = |_| io::Error::other("the clone lacks its text");
        if git.find_header(id).map_err(lacking)?.size() > limit {
            return Err(io::Error::other(format!(
                "it is larger than the limit of {} MiB",
                limit >> 20
            )));
        }
        git.find_object(id).map(|it| it.detach().data).map_err(lacking)
    }

    /// A missing tree is an empty one. The result is in no order.
    pub(crate) fn differences(
        &self,
        trees: [Option<ObjectId>; 2],
    ) -> Result<Vec<Difference>, Error> {
        let (mut found, mut pending) = (Vec::new(), vec![(String::new(), trees)]);
        while let Some((folder, trees)) = pending.pop() {
            if trees[0] == trees[1] || folder.matches('/').count() > DEEPEST_FOLDER {
                continue;
            }
            let mut pairs = BTreeMap::<BString, [Option<Entry>; 2]>::new();
            for (side, tree) in trees.into_iter().enumerate() {
                self.entries(tree)?
                    .into_iter()
                    .for_each(|(name, it)| pairs.entry(name).or_default()[side] = Some(it));
            }
            for (name, sides) in pairs.into_iter().filter(|it| it.1[0] != it.1[1]) {
                let path = format!("{folder}{}", name.to_str_lossy());
                let is_tree = |it: &Entry| it.kind == EntryKind::Tree;
                pending
                    .push((format!("{path}/"), sides.map(|it| it.filter(is_tree).map(|it| it.id))));
                let sides = sides.map(|it| it.filter(|it| !is_tree(it)));
                found.extend((sides != [None; 2]).then_some(Difference { path, sides }));
            }
        }
        Ok(found)
    }

    /// The texts that git's index knows the checkout to have, since their sizes and times are as it noted.
    pub(crate) fn known_texts<'a>(
        &self,
        paths: impl Iterator<Item = &'a str>,
    ) -> Vec<Option<ObjectId>> {
        let index = self.git().try_index().ok().flatten();
        let known = |path: &str| {
            let (index, on_disk) = (index.as_ref()?, self.folder.join(path).metadata().ok()?);
            let entry = index.entry_by_path(self.whole_path(path).as_bytes().as_bstr())?;
            let written = on_disk.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
            let (time, size) = (entry.stat.mtime, entry.stat.size);
            // A file that was written in the same second as the index may have changed unseen.
            let is_settled = i64::from(time.secs) < index.timestamp().unix_seconds();
            let noted = (u64::from(time.secs), time.nsecs, u64::from(size));
            (is_settled && noted == (written.as_secs(), written.subsec_nanos(), on_disk.len()))
                .then_some(entry.id)
        };
        paths.map(known).collect()
    }

    fn entries(&self, tree: Option<ObjectId>) -> Result<BTreeMap<BString, Entry>, Error> {
        let (Some(tree), git) = (tree, self.git()) else { return Ok(BTreeMap::new()) };
        let tree = git.find_tree(tree).map_err(|error| self.failure(error))?;
        let entries = tree.decode().map_err(|error| self.failure(error))?.entries.into_iter();
        // git refuses such names too, since they would lead out of their folder.
        let sound = entries.filter(|it| {
            !it.filename.contains(&b'/') && !matches!(&**it.filename, b"" | b"." | b"..")
        });
        Ok(sound
            .map(|it| {
                (it.filename.to_owned(), Entry { id: it.oid.to_owned(), kind: it.mode.kind() })
            })
            .collect())
    }
}

fn explained(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |it| it.source());
    let mut texts = Vec::from_iter(causes.map(ToString::to_string));
    texts.dedup();
    texts.join(": ")
}
