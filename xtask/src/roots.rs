//! The root files of real LLVM that the evaluator is checked and measured on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::folders;
use crate::suite::MissingInput;

pub(crate) struct Root {
    pub(crate) file: PathBuf,
    includes: Vec<PathBuf>,
}

/// Where Debian's llvm-19-dev and libmlir-19-dev put their files.
pub(crate) const DEBIAN_INCLUDE: &str = "/usr/lib/llvm-19/include";

impl Root {
    fn new(file: PathBuf, shared: &[PathBuf]) -> Self {
        let includes =
            file.parent().map(Path::to_owned).into_iter().chain(shared.to_vec()).collect();
        Self { file, includes }
    }

    pub(crate) fn name(&self) -> String {
        self.file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Adds the arguments that llvm-tblgen and `tdgrok eval` share.
    pub(crate) fn pass_to<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for folder in &self.includes {
            command.arg("-I").arg(folder);
        }
        command.arg(&self.file)
    }
}

/// The main file of one target of a release.
pub(crate) fn target(version: u32, name: &str) -> Result<Root> {
    let root = targets(version)?.into_iter().find(|root| root.name() == name);
    root.with_context(|| format!("LLVM {version} has no target {name}"))
}

/// The main file of each target of a release.
pub(crate) fn targets(version: u32) -> Result<Vec<Root>> {
    let (tree, mut roots) = (&folders::llvm_tree(version)?, Vec::new());
    for folder in std::fs::read_dir(tree.join("llvm/lib/Target"))? {
        let folder = folder?;
        let name = folder.file_name().to_string_lossy().replace("PowerPC", "PPC");
        let file = folder.path().join(name + ".td");
        if file.is_file() {
            roots.push(Root::new(file, &tree_includes(tree)));
        }
    }
    roots.sort_by(|left, right| left.file.cmp(&right.file));
    Ok(roots)
}

/// Every other `.td` file of a release. Most are not roots, and llvm-tblgen rejects them.
pub(crate) fn other_files(version: u32) -> Result<Vec<Root>> {
    let (tree, targets) = (&folders::llvm_tree(version)?, targets(version)?);
    let mut roots = files_under(tree, &tree_includes(tree))?;
    roots.retain(|root| targets.iter().all(|target| target.file != root.file));
    Ok(roots)
}

/// Every `.td` file of a Debian package whose files are in this folder of its include directory.
pub(crate) fn debian_files(package: &str, folder: &str) -> Result<Vec<Root>> {
    let folder = Path::new(DEBIAN_INCLUDE).join(folder);
    ensure!(folder.is_dir(), MissingInput(format!("Debian's {package}")));
    files_under(&folder, &[DEBIAN_INCLUDE.into()])
}

/// A hash that changes with the text of any `.td` file that the roots could include.
pub(crate) fn content_hash(roots: &[Root]) -> Result<u64> {
    let folders: BTreeSet<&PathBuf> = roots.iter().flat_map(|root| &root.includes).collect();
    let mut files = BTreeSet::new();
    for folder in folders.into_iter().filter(|folder| folder.is_dir()) {
        files.extend(files_under(folder, &[])?.into_iter().map(|root| root.file));
    }
    files.iter().try_fold(0, |hash, file| Ok(xxh3_64_with_seed(&std::fs::read(file)?, hash)))
}

fn tree_includes(tree: &Path) -> [PathBuf; 3] {
    ["llvm/include", "llvm/lib/Target", "clang/include"].map(|folder| tree.join(folder))
}

fn files_under(folder: &Path, includes: &[PathBuf]) -> Result<Vec<Root>> {
    let mut roots = Vec::new();
    let mut walk = ignore::WalkBuilder::new(folder);
    for entry in walk.standard_filters(false).sort_by_file_path(Path::cmp).build() {
        let file = entry?.into_path();
        if file.extension().is_some_and(|extension| extension == "td") {
            roots.push(Root::new(file, includes));
        }
    }
    Ok(roots)
}
