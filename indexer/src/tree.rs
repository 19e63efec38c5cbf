//! The folders that the user named, seen as one tree of project paths.
//!
//! Every source file is read here, and only after its real path, with all symlinks followed, is
//! found to be inside one of those folders. Each is read once, so that one index sees one version.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tdgrok_store::{Catalog, FileKind, SourceText};

use crate::paths::{file_name, folder_of};
use crate::{Error, IndexOptions, generated};

/// Where a build folder's files appear.
const BUILD_PREFIX: &str = "gen";
/// Where the files of an `-I` folder outside the tree appear, under that folder's name.
const EXTERNAL_PREFIX: &str = "ext";
const LARGEST_FILE: u64 = 1 << 30;

pub(crate) struct Tree {
    top: Mount,
    externals: Vec<Mount>,
    build: Option<Mount>,
    paths: Vec<String>,
    build_paths: Vec<String>,
    include_dirs: Vec<String>,
    /// Folders that the walk leaves out: our own data, and the build.
    skipped_folders: Vec<PathBuf>,
    sources: Mutex<FxHashMap<String, Arc<OnceLock<Option<SourceText>>>>>,
    refusals: Mutex<BTreeSet<String>>,
}

/// A real folder, and the project path at which it appears.
struct Mount {
    prefix: String,
    folder: PathBuf,
}

impl Tree {
    /// Lists the tree. The catalog's own folders are left out, in case they are inside it.
    pub(crate) fn open(options: &IndexOptions, catalog: &Catalog) -> Result<Tree, Error> {
        let top = Mount { prefix: String::new(), folder: real_folder("tree", &options.tree)? };
        let build = options.build.as_ref().map(|it| real_folder("build folder", it)).transpose()?;
        // In a build made among the sources, generated files are simply found where they are.
        let build = build.filter(|build| *build != top.folder);
        let mut tree = Tree {
            top,
            externals: Vec::new(),
            build: None,
            paths: Vec::new(),
            build_paths: Vec::new(),
            include_dirs: Vec::new(),
            skipped_folders: catalog.written_folders().into_iter().chain(build.clone()).collect(),
            sources: Mutex::default(),
            refusals: Mutex::default(),
        };
        for folder in &options.include_dirs {
            let path = tree.mount_include_dir(real_folder("include folder", folder)?);
            tree.include_dirs.push(path);
        }
        tree.paths = tree.walk(&tree.top);
        if let Some(build) = build {
            tree.mount_build(&build)?;
        }
        Ok(tree)
    }

    pub(crate) fn mount_build(&mut self, folder: &Path) -> Result<(), Error> {
        let folder = real_folder("build folder", folder)?;
        self.build = Some(Mount { prefix: BUILD_PREFIX.to_owned(), folder });
        let paths = self.build.iter().flat_map(|build| self.walk(build));
        self.build_paths = paths.filter(|path| is_build_output(path)).collect();
        Ok(())
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.top.folder
    }

    /// Every file of the tree that is not hidden, sorted.
    pub(crate) fn paths(&self) -> &[String] {
        &self.paths
    }

    /// The build's generated files, sorted.
    pub(crate) fn build_paths(&self) -> &[String] {
        &self.build_paths
    }

    /// The user's `-I` folders.
    pub(crate) fn include_dirs(&self) -> &[String] {
        &self.include_dirs
    }

    /// `None` if the file cannot or may not be read; [`Tree::refusals`] then says why.
    pub(crate) fn source(&self, path: &str) -> Option<SourceText> {
        let slot = Arc::clone(self.sources.lock().entry(path.to_owned()).or_default());
        let read = || match self.read(path) {
            Ok(source) => Some(source),
            // A file that was only asked after, such as tdgrok.toml, need not exist.
            Err(_) if self.disk_path(path).symlink_metadata().is_err() => None,
            Err(cause) => {
                self.refuse(path, &cause);
                None
            }
        };
        slot.get_or_init(read).clone()
    }

    pub(crate) fn text(&self, path: &str) -> Option<Arc<str>> {
        self.source(path).map(|source| source.text)
    }

    pub(crate) fn modified(&self, path: &str) -> Option<SystemTime> {
        fs::metadata(self.disk_path(path)).and_then(|metadata| metadata.modified()).ok()
    }

    pub(crate) fn disk_path(&self, path: &str) -> PathBuf {
        let build = self.build.iter().filter(|_| contains(&self.build_paths, path));
        let externals = self.externals.iter().filter(|_| !contains(&self.paths, path));
        let mounted = build.chain(externals).find_map(|mount| {
            Some(mount.folder.join(Path::new(path).strip_prefix(&mount.prefix).ok()?))
        });
        mounted.unwrap_or_else(|| self.top.folder.join(path))
    }

    /// The file that `include "name"` in `from` means: the first in `dirs`, else the one beside it.
    pub(crate) fn resolve_include(
        &self,
        name: &str,
        from: &str,
        dirs: &[String],
    ) -> Result<String, String> {
        let found = dirs.iter().map(String::as_str).chain([folder_of(from)]).find_map(|dir| {
            let listed = if dir.is_empty() { name.to_owned() } else { format!("{dir}/{name}") };
            if contains(&self.paths, &listed) {
                return Some(listed);
            }
            let candidate = self.disk_path(dir).join(name);
            candidate.is_file().then(|| self.project_path(&candidate.canonicalize().ok()?))?
        });
        // One message whether or not the file exists, so as to tell nothing of what is outside.
        found.ok_or_else(|| {
            "it is in neither the tree nor an -I folder, and nothing outside those is read".into()
        })
    }

    /// One sentence for each file or folder that was left out, sorted.
    pub(crate) fn refusals(&self) -> Vec<String> {
        self.refusals.lock().iter().cloned().collect()
    }

    fn mount_include_dir(&mut self, folder: PathBuf) -> String {
        self.project_path(&folder).unwrap_or_else(|| {
            let name = folder.file_name().unwrap_or("root".as_ref()).to_string_lossy();
            let mut prefix = format!("{EXTERNAL_PREFIX}/{name}");
            while self.externals.iter().any(|mount| mount.prefix == prefix)
                || self.top.folder.join(&prefix).exists()
            {
                prefix.push('_');
            }
            self.externals.push(Mount { prefix: prefix.clone(), folder });
            prefix
        })
    }

    /// Where a real path appears, if it is in the tree or an include folder.
    fn project_path(&self, real: &Path) -> Option<String> {
        [&self.top].into_iter().chain(&self.externals).find_map(|mount| mount.path_of(real))
    }

    fn is_inside(&self, real: &Path) -> bool {
        let mut mounts = [&self.top].into_iter().chain(&self.externals).chain(&self.build);
        mounts.any(|mount| real.starts_with(&mount.folder))
    }

    /// `.gitignore` is not heeded: generated files, which are wanted, are what it lists.
    fn walk(&self, mount: &Mount) -> Vec<String> {
        let skipped =
            [self.skipped_folders.as_slice(), std::slice::from_ref(&self.top.folder)].concat();
        let walk = ignore::WalkBuilder::new(&mount.folder)
            .standard_filters(false)
            .hidden(true)
            .filter_entry(move |entry| !skipped.iter().any(|folder| entry.path() == folder))
            .build();
        let mut paths = Vec::new();
        for entry in walk {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {}
                Ok(entry) => paths.extend(self.admit(mount, &entry)),
                Err(error) => self.refuse("a folder", &error),
            }
        }
        paths.sort_unstable();
        paths
    }

    /// A symlink to a folder is not followed: if it is allowed, that folder is listed anyway.
    fn admit(&self, mount: &Mount, entry: &ignore::DirEntry) -> Option<String> {
        let Some(path) = mount.path_of(entry.path()) else {
            self.refuse(&entry.file_name().to_string_lossy(), &"its path is not UTF-8");
            return None;
        };
        let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
        (is_file || entry.path_is_symlink() && !entry.path().is_dir()).then_some(path)
    }

    fn read(&self, path: &str) -> io::Result<SourceText> {
        let real = self.disk_path(path).canonicalize()?;
        if !self.is_inside(&real) {
            return Err(io::Error::other("it links to a file outside the tree"));
        }
        let metadata = fs::metadata(&real)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > LARGEST_FILE {
            return Err(io::Error::other("it is larger than the limit of 1 GiB"));
        }
        let mut source = SourceText::new(path.to_owned(), FileKind::Cpp, &fs::read(&real)?);
        if path.ends_with(".td") {
            source.kind = FileKind::TableGen;
        } else if contains(&self.build_paths, path)
            || is_build_output(path) && generated::is_generated(&source.text)
        {
            source.kind = FileKind::Generated;
        }
        Ok(source)
    }

    pub(crate) fn refuse(&self, path: &str, cause: &dyn std::fmt::Display) {
        self.refusals.lock().insert(format!("{path} is left out: {cause}"));
    }
}

impl Mount {
    fn path_of(&self, real: &Path) -> Option<String> {
        let parts = real.strip_prefix(&self.folder).ok()?.iter().map(|part| part.to_str());
        let prefix = (!self.prefix.is_empty()).then_some(Some(self.prefix.as_str()));
        Some(prefix.into_iter().chain(parts).collect::<Option<Vec<_>>>()?.join("/"))
    }
}

/// TableGen's outputs end in `.inc`, except for the enums of intrinsics.
fn is_build_output(path: &str) -> bool {
    path.ends_with(".inc") || file_name(path).starts_with("Intrinsics") && path.ends_with(".h")
}

pub(crate) fn real_folder(role: &'static str, path: &Path) -> Result<PathBuf, Error> {
    let real = fs::read_dir(path).and_then(|_| path.canonicalize());
    real.map_err(|cause| Error::Folder { role, path: path.to_owned(), cause })
}

fn contains(sorted: &[String], path: &str) -> bool {
    sorted.binary_search_by(|known| known.as_str().cmp(path)).is_ok()
}
