//! Both ways to install give one binary that works far from the checkout.
//!
//! Each compiles this project's crates again, and reuses the compiled dependencies. For a sample it
//! does not optimize them, and so indexes only one target.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::sampling::Sampling;
use crate::folders;
use crate::other_builds::{self, all_libraries};
use crate::server::Server;
use crate::tools::{self, cargo};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// This installs the last commit, not the files as they are.
pub(super) fn from_git(sampling: Sampling) -> Result<()> {
    let (tree, folder) = (folders::llvm_tree(19)?, tempfile::tempdir()?);
    let url = format!("file://{}", folders::workspace().display());
    let binary = install(folder.path(), &["--git", &url, "tdgrok"], sampling)?;
    try_out(&binary, &tree, folder.path(), sampling)
}

pub(super) fn from_crates(sampling: Sampling) -> Result<()> {
    let (tree, folder) = (folders::llvm_tree(19)?, tempfile::tempdir()?);
    let crates = folder.path().join("crates");
    let mut package = cargo(folders::workspace());
    package.args(["package", "--workspace", "--exclude", "xtask", "--no-verify", "--allow-dirty"]);
    tools::output(package.arg("--target-dir").arg(&crates))?;
    for name in all_libraries().chain(["tdgrok"]) {
        let archive = format!("package/{name}-{VERSION}.crate");
        tools::output(tools::program("tar")?.current_dir(&crates).args(["-xzf", &archive]))?;
    }

    // The libraries stand in for the copies that a registry would have. Reading the metadata puts
    // them in the lock file, and leaves the other versions as they are.
    let patches = all_libraries().map(|name| format!("{name}.path = \"{name}-{VERSION}\"\n"));
    fs::create_dir(crates.join(".cargo"))?;
    fs::write(
        crates.join(".cargo/config.toml"),
        format!("[patch.crates-io]\n{}", String::from_iter(patches)),
    )?;
    let top = crates.join(format!("tdgrok-{VERSION}"));
    tools::output(cargo(&top).args(["metadata", "--format-version", "1"]))?;
    let binary = install(folder.path(), &["--path", &top.to_string_lossy()], sampling)?;
    fs::remove_dir_all(&crates)?;
    try_out(&binary, &tree, folder.path(), sampling)
}

fn install(folder: &Path, source: &[&str], sampling: Sampling) -> Result<PathBuf> {
    let mut install = other_builds::cargo(folder, &other_builds::output_folder("install")?)?;
    install.args(["install", "--locked"]).args(source).arg("--root").arg(folder);
    tools::output(
        install.args(sampling.size(Vec::new(), other_builds::own_packages_unoptimized())),
    )?;
    let installed = fs::read_dir(folder.join("bin"))?.count();
    ensure!(installed == 1, "{installed} binaries were installed");
    Ok(folder.join("bin/tdgrok"))
}

/// Uses the demo, the migrations, the templates and the assets, which must all be inside it.
fn try_out(binary: &Path, tree: &Path, folder: &Path, sampling: Sampling) -> Result<()> {
    let tdgrok = || {
        let mut command = Command::new(binary);
        command.current_dir(folder).env("TDGROK_DATA", "data");
        command
    };
    let expect = |server: &Server, url: &str, text: &str| {
        ensure!(server.get(url)?.contains(text), "{url} lacks `{text}`");
        println!("{url} has `{text}`");
        Ok(())
    };
    let demo = Server::launch(tdgrok().args(["serve", "--quiet", "--listen", "127.0.0.1:0"]))?;
    expect(&demo, "/record/demo/VADD_h", "record of Wren")?;
    expect(&demo, "/assets/site.css", ".masthead")?;
    drop(demo);

    let only = sampling.size(None, Some("--only=RISCV"));
    tools::output(tdgrok().arg("index").arg(tree).args(["--name", "llvm"]).args(only))?;
    let llvm = Server::launch(tdgrok().args(["serve", "--quiet", "--listen", "127.0.0.1:0"]))?;
    expect(&llvm, "/xref/llvm/llvm/lib/Target/RISCV/RISCVFeatures.td", "FeatureStdExtZba")?;
    expect(&llvm, "/record/llvm/SH1ADD?target=RISCV", "RISCVInstrInfoZb.td")?;
    expect(&llvm, "/api/v1/projects/llvm/encode?target=RISCV&text=add+a0,a1,a2", "33 85 c5 00")
}
