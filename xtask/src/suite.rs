//! Running some of a list of named parts, and saying which ran.

use anyhow::{Result, bail, ensure};

use crate::tools::Missing;

/// A name, and the work. An error that is a [`Missing`] means that it did not run.
pub(crate) type Part = (&'static str, fn() -> Result<()>);

#[derive(clap::Args)]
pub(crate) struct Selection {
    /// The parts to run, or the starts of their names [default: all]
    parts: Vec<String>,
    /// Fail if a part cannot run for lack of a tool or a tree
    #[arg(long)]
    require: bool,
    /// Print the parts' names
    #[arg(long)]
    list: bool,
}

pub(crate) fn run(all: &[Part], selection: &Selection) -> Result<()> {
    let names = || all.iter().map(|part| part.0).collect::<Vec<&str>>().join(" ");
    if selection.list {
        println!("{}", names());
        return Ok(());
    }
    let selects = |start: &String, part: &Part| part.0.starts_with(start.as_str());
    if let Some(unknown) =
        selection.parts.iter().find(|it| !all.iter().any(|part| selects(it, part)))
    {
        bail!("there is no part `{unknown}`; there are: {}", names());
    }
    let (mut passed, mut failed, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    for part @ (name, work) in all {
        if !selection.parts.is_empty() && !selection.parts.iter().any(|start| selects(start, part))
        {
            continue;
        }
        println!("\n## {name}\n");
        match work() {
            Ok(()) => passed.push(*name),
            Err(error) if error.is::<Missing>() && !selection.require => {
                println!("NOT RUN: {error:#}");
                skipped.push(*name);
            }
            Err(error) => {
                println!("FAILED: {error:#}");
                failed.push(*name);
            }
        }
    }
    println!("\npassed: {}", passed.join(" "));
    if !skipped.is_empty() {
        println!("not run: {}", skipped.join(" "));
    }
    println!("{} passed, {} failed, {} not run", passed.len(), failed.len(), skipped.len());
    ensure!(failed.is_empty(), "failed: {}", failed.join(" "));
    Ok(())
}
