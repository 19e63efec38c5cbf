//! Both ways to install give one binary that works far from the checkout.
//!
//! Each compiles this project's crates again. The other crates are reused from `target`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::serving::Serving;
use crate::tools;

const LIBRARIES: [&str; 5] = ["indexer", "isa", "server", "store", "tablegen"];
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// It installs the last commit, not the files as they are.
pub(super) fn from_git() -> Result<()> {
    let (tree, folder) = (tools::tree(19)?, tempfile::tempdir()?);
    let url = format!("file://{}", tools::workspace().display());
    let binary = install(folder.path(), &["--git", &url, "tdgrok"])?;
    try_out(&binary, &tree, folder.path())
}

pub(super) fn from_crates() -> Result<()> {
    let (tree, folder) = (tools::tree(19)?, tempfile::tempdir()?);
    let crates = folder.path().join("crates");
    let mut package = cargo(tools::workspace());
    package.args(["package", "--workspace", "--exclude", "xtask", "--no-verify", "--allow-dirty"]);
    tools::output(package.arg("--target-dir").arg(&crates))?;
    let libraries = LIBRARIES.map(|name| format!("tdgrok-{name}"));
    for name in libraries.iter().map(String::as_str).chain(["tdgrok"]) {
        let archive = format!("package/{name}-{VERSION}.crate");
        tools::output(tools::program("tar")?.current_dir(&crates).args(["-xzf", &archive]))?;
    }

    // The libraries stand in for the copies that a registry would have. Reading the metadata puts
    // them in the lock file, and leaves the other versions as they are.
    let patches = libraries.map(|name| format!("{name}.path = \"{name}-{VERSION}\"\n"));
    fs::create_dir(crates.join(".cargo"))?;
    fs::write(
        crates.join(".cargo/config.toml"),
        format!("[patch.crates-io]\n{}", patches.concat()),
    )?;
    let top = crates.join(format!("tdgrok-{VERSION}"));
    tools::output(cargo(&top).args(["metadata", "--format-version", "1"]))?;
    let binary = install(folder.path(), &["--path", &top.to_string_lossy()])?;
    fs::remove_dir_all(&crates)?;
    try_out(&binary, &tree, folder.path())
}

fn cargo(folder: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder);
    cargo
}

fn install(folder: &Path, source: &[&str]) -> Result<PathBuf> {
    let mut install = cargo(folder);
    install.args(["install", "--locked"]).args(source).arg("--root").arg(folder);
    tools::output(install.arg("--target-dir").arg(tools::workspace().join("target")))?;
    let installed = fs::read_dir(folder.join("bin"))?.count();
    ensure!(installed == 1, "{installed} binaries were installed");
    Ok(folder.join("bin/tdgrok"))
}

/// Uses the demo, the migrations, the templates and the assets, which must all be inside it.
fn try_out(binary: &Path, tree: &Path, folder: &Path) -> Result<()> {
    let tdgrok = || {
        let mut command = Command::new(binary);
        command.current_dir(folder).env("TDGROK_DATA", "data");
        command
    };
    let expect = |server: &Serving, url: &str, text: &str| {
        ensure!(server.get(url)?.contains(text), "{url} lacks `{text}`");
        println!("{url} has `{text}`");
        Ok(())
    };
    let demo = Serving::launch(tdgrok().args(["serve", "--quiet", "--listen", "127.0.0.1:0"]))?;
    expect(&demo, "/record/demo/VADD_h", "record of Wren")?;
    expect(&demo, "/assets/site.css", ".masthead")?;
    drop(demo);

    tools::output(tdgrok().arg("index").arg(tree).args(["--name", "llvm"]))?;
    let llvm = Serving::launch(tdgrok().args(["serve", "--quiet", "--listen", "127.0.0.1:0"]))?;
    expect(&llvm, "/xref/llvm/llvm/lib/Target/AMDGPU/AMDGPU.td", "FeatureGFX11")?;
    expect(&llvm, "/record/llvm/V_ADD_F32_e32_gfx11", "VOP2Instructions.td")?;
    expect(
        &llvm,
        "/api/v1/projects/llvm/encode?target=AMDGPU&cpu=gfx900&text=s_endpgm",
        "00 00 81 bf",
    )
}
