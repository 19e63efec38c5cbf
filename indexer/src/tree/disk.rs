//! The folders that the user named, seen as one tree of project paths.
//!
//! Every source file is read here, and only if its real path, with all symlinks followed, is inside
//! one of those folders. A revision of git may stand in for the files of the top one.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tdgrok_store::{FileKind, FileType, SourceText};
use walkdir::WalkDir;

use super::file_kind::{SNIFFED_BYTES, file_kind, is_binary, is_build_output};
use super::{Decode, FileSource, contains};
use crate::git::{Repository, Revision};
use crate::paths::{self, folder_of, is_below, shared_prefix};
use crate::{Error, IndexOptions};

/// Where a build folder's files appear.
const BUILD_PREFIX: &str = "gen";
/// Where the files of an `-I` folder outside the tree appear, under that folder's name.
const EXTERNAL_PREFIX: &str = "ext";
const HIDDEN: &str = "it is hidden";
const LARGEST_FILE: u64 = 1 << 30;
/// Hidden names that nobody expects in an index, by their starts and by their ends. They come and
/// go while a tree is edited, and would make each index differ from the last.
const UNMENTIONED: ([&str; 7], [&str; 4]) =
    ([".#", ".DS_Store", ".git", ".hg", ".jj", ".nfs", ".svn"], [".swp", ".swo", ".swx", "~"]);

pub(crate) struct Disk {
    top: Mount,
    revision: Option<Revision>,
    externals: Vec<Mount>,
    build: Option<Mount>,
    paths: Vec<String>,
    build_paths: Vec<String>,
    include_dirs: Vec<String>,
    /// Folders that the walk leaves out: our own data, and the build.
    skipped_folders: Vec<PathBuf>,
    /// The build that the user named, and those inside the tree.
    builds: Vec<PathBuf>,
    left_out: Vec<(String, String)>,
    /// What each include that was sought on the disk led to. All revisions of one index share it.
    found_on_disk: Arc<Mutex<FxHashMap<PathBuf, Option<String>>>>,
}

/// A real folder, and the project path at which it appears.
#[derive(Clone)]
struct Mount {
    prefix: String,
    folder: PathBuf,
}

impl Disk {
    /// Lists the tree, but for the `skipped` folders.
    pub(crate) fn open(options: &IndexOptions, skipped: Vec<PathBuf>) -> Result<Disk, Error> {
        let top = Mount { prefix: String::new(), folder: real_folder("tree", &options.tree)? };
        let build = options.build.as_ref().map(|it| real_folder("build folder", it)).transpose()?;
        // In a build made among the sources, generated files are simply found where they are.
        let build = build.filter(|build| *build != top.folder);
        let mut tree = Disk {
            top,
            revision: None,
            externals: Vec::new(),
            build: None,
            paths: Vec::new(),
            build_paths: Vec::new(),
            include_dirs: Vec::new(),
            skipped_folders: skipped.into_iter().chain(build.clone()).collect(),
            builds: Vec::from_iter(build.clone()),
            left_out: Vec::new(),
            found_on_disk: Arc::default(),
        };
        for folder in &options.include_dirs {
            let path = tree.mount_include_dir(real_folder("include folder", folder)?);
            tree.include_dirs.push(path);
        }
        let is_bare = Repository::is_git_folder(&tree.top.folder);
        match options.revision.as_deref().or(is_bare.then_some("HEAD")) {
            Some(name) => {
                let repository = Repository::around(&tree.top.folder)?;
                let commit = repository.commit(name)?;
                tree = tree.at(Revision::new(repository.into(), commit)?);
            }
            None => (tree.paths, tree.left_out) = tree.walk(&tree.top),
        }
        tree.leave_out_builds();
        if let Some(build) = build {
            tree.mount_build(&build)?;
        }
        Ok(tree)
    }

    /// The same folders, with the files of a revision in the top one.
    pub(crate) fn at(&self, revision: Revision) -> Disk {
        let (hidden, paths): (Vec<_>, Vec<_>) =
            revision.files.keys().cloned().partition(|it| is_hidden(it));
        let tops = hidden.iter().filter_map(|path| {
            let depth = path.split('/').position(|it| it.starts_with('.'))?;
            let parts = Vec::from_iter(path.split('/').take(depth + 1));
            is_mentioned(parts[depth]).then(|| (parts.join("/"), HIDDEN.to_owned()))
        });
        Disk {
            top: self.top.clone(),
            revision: Some(revision),
            externals: self.externals.clone(),
            build: self.build.clone(),
            paths,
            build_paths: self.build_paths.clone(),
            include_dirs: self.include_dirs.clone(),
            skipped_folders: self.skipped_folders.clone(),
            builds: self.builds.clone(),
            left_out: tops.collect(),
            found_on_disk: Arc::clone(&self.found_on_disk),
        }
    }

    pub(crate) fn revision(&self) -> Option<&Revision> {
        self.revision.as_ref()
    }

    /// Whether the top folder has this file.
    pub(crate) fn has(&self, path: &str) -> bool {
        contains(&self.paths, path)
    }

    /// Whether a path is in the build or in an include folder outside the tree.
    pub(crate) fn is_mounted(&self, path: &str) -> bool {
        self.mounted_path(path).is_some()
    }

    pub(crate) fn mount_build(&mut self, folder: &Path) -> Result<(), Error> {
        let folder = real_folder("build folder", folder)?;
        let build = Mount { prefix: BUILD_PREFIX.to_owned(), folder };
        (self.build_paths, _) = self.walk(&build);
        self.build_paths.retain(|path| is_build_output(path));
        self.build = Some(build);
        self.found_on_disk.lock().clear();
        Ok(())
    }

    /// The real folder of the build, which may be the tree's own.
    pub(crate) fn build_folder(&self) -> &Path {
        &self.build.as_ref().unwrap_or(&self.top).folder
    }

    pub(crate) fn builds(&self) -> &[PathBuf] {
        &self.builds
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.top.folder
    }

    /// The user's `-I` folders.
    pub(crate) fn include_dirs(&self) -> &[String] {
        &self.include_dirs
    }

    pub(crate) fn disk_path(&self, path: &str) -> PathBuf {
        self.mounted_path(path).unwrap_or_else(|| self.top.folder.join(path))
    }

    fn revision_of(&self, path: &str) -> Option<&Revision> {
        self.revision.as_ref().filter(|_| !self.is_mounted(path))
    }

    fn mounted_path(&self, path: &str) -> Option<PathBuf> {
        let is_built = || contains(&self.build_paths, path) || !self.top.folder.join(path).exists();
        let build =
            self.build.iter().filter(|_| Path::new(path).starts_with(BUILD_PREFIX) && is_built());
        let externals = self.externals.iter().filter(|_| !contains(&self.paths, path));
        build.chain(externals).find_map(|mount| {
            Some(mount.folder.join(Path::new(path).strip_prefix(&mount.prefix).ok()?))
        })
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

    /// Where a real path appears, if it is in the tree, the build or an include folder.
    pub(crate) fn project_path(&self, real: &Path) -> Option<String> {
        // A build may be inside the tree, or the tree inside a build.
        let mut mounts: Vec<&Mount> = [&self.top].into_iter().chain(&self.build).collect();
        mounts.sort_by_key(|mount| std::cmp::Reverse(mount.folder.as_os_str().len()));
        mounts.into_iter().chain(&self.externals).find_map(|mount| mount.path_of(real))
    }

    fn is_inside(&self, real: &Path) -> bool {
        let mut mounts = [&self.top].into_iter().chain(&self.externals).chain(&self.build);
        mounts.any(|mount| real.starts_with(&mount.folder))
    }

    /// The files of a folder, and what is left out of it with the cause. `.gitignore` is not heeded:
    /// generated files, which are wanted, are what it lists.
    fn walk(&self, mount: &Mount) -> (Vec<String>, Vec<(String, String)>) {
        let (mut paths, mut left_out) = (Vec::new(), Vec::new());
        let mut walk = WalkDir::new(&mount.folder).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    left_out.push(("a folder".to_owned(), error.to_string()));
                    continue;
                }
            };
            let name = entry.file_name().to_string_lossy();
            let verdict = match mount.path_of(entry.path()) {
                Some(path) => self.verdict(&entry).map(|it| (it, path)),
                None => Some((Err("its path is not UTF-8"), name.into_owned())),
            };
            let is_folder = entry.file_type().is_dir();
            if is_folder && !matches!(verdict, Some((Ok(()), _))) {
                walk.skip_current_dir();
            }
            match verdict {
                Some((Ok(()), path)) if !is_folder => paths.push(path),
                Some((Err(cause), path)) => left_out.push((path, cause.to_owned())),
                _ => {}
            }
        }
        paths.sort_unstable();
        (paths, left_out)
    }

    /// Whether to take an entry, or why not. It is `None` where leaving it out needs no word.
    fn verdict(&self, entry: &walkdir::DirEntry) -> Option<Result<(), &'static str>> {
        let (name, kind) = (entry.file_name().to_string_lossy(), entry.file_type());
        if name.starts_with('.') {
            return is_mentioned(&name).then_some(Err(HIDDEN));
        }
        if kind.is_dir() {
            let mut skipped = self.skipped_folders.iter().chain([&self.top.folder]);
            return (!skipped.any(|folder| entry.path() == folder)).then_some(Ok(()));
        }
        if kind.is_symlink() && entry.path().is_dir() {
            // A link is not followed: the folder is listed anyway, if it may be read.
            let is_inside = entry.path().canonicalize().is_ok_and(|real| self.is_inside(&real));
            return (!is_inside).then_some(Err("it links to a folder outside the tree"));
        }
        (kind.is_file() || kind.is_symlink()).then_some(Ok(()))
    }

    /// Of a build folder inside the tree, only what TableGen generated is wanted.
    fn leave_out_builds(&mut self) {
        let caches = self.paths.iter().filter_map(|path| path.strip_suffix("/CMakeCache.txt"));
        let is_apart = |folder: &&str| !contains(&self.paths, &format!("{folder}/CMakeLists.txt"));
        let builds: Vec<String> = caches.filter(is_apart).map(str::to_owned).collect();
        let is_built = |path: &str| builds.iter().any(|build| is_below(path, build));
        self.paths.retain(|path| is_build_output(path) || !is_built(path));
        self.left_out.retain(|(path, _)| !is_built(path));
        for build in builds {
            self.builds.push(self.top.folder.join(&build));
            let what = format!("all of {build} that TableGen did not generate");
            self.left_out.push((what, "it is a build folder".to_owned()));
        }
    }

    pub(crate) fn read_bytes(&self, path: &str) -> io::Result<Vec<u8>> {
        if let Some(revision) = self.revision_of(path) {
            let bytes = revision.repository.blob(revision.text_id(path)?, LARGEST_FILE)?;
            return expect_text(path, &bytes).map(|()| bytes);
        }
        let mut real = self.disk_path(path);
        let mut metadata = real.symlink_metadata()?;
        // The walk follows no link, so a file that it listed has none on the way to it.
        if metadata.is_symlink()
            || !(contains(&self.paths, path) || contains(&self.build_paths, path))
        {
            real = real.canonicalize()?;
            if !self.is_inside(&real) {
                return Err(io::Error::other("it links to a file outside the tree"));
            }
            metadata = fs::metadata(&real)?;
        }
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let (mut file, mut bytes) = (fs::File::open(&real)?, Vec::new());
        bytes.reserve(metadata.len().min(LARGEST_FILE) as usize);
        file.by_ref().take(SNIFFED_BYTES).read_to_end(&mut bytes)?;
        expect_text(path, &bytes)?;
        if metadata.len() > LARGEST_FILE {
            return Err(io::Error::other("it is larger than the limit of 1 GiB"));
        }
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl FileSource for Disk {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn build_paths(&self) -> &[String] {
        &self.build_paths
    }

    fn read(&self, path: &str, decode: &Decode) -> io::Result<Option<SourceText>> {
        let is_missing = || match self.revision_of(path) {
            Some(revision) => !revision.files.contains_key(path),
            None => self.disk_path(path).symlink_metadata().is_err(),
        };
        let bytes = match self.read_bytes(path) {
            // A file that was only asked after, such as tdgrok.toml, need not exist.
            Err(_) if is_missing() => return Ok(None),
            bytes => bytes?,
        };
        Ok(Some(decode(path, file_kind(path, &bytes, contains(&self.build_paths, path)), &bytes)))
    }

    fn find_include(&self, name: &str, from: &str, dirs: &[String]) -> Option<String> {
        dirs.iter().map(String::as_str).chain([folder_of(from)]).find_map(|dir| {
            let listed = if dir.is_empty() { name.to_owned() } else { format!("{dir}/{name}") };
            if contains(&self.paths, &listed) || contains(&self.build_paths, &listed) {
                return Some(listed);
            }
            if let Some(revision) = self.revision_of(dir) {
                return paths::join(dir, name).filter(|it| revision.files.contains_key(it));
            }
            let candidate = self.disk_path(dir).join(name);
            let find =
                |it: &PathBuf| it.is_file().then(|| self.project_path(&it.canonicalize().ok()?))?;
            self.found_on_disk.lock().entry(candidate).or_insert_with_key(find).clone()
        })
    }

    fn modified(&self, path: &str) -> Option<SystemTime> {
        let on_disk = self.revision_of(path).is_none().then(|| self.disk_path(path))?;
        fs::metadata(on_disk).and_then(|metadata| metadata.modified()).ok()
    }

    fn left_out(&self) -> &[(String, String)] {
        &self.left_out
    }
}

impl Mount {
    fn path_of(&self, real: &Path) -> Option<String> {
        let parts = real.strip_prefix(&self.folder).ok()?.iter().map(|part| part.to_str());
        let prefix = (!self.prefix.is_empty()).then_some(Some(self.prefix.as_str()));
        Some(prefix.into_iter().chain(parts).collect::<Option<Vec<_>>>()?.join("/"))
    }
}

/// Source with a stray zero in it is still wanted.
fn expect_text(path: &str, bytes: &[u8]) -> io::Result<()> {
    let is_source = path.ends_with(".td") || FileType::of(path, FileKind::Cpp) != FileType::Text;
    if !is_source && is_binary(&bytes[..bytes.len().min(SNIFFED_BYTES as usize)]) {
        return Err(io::Error::other("it is not text"));
    }
    Ok(())
}

pub(crate) fn is_hidden(path: &str) -> bool {
    path.starts_with('.') || path.contains("/.")
}

/// Whether it is worth saying that this hidden name is left out.
fn is_mentioned(name: &str) -> bool {
    !UNMENTIONED.0.iter().any(|start| name.starts_with(start))
        && !UNMENTIONED.1.iter().any(|end| name.ends_with(end))
}

/// Whether a project path is that of a file in an `-I` folder outside the tree.
pub(crate) fn is_external(path: &str) -> bool {
    is_below(path, EXTERNAL_PREFIX)
}

/// A build's file without the folder that it appears in, since a build mirrors its tree.
pub(crate) fn path_in_tree(path: &str) -> &str {
    path.strip_prefix(BUILD_PREFIX).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path)
}

/// How many folders two files share from the top, where a build counts as its tree.
pub(crate) fn nearness(left: &str, right: &str) -> usize {
    shared_prefix(path_in_tree(left), path_in_tree(right))
}

pub(crate) fn real_folder(role: &'static str, path: &Path) -> Result<PathBuf, Error> {
    let real = fs::read_dir(path).and_then(|_| path.canonicalize());
    real.map_err(|cause| Error::Folder { role, path: path.to_owned(), cause })
}
