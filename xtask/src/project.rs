//! Indexing a tree into a data folder, and asking the command line about it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use crate::server::Server;
use crate::{folders, generated_files, tools};

/// What `tdgrok index` is given.
pub(crate) struct IndexInput {
    tree: PathBuf,
    build: Option<PathBuf>,
    flags: Vec<OsString>,
    /// No part edits the trees of LLVM, so each index of one is made only once in a run.
    is_constant: bool,
}

/// The indexes of constant trees, by their commands.
static INDEXED: Mutex<BTreeMap<String, DataFolder>> = Mutex::new(BTreeMap::new());

/// A temporary data folder, which is deleted when this is dropped.
pub(crate) struct DataFolder(TempDir);

impl IndexInput {
    pub(crate) fn tree(tree: PathBuf) -> Self {
        Self { tree, build: None, flags: Vec::new(), is_constant: false }
    }

    pub(crate) fn demo() -> Self {
        Self::tree(folders::workspace().join("demo"))
    }

    /// The project takes the name of the tree's folder, such as `llvm-19`.
    pub(crate) fn llvm(version: u32) -> Result<Self> {
        Ok(Self { is_constant: true, ..Self::tree(folders::llvm_tree(version)?) })
    }

    pub(crate) fn llvm_with_build(version: u32) -> Result<Self> {
        Ok(Self::llvm(version)?.with_build(generated_files::build_folder(version)?))
    }

    pub(crate) fn with_build(self, build: PathBuf) -> Self {
        Self { build: Some(build), ..self }
    }

    pub(crate) fn only(mut self, targets: &str) -> Self {
        self.flags.extend(["--only".into(), targets.into()]);
        self
    }

    /// For a backend that is kept outside its LLVM tree.
    pub(crate) fn including(mut self, folder: PathBuf) -> Self {
        self.flags.extend(["-I".into(), folder.into()]);
        self
    }

    /// Has tdgrok make the generated files with this program and its siblings.
    pub(crate) fn generating(mut self, tblgen: &Command) -> Self {
        self.flags.extend(["--tblgen".into(), tblgen.get_program().into()]);
        self
    }

    pub(crate) fn history(mut self, range: &str) -> Self {
        self.flags.extend(["--history".into(), range.into()]);
        self
    }

    pub(crate) fn named(mut self, project: &str) -> Self {
        self.flags.extend(["--name".into(), project.into()]);
        self
    }

    /// Indexes it into a new data folder.
    pub(crate) fn index(&self) -> Result<DataFolder> {
        let data = DataFolder::empty()?;
        let key = format!("{:?}", (&self.tree, &self.build, &self.flags));
        let mut indexed = INDEXED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = indexed.get(&key) {
            return known.copy();
        }
        tools::output(&mut self.command(data.path())?)?;
        if self.is_constant {
            indexed.insert(key, data.copy()?);
        }
        Ok(data)
    }

    pub(crate) fn command(&self, data: &Path) -> Result<Command> {
        Ok(self.command_of(tools::tdgrok()?, data))
    }

    /// The command that indexes it with any tdgrok binary.
    pub(crate) fn command_of(&self, mut command: Command, data: &Path) -> Command {
        command.arg("index").arg(&self.tree).arg("--data").arg(data).args(&self.flags);
        if let Some(build) = &self.build {
            command.arg("--build").arg(build);
        }
        command
    }

    /// Where the file with this path in the project is.
    pub(crate) fn on_disk(&self, path: &str) -> PathBuf {
        match self.build.as_ref().zip(path.strip_prefix("gen/")) {
            Some((build, rest)) => build.join(rest),
            None => self.tree.join(path),
        }
    }
}

impl DataFolder {
    pub(crate) fn empty() -> Result<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    /// A snapshot's files never change, so the copy shares them.
    fn copy(&self) -> Result<Self> {
        let (copy, mut link) = (Self::empty()?, tools::program("cp")?);
        tools::output(link.arg("-al").arg(self.path().join("projects")).arg(copy.path()))?;
        Ok(copy)
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn command(&self, name: &str) -> Result<Command> {
        let mut command = tools::tdgrok()?;
        command.arg(name).arg("--data").arg(self.path());
        Ok(command)
    }

    /// What a command prints with `--json`, even if it finds nothing.
    pub(crate) fn json(&self, name: &str, arguments: &[&str]) -> Result<Value> {
        let output = self.command(name)?.arg("--json").args(arguments).output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        serde_json::from_slice(&output.stdout)
            .with_context(|| format!("{name} {arguments:?}: {errors}"))
    }

    pub(crate) fn serve(&self) -> Result<Server> {
        Server::launch(&mut self.serve_command()?)
    }

    pub(crate) fn serve_command(&self) -> Result<Command> {
        let mut serve = self.command("serve")?;
        serve.args(["--quiet", "--listen", "127.0.0.1:0"]);
        Ok(serve)
    }
}

/// Deletes the indexes that were kept for later parts.
pub(crate) fn forget_indexes() {
    INDEXED.lock().unwrap_or_else(PoisonError::into_inner).clear();
}

/// What sqlite3 answers about the snapshot in this folder.
pub(crate) fn rows(snapshot: &Path, query: &str) -> Result<Vec<String>> {
    let mut sqlite = tools::program("sqlite3")?;
    sqlite.args(["-readonly", "-list", "-noheader"]).arg(snapshot.join("graph.sqlite"));
    Ok(tools::text(sqlite.arg(query))?.lines().map(str::to_owned).collect())
}
