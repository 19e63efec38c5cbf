//! `cargo xtask freeze-format`: keeps small snapshots as the fixture of the current format.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::git::Repository;
use crate::project::IndexInput;
use crate::{folders, tools};

/// Targets with a syntax of their own store more than the demo does.
const MINIATURES: [&str; 2] = ["isa/src/tests/amdgpu.td", "isa/src/tests/riscv.td"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Replace the fixture, which is right only while its format is unreleased
    #[arg(long)]
    replace: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let formats = folders::workspace().join("tests/formats");
    fs::create_dir_all(&formats)?;
    let data = tempfile::tempdir_in(&formats)?;
    tools::output(&mut IndexInput::demo().command(data.path())?)?;
    let tree = tempfile::tempdir()?;
    let mut copy = tools::program("cp")?;
    copy.current_dir(folders::workspace()).args(["-R", "demo/base"]).args(MINIATURES);
    tools::output(copy.arg(tree.path()))?;
    tools::output(
        &mut IndexInput::tree(tree.path().to_owned()).named("exact").command(data.path())?,
    )?;
    let past = Repository::of(&folders::workspace().join("demo"), &["."])?;
    for (from, to) in [("{3-1} = 2;", "{3-1} = 2"), ("{3-1} = 2", "{3-1} = 6;")] {
        past.commit_edit("WrenInstrFormats.td", from, to)?;
    }
    let input = IndexInput::tree(past.path().to_owned()).named("past").history("2");
    tools::output(&mut input.command(data.path())?)?;
    fs::remove_dir_all(data.path().join("locks"))?;

    let fixture = formats.join(format_of(&data.path().join("projects/demo"))?.to_string());
    if fixture.exists() {
        ensure!(
            args.replace,
            "{} is frozen; a changed format needs a new number",
            fixture.display()
        );
        fs::remove_dir_all(&fixture)?;
    }
    fs::rename(data.keep(), &fixture)?;
    println!("wrote {}", fixture.display());
    Ok(())
}

fn format_of(project: &Path) -> Result<u64> {
    let snapshot = fs::read_to_string(project.join("current"))?;
    let manifest = fs::read(project.join("snapshots").join(snapshot.trim()).join("manifest.json"))?;
    serde_json::from_slice::<Value>(&manifest)?["format"]
        .as_u64()
        .context("the manifest has no format")
}
