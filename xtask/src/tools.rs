//! Finding and running programs: tdgrok, cargo, and LLVM's tools.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};

use crate::folders;
use crate::suite::MissingInput;

/// The binary that `TDGROK_BIN` names, or else a fresh release build.
pub(crate) fn tdgrok() -> Result<Command> {
    static BINARY: OnceLock<PathBuf> = OnceLock::new();
    if let Some(binary) = env::var_os("TDGROK_BIN") {
        return Ok(Command::new(std::path::absolute(binary)?));
    }
    if let Some(binary) = BINARY.get() {
        return Ok(Command::new(binary));
    }
    let binary = build_tdgrok(&mut cargo(folders::workspace()))?;
    Ok(Command::new(BINARY.get_or_init(|| binary)))
}

/// This is the cargo on the `PATH`, since only rustup's wrapper keeps a dependency's own
/// `rust-toolchain.toml` from choosing another compiler.
pub(crate) fn cargo(folder: &Path) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(folder);
    cargo
}

/// Has `cargo` make a release build, and gives the binary's path.
pub(crate) fn build_tdgrok(cargo: &mut Command) -> Result<PathBuf> {
    cargo.args(["build", "--release", "--bin", "tdgrok"]);
    let messages =
        text(cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit()))?;
    let mut messages = messages.lines().rev().flat_map(serde_json::from_str::<serde_json::Value>);
    let binary = messages.find_map(|message| message["executable"].as_str().map(PathBuf::from));
    binary.context("cargo built no binary")
}

/// A program on the `PATH`. If it is not there, the part that needs it is reported as not run.
pub(crate) fn program(name: &str) -> Result<Command> {
    let folders = env::var_os("PATH").unwrap_or_default();
    match env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file()) {
        Some(path) => Ok(Command::new(path)),
        None => bail!(MissingInput(format!("{name} on the PATH"))),
    }
}

/// One release of one of LLVM's tools, such as `llvm-tblgen-19`.
pub(crate) fn llvm(tool: &str, version: u32) -> Result<Command> {
    program(&format!("llvm-{tool}-{version}"))
}

/// Runs a command that must succeed.
pub(crate) fn output(command: &mut Command) -> Result<Output> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed ({}):\n{errors:.4000}", output.status);
    Ok(output)
}

/// Runs a command that may fail. The input goes through a file, so that no pipe can fill up.
pub(crate) fn run_with_input(command: &mut Command, input: &str) -> Result<Output> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(input.as_bytes())?;
    command.stdin(file.reopen()?).output().with_context(|| format!("cannot run {command:?}"))
}

/// The standard output of a command that must succeed.
pub(crate) fn text(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&output(command)?.stdout).into_owned())
}
