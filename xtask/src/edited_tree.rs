//! A copy of LLVM 19 that a check may edit, with a project that follows it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use crate::project::{DataFolder, IndexInput};
use crate::{folders, tools};

pub(crate) struct EditedTree {
    pub(crate) input: IndexInput,
    pub(crate) data: DataFolder,
    pub(crate) tree: PathBuf,
    _copy: TempDir,
}

impl EditedTree {
    /// `choose` may add options.
    pub(crate) fn indexed(choose: impl FnOnce(IndexInput) -> IndexInput) -> Result<Self> {
        let copy = tempfile::tempdir()?;
        let tree = copy.path().join("llvm");
        tools::output(
            tools::program("cp")?.args(["-R", "-H"]).arg(folders::llvm_tree(19)?).arg(&tree),
        )?;
        let input = choose(IndexInput::tree(tree.clone()));
        Ok(Self { data: input.index()?, input, tree, _copy: copy })
    }

    /// `file` is below the folder of the targets.
    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.tree.join("llvm/lib/Target").join(file)
    }

    /// Puts a line before the first that starts with `before`.
    pub(crate) fn insert(&self, file: &str, before: &str, line: &str) -> Result<()> {
        let mut text = fs::read_to_string(self.path(file))?;
        let start =
            text.find(&format!("\n{before}")).with_context(|| format!("{file} lacks {before}"))?;
        text.insert_str(start, &format!("\n{line}"));
        Ok(fs::write(self.path(file), text)?)
    }

    pub(crate) fn index_command(&self) -> Result<Command> {
        self.input.command(self.data.path())
    }
}

/// What `list --json` says of a data folder's one project.
pub(crate) fn listing(data: &DataFolder) -> Result<Value> {
    Ok(data.json("list", &[])?["projects"][0].take())
}
