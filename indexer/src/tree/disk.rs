//! The folders that the user named, seen as one tree of project paths.
//!
//! Every source file is read here, and only after its real path, with all symlinks followed, is
//! found to be inside one of those folders.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use tdgrok_store::{Catalog, FileKind, SourceText};

use super::file_kind::{file_kind, is_build_output};
use super::{FileSource, contains};
use crate::paths::folder_of;
use crate::{Error, IndexOptions};

/// Where a build folder's files appear.
const BUILD_PREFIX: &str = "gen";
/// Where the files of an `-I` folder outside the tree appear, under that folder's name.
const EXTERNAL_PREFIX: &str = "ext";
const LARGEST_FILE: u64 = 1 << 30;

pub(crate) struct Disk {
    top: Mount,
    externals: Vec<Mount>,
    build: Option<Mount>,
    paths: Vec<String>,
    build_paths: Vec<String>,
    include_dirs: Vec<String>,
    /// Folders that the walk leaves out: our own data, and the build.
    skipped_folders: Vec<PathBuf>,
    left_out: Vec<(String, String)>,
}

/// A real folder, and the project path at which it appears.
#[derive(Clone)]
struct Mount {
    prefix: String,
    folder: PathBuf,
}

impl Disk {
    /// Lists the tree. The catalog's own folders are left out, in case they are inside it.
    pub(crate) fn open(options: &IndexOptions, catalog: &Catalog) -> Result<Disk, Error> {
        let top = Mount { prefix: String::new(), folder: real_folder("tree", &options.tree)? };
        let build = options.build.as_ref().map(|it| real_folder("build folder", it)).transpose()?;
        // In a build made among the sources, generated files are simply found where they are.
        let build = build.filter(|build| *build != top.folder);
        let mut tree = Disk {
            top,
            externals: Vec::new(),
            build: None,
            paths: Vec::new(),
            build_paths: Vec::new(),
            include_dirs: Vec::new(),
            skipped_folders: catalog.written_folders().into_iter().chain(build.clone()).collect(),
            left_out: Vec::new(),
        };
        for folder in &options.include_dirs {
            let path = tree.mount_include_dir(real_folder("include folder", folder)?);
            tree.include_dirs.push(path);
        }
        tree.paths = tree.walk(&tree.top.clone());
        if let Some(build) = build {
            tree.mount_build(&build)?;
        }
        Ok(tree)
    }

    pub(crate) fn mount_build(&mut self, folder: &Path) -> Result<(), Error> {
        let folder = real_folder("build folder", folder)?;
        let build = Mount { prefix: BUILD_PREFIX.to_owned(), folder };
        self.build_paths = self.walk(&build);
        self.build_paths.retain(|path| is_build_output(path));
        self.build = Some(build);
        Ok(())
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.top.folder
    }

    /// The user's `-I` folders.
    pub(crate) fn include_dirs(&self) -> &[String] {
        &self.include_dirs
    }

    pub(crate) fn disk_path(&self, path: &str) -> PathBuf {
        let build = self.build.iter().filter(|_| contains(&self.build_paths, path));
        let externals = self.externals.iter().filter(|_| !contains(&self.paths, path));
        let mounted = build.chain(externals).find_map(|mount| {
            Some(mount.folder.join(Path::new(path).strip_prefix(&mount.prefix).ok()?))
        });
        mounted.unwrap_or_else(|| self.top.folder.join(path))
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
    fn walk(&mut self, mount: &Mount) -> Vec<String> {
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
                Err(error) => self.left_out.push(("a folder".to_owned(), error.to_string())),
            }
        }
        paths.sort_unstable();
        paths
    }

    /// A symlink to a folder is not followed: if it is allowed, that folder is listed anyway.
    fn admit(&mut self, mount: &Mount, entry: &ignore::DirEntry) -> Option<String> {
        let Some(path) = mount.path_of(entry.path()) else {
            let name = entry.file_name().to_string_lossy().into_owned();
            self.left_out.push((name, "its path is not UTF-8".to_owned()));
            return None;
        };
        let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
        (is_file || entry.path_is_symlink() && !entry.path().is_dir()).then_some(path)
    }

    fn read_bytes(&self, path: &str) -> io::Result<Vec<u8>> {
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
        fs::read(&real)
    }
}

impl FileSource for Disk {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn build_paths(&self) -> &[String] {
        &self.build_paths
    }

    fn read(&self, path: &str) -> io::Result<Option<SourceText>> {
        let bytes = match self.read_bytes(path) {
            // A file that was only asked after, such as tdgrok.toml, need not exist.
            Err(_) if self.disk_path(path).symlink_metadata().is_err() => return Ok(None),
            bytes => bytes?,
        };
        let mut source = SourceText::new(path.to_owned(), FileKind::Cpp, &bytes);
        source.kind = file_kind(path, &source.text, contains(&self.build_paths, path));
        Ok(Some(source))
    }

    fn find_include(&self, name: &str, from: &str, dirs: &[String]) -> Option<String> {
        dirs.iter().map(String::as_str).chain([folder_of(from)]).find_map(|dir| {
            let listed = if dir.is_empty() { name.to_owned() } else { format!("{dir}/{name}") };
            if contains(&self.paths, &listed) {
                return Some(listed);
            }
            let candidate = self.disk_path(dir).join(name);
            candidate.is_file().then(|| self.project_path(&candidate.canonicalize().ok()?))?
        })
    }

    fn modified(&self, path: &str) -> Option<SystemTime> {
        fs::metadata(self.disk_path(path)).and_then(|metadata| metadata.modified()).ok()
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

pub(crate) fn real_folder(role: &'static str, path: &Path) -> Result<PathBuf, Error> {
    let real = fs::read_dir(path).and_then(|_| path.canonicalize());
    real.map_err(|cause| Error::Folder { role, path: path.to_owned(), cause })
}
