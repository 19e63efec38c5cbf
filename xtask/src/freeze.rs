//! `cargo xtask freeze-format`: keeps the demo's snapshot as the fixture of the current format.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::data::Input;
use crate::tools;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Replace the fixture, which is right only while its format is unreleased
    #[arg(long)]
    replace: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let formats = tools::workspace().join("tests/formats");
    fs::create_dir_all(&formats)?;
    let data = tempfile::tempdir_in(&formats)?;
    tools::output(&mut Input::demo().command(data.path())?)?;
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
