//! The demo's source tree, which is part of the binary.

mod commit;

use std::fs;
use std::path::Path;

use anyhow::Context;
use include_dir::{Dir, include_dir};
use tdgrok_indexer::IndexOptions;
use tdgrok_store::{Catalog, Silent};
use tempfile::TempDir;

static TREE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/demo");

/// The demo's made-up past, newest first: a message, a file, and a text in it after and before.
const EDITS: [(&str, &str, &str, &str); 3] = [
    (
        "Give multiplication a cycle less on wren3",
        "WrenSchedule.td",
        "Latency = 3; }\n  def : InstRW",
        "Latency = 4; }\n  def : InstRW",
    ),
    ("Say what LogWidth is", "WrenInstrFormats.td", "The base-2 logarithm of", "It tells"),
    (
        "Move loads and stores to format 2",
        "WrenInstrFormats.td",
        "let Inst{3-1} = 2;",
        "let Inst{3-1} = 6;",
    ),
];
/// The first commit is of 1 January 2026, and each other a day after the last.
const FIRST_TIME: i64 = 1_767_225_600;
const DAY: i64 = 86_400;

/// The demo, indexed into a temporary folder so that it never joins the user's projects.
pub(crate) struct Demo {
    folder: TempDir,
}

impl Demo {
    pub(crate) fn index() -> anyhow::Result<Demo> {
        let folder = TempDir::with_prefix("tdgrok-demo-")
            .context("cannot make a temporary folder for the demo")?;
        let tree = folder.path().join("demo");
        fs::create_dir(&tree)
            .and_then(|()| TREE.extract(&tree))
            .with_context(|| format!("cannot unpack the demo into {}", tree.display()))?;
        write_history(&tree).context("cannot give the demo its history")?;
        let (demo, mut options) = (Demo { folder }, IndexOptions::new(tree));
        options.history = Some("HEAD".to_owned());
        tdgrok_indexer::index(&demo.catalog(), &options, &Silent)?;
        Ok(demo)
    }

    /// Its one project is `demo`, for as long as `self` lives.
    pub(crate) fn catalog(&self) -> Catalog {
        Catalog::new(self.folder.path().join("data"))
    }
}

/// Undoes the edits, and then commits them one at a time.
fn write_history(tree: &Path) -> anyhow::Result<()> {
    let replace = |file: &str, from: &str, to: &str| {
        let text = fs::read_to_string(tree.join(file))?;
        anyhow::ensure!(text.matches(from).count() == 1, "{file} must have `{from}` once");
        Ok(fs::write(tree.join(file), text.replace(from, to))?)
    };
    EDITS.iter().try_for_each(|&(_, file, after, before)| replace(file, after, before))?;
    let mut head = commit::commit(tree, &[], ("The demo", FIRST_TIME), "Describe Wren")?;
    for (&(message, file, after, before), days) in EDITS.iter().rev().zip(1..) {
        replace(file, before, after)?;
        head = commit::commit(tree, &[head], ("The demo", FIRST_TIME + days * DAY), message)?;
    }
    Ok(())
}
