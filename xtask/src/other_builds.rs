//! Building other copies of the project's sources, such as a release's or a package's.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use crate::{folders, json, tools};

/// The packages that other programs can depend on.
pub(crate) const LIBRARIES: [&str; 5] =
    ["tdgrok-tablegen", "tdgrok-isa", "tdgrok-store", "tdgrok-indexer", "tdgrok-server"];

/// The libraries that the last release did not have, so that nothing can be compared with it.
const NEW_LIBRARIES: [&str; 1] = ["tdgrok-lsp"];

/// Every package that the binary is built from, but for its own.
pub(crate) fn all_libraries() -> impl Iterator<Item = &'static str> {
    LIBRARIES.into_iter().chain(NEW_LIBRARIES)
}

/// A folder of this name in the workspace's `target`.
pub(crate) fn output_folder(name: &str) -> Result<PathBuf> {
    Ok(workspace_folder("target_directory")?.join(name))
}

/// Cargo for the sources in `folder`. It reuses the dependencies that the workspace has compiled,
/// but puts what it makes in `output`, so that the workspace's own binaries stay as they are.
pub(crate) fn cargo(folder: &Path, output: &Path) -> Result<Command> {
    let mut cargo = tools::cargo(folder);
    cargo.env("CARGO_BUILD_BUILD_DIR", workspace_folder("build_directory")?);
    cargo.env("CARGO_TARGET_DIR", output);
    Ok(cargo)
}

/// Cargo's arguments for one setting of a profile, applied to the project's own packages alone.
pub(crate) fn own_packages_with(profile: &str, setting: &str) -> Vec<String> {
    let packages = all_libraries().chain(["tdgrok"]);
    packages.map(|name| format!("--config=profile.{profile}.package.{name}.{setting}")).collect()
}

/// Cargo's arguments for a release build that optimizes only the dependencies. Those are compiled
/// already, so it takes a fraction of the time.
pub(crate) fn own_packages_unoptimized() -> Vec<String> {
    own_packages_with("release", "opt-level=0")
}

fn workspace_folder(key: &str) -> Result<PathBuf> {
    let mut cargo = tools::cargo(folders::workspace());
    let metadata = tools::text(cargo.args(["metadata", "--no-deps", "--format-version=1"]))?;
    Ok(json::text(&serde_json::from_str::<Value>(&metadata)?[key]).into())
}
