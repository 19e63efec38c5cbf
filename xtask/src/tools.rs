//! Finding the binary, LLVM's tools and the real trees, and running programs.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};

/// A check or benchmark that cannot run here. It is reported as not run, never as passed.
#[derive(Debug)]
pub(crate) struct Missing(pub(crate) String);

impl std::fmt::Display for Missing {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "needs {}", self.0)
    }
}

impl std::error::Error for Missing {}

pub(crate) fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

/// The binary that `TDGROK_BIN` names, or else a fresh release build.
pub(crate) fn tdgrok() -> Result<Command> {
    static BINARY: OnceLock<PathBuf> = OnceLock::new();
    if let Some(binary) = env::var_os("TDGROK_BIN") {
        return Ok(Command::new(std::path::absolute(binary)?));
    }
    if let Some(binary) = BINARY.get() {
        return Ok(Command::new(binary));
    }
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--release", "--bin", "tdgrok"]).current_dir(workspace());
    build.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let messages = text(&mut build)?;
    let mut messages = messages.lines().rev().flat_map(serde_json::from_str::<serde_json::Value>);
    let binary = messages.find_map(|message| message["executable"].as_str().map(PathBuf::from));
    let binary = binary.context("cargo built no binary")?;
    Ok(Command::new(BINARY.get_or_init(|| binary)))
}

/// A program on the `PATH`.
pub(crate) fn program(name: &str) -> Result<Command> {
    let folders = env::var_os("PATH").unwrap_or_default();
    match env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file()) {
        Some(path) => Ok(Command::new(path)),
        None => bail!(Missing(format!("{name} on the PATH"))),
    }
}

/// `llvm-tblgen-19`, `llvm-mc-22` and the like.
pub(crate) fn llvm(tool: &str, version: u32) -> Result<Command> {
    program(&format!("llvm-{tool}-{version}"))
}

/// Where answers of LLVM's tools, and other slow results, are kept between runs.
pub(crate) fn cache() -> Result<PathBuf> {
    let folder = dirs::cache_dir().context("there is no cache directory")?.join("tdgrok");
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Writes a file of the cache whole or not at all, since a later run trusts whatever is there.
pub(crate) fn keep(file: &Path, bytes: &[u8]) -> Result<()> {
    let folder = file.parent().context("the file has no folder")?;
    std::fs::create_dir_all(folder)?;
    let mut part = tempfile::NamedTempFile::new_in(folder)?;
    part.write_all(bytes)?;
    part.persist(file)?;
    Ok(())
}

/// `TDGROK_SEED` gives fresh programs, patterns and vectors.
pub(crate) fn seed() -> Result<u64> {
    env::var("TDGROK_SEED").map_or(Ok(1), |seed| seed.parse()).context("TDGROK_SEED is no number")
}

/// An llvm-project checkout of this major version, in `$TDGROK_CORPUS/llvm-N`.
pub(crate) fn tree(version: u32) -> Result<PathBuf> {
    let corpus = match env::var_os("TDGROK_CORPUS") {
        Some(folder) => std::path::absolute(folder)?,
        None => cache()?.join("corpus"),
    };
    let tree = corpus.join(format!("llvm-{version}"));
    ensure!(
        tree.join("llvm/lib/Target").is_dir(),
        Missing(format!("an LLVM tree in {}", tree.display()))
    );
    Ok(tree)
}

/// Runs a command that must succeed.
pub(crate) fn output(command: &mut Command) -> Result<Output> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed ({}):\n{errors:.4000}", output.status);
    Ok(output)
}

/// Runs a command that may fail.
pub(crate) fn run_with_input(command: &mut Command, input: &str) -> Result<Output> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(input.as_bytes())?;
    command.stdin(file.reopen()?).output().with_context(|| format!("cannot run {command:?}"))
}

/// The standard output of a command that must succeed.
pub(crate) fn text(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&output(command)?.stdout).into_owned())
}
