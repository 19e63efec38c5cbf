//! The `git` program: the oracle of a history, and the maker of repositories to index.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::{folders, tools};

/// A new repository in a temporary folder.
pub(crate) struct Repository(TempDir);

/// It heeds no configuration of the user's, which could choose another way to pair lines.
pub(crate) fn command(folder: &Path) -> Result<Command> {
    let mut git = tools::program("git")?;
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1").arg("-C").arg(folder);
    git.args(["-c", "user.name=xtask", "-c", "user.email=", "-c", "core.quotePath=false"]);
    Ok(git)
}

pub(crate) fn text(folder: &Path, arguments: &[&str]) -> Result<String> {
    tools::text(command(folder)?.args(arguments))
}

/// CIRCT's repository, which may be bare, and the headers of an MLIR that its recent commits evaluate with.
pub(crate) fn circt() -> Result<[PathBuf; 2]> {
    Ok([folders::checkout("circt.git")?, folders::checkout("mlir-22")?])
}

/// The files of a revision that fit a pattern.
pub(crate) fn unpacked(repository: &Path, revision: &str, pattern: &str) -> Result<TempDir> {
    let (folder, archive) = (tempfile::tempdir()?, tempfile::NamedTempFile::new()?);
    tools::output(
        command(repository)?.args(["archive", "-o"]).arg(archive.path()).args([revision, pattern]),
    )?;
    tools::output(tools::program("tar")?.current_dir(&folder).arg("-xf").arg(archive.path()))?;
    Ok(folder)
}

impl Repository {
    pub(crate) fn empty() -> Result<Repository> {
        let repository = Repository(tempfile::tempdir()?);
        text(repository.path(), &["init", "--quiet"])?;
        Ok(repository)
    }

    /// Its first commit has these folders of a tree.
    pub(crate) fn of(tree: &Path, folders: &[&str]) -> Result<Repository> {
        let repository = Repository::empty()?;
        let mut copy = tools::program("cp")?;
        tools::output(
            copy.current_dir(tree).args(["-R", "--parents"]).args(folders).arg(repository.path()),
        )?;
        repository.commit("The first commit")?;
        Ok(repository)
    }

    /// LLVM 19's RISCV, with what it includes.
    pub(crate) fn of_riscv() -> Result<Repository> {
        let parts = [
            "cmake",
            "llvm/include/llvm/CodeGen",
            "llvm/include/llvm/IR",
            "llvm/include/llvm/Support",
            "llvm/include/llvm/TableGen",
            "llvm/include/llvm/Target",
            "llvm/lib/Target/RISCV",
        ];
        Repository::of(&folders::llvm_tree(19)?, &parts)
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    /// Replaces the first `from` in a file, and gives the hash of the commit.
    pub(crate) fn commit_edit(&self, path: &str, from: &str, to: &str) -> Result<String> {
        let text = fs::read_to_string(self.path().join(path))?;
        ensure!(text.contains(from), "{path} has no `{from}`");
        fs::write(self.path().join(path), text.replacen(from, to, 1))?;
        self.commit(&format!("Edit {path}"))
    }

    pub(crate) fn commit(&self, message: &str) -> Result<String> {
        text(self.path(), &["add", "--all"])?;
        text(self.path(), &["commit", "--quiet", "--allow-empty", "--message", message])?;
        Ok(text(self.path(), &["rev-parse", "HEAD"])?.trim().to_owned())
    }
}
