//! `tablegen_compile_commands.yml`, in which a build lists each root with its include folders.

use std::path::{Path, PathBuf};

use crate::recipe::Root;
use crate::tree::{Disk, Tree};

pub(super) const FILE_NAME: &str = "tablegen_compile_commands.yml";

/// The roots that are in the tree. Nothing outside the user's folders is read, so the tree notes
/// any other folder that one of them needs.
pub(super) fn roots(tree: &Tree<Disk>) -> Vec<Root> {
    let disk = &tree.files;
    let project_path = |real: &Path| disk.project_path(&real.canonicalize().ok()?);
    let listing = project_path(&disk.build_folder().join(FILE_NAME));
    let text = listing.and_then(|path| tree.text(&path)).unwrap_or_default();
    let mut roots: Vec<Root> = Vec::new();
    let mut is_in_tree = false;
    for (key, value) in entries(&text) {
        match (key, value, roots.last_mut()) {
            ("filepath", file, _) => {
                let path = project_path(Path::new(file));
                is_in_tree = path.is_some();
                roots.extend(path.map(|path| Root { path, ..Root::default() }));
            }
            ("includes", folders, Some(root)) if is_in_tree => {
                for folder in include_folders(folders) {
                    match project_path(folder) {
                        Some(path) => root.include_dirs.push(path),
                        None => tree.leave_out(
                            &format!("the include folder {}", folder.display()),
                            &"the build names it, but it is not in the tree; give it with -I",
                        ),
                    }
                }
            }
            _ => {}
        }
    }
    roots
}

/// Every include folder in the list of this build folder. It is `None` if there is no list.
pub(crate) fn listed_include_folders(build: &Path) -> Option<Vec<PathBuf>> {
    let text = std::fs::read_to_string(build.join(FILE_NAME)).ok()?;
    let lists = entries(&text).filter(|entry| entry.0 == "includes");
    Some(lists.flat_map(|entry| include_folders(entry.1)).map(Path::to_owned).collect())
}

/// CMake appends these lines with nothing escaped, so a YAML parser would misread some paths.
fn entries(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = text.lines().filter_map(|line| line.split_once(':'));
    pairs.map(|(key, value)| (key.trim(), value.trim().trim_matches('"')))
}

fn include_folders(list: &str) -> impl Iterator<Item = &Path> {
    list.split(';').map(Path::new).filter(|it| it.is_absolute())
}
