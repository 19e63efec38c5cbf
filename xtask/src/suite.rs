//! Running some of a list of named parts, and saying which ran.

use std::fmt;
use std::time::Instant;

use anyhow::{Result, bail, ensure};

/// A name, and the function that does the work.
pub(crate) type Part<Work = fn() -> Result<()>> = (&'static str, Work);

/// The error of a part that lacks a tool or a tree. It is reported as not run, never as passed.
#[derive(Debug)]
pub(crate) struct MissingInput(pub(crate) String);

impl fmt::Display for MissingInput {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "needs {}", self.0)
    }
}

impl std::error::Error for MissingInput {}

#[derive(clap::Args)]
pub(crate) struct Selection {
    /// The parts to run, or the starts of their names [default: all]
    parts: Vec<String>,
    /// A part to leave out, or the start of its name
    #[arg(long, value_name = "PART")]
    skip: Vec<String>,
    /// Fail if a part cannot run for lack of a tool or a tree
    #[arg(long)]
    require: bool,
    /// A part that may lack its input even with --require
    #[arg(long, value_name = "PART")]
    optional: Vec<String>,
    /// Print the parts' names
    #[arg(long)]
    list: bool,
}

/// Runs the selected parts, each by passing its work to `call`. A failure does not stop the others.
pub(crate) fn run<Work>(
    all: &[Part<Work>],
    selection: &Selection,
    call: impl Fn(&Work) -> Result<()>,
) -> Result<()> {
    let names = || all.iter().map(|part| part.0).collect::<Vec<&str>>().join(" ");
    if selection.list {
        println!("{}", names());
        return Ok(());
    }
    let selects = |start: &String, part: &Part<Work>| part.0.starts_with(start.as_str());
    let mut named = selection.parts.iter().chain(&selection.skip).chain(&selection.optional);
    if let Some(unknown) = named.find(|it| !all.iter().any(|part| selects(it, part))) {
        bail!("there is no part `{unknown}`; there are: {}", names());
    }
    let (mut passed, mut failed, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    for part @ (name, work) in all {
        let is_in = |starts: &[String]| starts.iter().any(|start| selects(start, part));
        let is_selected = selection.parts.is_empty() || is_in(&selection.parts);
        if !is_selected || is_in(&selection.skip) {
            continue;
        }
        println!("\n## {name}\n");
        let is_optional = !selection.require || is_in(&selection.optional);
        let start = Instant::now();
        match call(work) {
            Ok(()) => passed.push(*name),
            Err(error) if error.is::<MissingInput>() && is_optional => {
                println!("NOT RUN: {error:#}");
                skipped.push(*name);
            }
            Err(error) => {
                println!("FAILED: {error:#}");
                failed.push(*name);
            }
        }
        println!("\n{name} took {} s", start.elapsed().as_secs());
    }
    println!("\npassed: {}", passed.join(" "));
    if !skipped.is_empty() {
        println!("not run: {}", skipped.join(" "));
    }
    println!("{} passed, {} failed, {} not run", passed.len(), failed.len(), skipped.len());
    ensure!(failed.is_empty(), "failed: {}", failed.join(" "));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARTS: &[Part] =
        &[("fails", || bail!("wrong")), ("lacks-tree", || bail!(MissingInput("a tree".into())))];

    fn outcome(require: bool, skip: &[&str], optional: &[&str]) -> Result<(), String> {
        let [skip, optional] = [skip, optional].map(|it| it.iter().map(|&it| it.into()).collect());
        let selection = Selection { parts: Vec::new(), skip, require, optional, list: false };
        run(PARTS, &selection, |work| work()).map_err(|error| error.to_string())
    }

    #[test]
    fn a_missing_input_fails_only_a_required_part() {
        assert_eq!(outcome(false, &[], &[]), Err("failed: fails".into()));
        assert_eq!(outcome(true, &["fails"], &[]), Err("failed: lacks-tree".into()));
        assert_eq!(outcome(true, &["fails"], &["lacks"]), Ok(()));
        assert_eq!(outcome(true, &[], &["fails", "lacks"]), Err("failed: fails".into()));
    }
}
