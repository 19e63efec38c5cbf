//! Which folders and files on the disk can change what an index holds.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

use crate::inputs::Inputs;
use crate::roots::steers_discovery;
use crate::selection::Selection;
use crate::tree::{SNIFFED_BYTES, is_binary, is_build_output};

/// CMake keeps object files here, and nothing of TableGen's.
const OBJECT_FOLDER: &str = "CMakeFiles";

/// Its paths are those on the disk. The default, for when no index has worked yet, wants all text.
#[derive(Default)]
pub(crate) struct Footprint {
    tree: PathBuf,
    files: BTreeSet<PathBuf>,
    builds: Vec<PathBuf>,
    exclusions: Option<Gitignore>,
    /// With `--only`, the folders of the roots.
    narrowed_to: Option<Vec<PathBuf>>,
    /// Some root has no generated file yet, and the build may put its first anywhere.
    awaits_generated: bool,
    /// An error may be a missing include, which could appear anywhere.
    pub(crate) has_errors: bool,
}

impl Footprint {
    pub(crate) fn of(selection: &Selection, inputs: &Inputs) -> Footprint {
        let disk = &selection.tree.files;
        let stored = || inputs.files.iter().map(|file| &*file.path);
        let unlisted = inputs.recipe.unlisted_files.keys().map(String::as_str);
        let mut built_roots = selection.roots.iter().filter(|root| root.target.is_some());
        let narrowed_to = selection.folders.as_ref();
        Footprint {
            tree: disk.folder().to_owned(),
            files: stored().chain(unlisted).map(|path| disk.disk_path(path)).collect(),
            builds: disk.builds().to_vec(),
            exclusions: Some(selection.discovery.excluded.clone()),
            narrowed_to: narrowed_to.map(|all| all.iter().map(|it| disk.disk_path(it)).collect()),
            awaits_generated: narrowed_to.is_none()
                || built_roots.any(|root| !stored().any(|path| root.generates(path))),
            has_errors: false,
        }
    }

    /// Whether the index has this file, or one below this folder.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        self.files.range(path.to_owned()..).next().is_some_and(|file| file.starts_with(path))
    }

    pub(crate) fn wants_folder(&self, folder: &Path) -> bool {
        if self.holds(folder) {
            true
        } else if self.is_in_build(folder) {
            self.awaits_generated && !folder.ends_with(OBJECT_FOLDER)
        } else {
            !self.is_excluded(folder, true) && (self.has_errors || self.is_selected(folder))
        }
    }

    /// Whether saving, making or deleting this file calls for another index.
    pub(crate) fn wants_file(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if self.files.contains(file) || steers_discovery(&name) {
            true
        } else if self.is_in_build(file) {
            is_build_output(&name)
        } else {
            let is_wanted = name.ends_with(".td") || self.is_selected(file);
            is_wanted && !self.is_excluded(file, false) && holds_text(file)
        }
    }

    fn is_in_build(&self, path: &Path) -> bool {
        // A tree may be inside its build.
        let is_nearer =
            |build: &Path| !path.starts_with(&self.tree) || build.starts_with(&self.tree);
        self.builds.iter().any(|build| path.starts_with(build) && is_nearer(build))
    }

    fn is_selected(&self, path: &Path) -> bool {
        self.narrowed_to.as_ref().is_none_or(|all| all.iter().any(|it| path.starts_with(it)))
    }

    fn is_excluded(&self, path: &Path, is_folder: bool) -> bool {
        let in_tree = path.strip_prefix(&self.tree).ok().zip(self.exclusions.as_ref());
        in_tree
            .is_some_and(|(path, all)| all.matched_path_or_any_parents(path, is_folder).is_ignore())
    }
}

/// A compiler's output is empty at first, so an empty file does not count yet.
fn holds_text(file: &Path) -> bool {
    let mut start = Vec::new();
    let mut read = || File::open(file)?.take(SNIFFED_BYTES).read_to_end(&mut start);
    // Opening a pipe would wait for a writer.
    file.is_file() && read().is_ok_and(|length| length > 0) && !is_binary(&start)
}
