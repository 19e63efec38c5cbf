//! The indexer on trees far larger than the usual one, beside the tree that they are made from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::index::MOST_MEBIBYTES;
use super::measure::{self, Cost};
use crate::project::{DataFolder, IndexInput};
use crate::table::{Table, rounded};
use crate::{folders, tools};

/// With this many copies of the MLIR projects, the tree has as many files as llvm-project.
const COPIES_FOR_MONOREPO: usize = 19;
const MLIR_PROJECTS: [&str; 3] = ["circt", "stablehlo", "torch-mlir"];
/// The most that the CPU time for a byte of input may grow with the tree.
const MOST_GROWTH: f64 = 1.5;

struct Run {
    cost: Cost,
    files: u64,
    mebibytes: f64,
}

/// Ten times the TableGen and the C++ of LLVM 19, which no real tree has.
pub(super) fn ten_times() -> Result<()> {
    compare(&[], &[folders::llvm_tree(19)?], 10)
}

/// One LLVM among 150,000 files, most of which are tests and C++, as in llvm-project.
pub(super) fn monorepo() -> Result<()> {
    let projects: Result<Vec<_>> = MLIR_PROJECTS.into_iter().map(folders::checkout).collect();
    compare(&[folders::llvm_tree(19)?], &projects?, COPIES_FOR_MONOREPO)
}

/// Indexes a tree that has `repeated` once, and then one that has it `copies` times.
fn compare(single: &[PathBuf], repeated: &[PathBuf], copies: usize) -> Result<()> {
    let tree = tempfile::tempdir_in(folders::cache()?)?;
    copy(single, &tree.path().join("llvm"))?;
    copy(repeated, &tree.path().join("0"))?;
    let small = Run::of(tree.path())?;
    (1..copies).try_for_each(|number| copy(repeated, &tree.path().join(number.to_string())))?;
    let large = Run::of(tree.path())?;

    let titles =
        ["Copies", "Files", "Input, MiB", "Time", "CPU time", "For a byte", "Peak memory, MiB"];
    let table = Table::new(&titles);
    let for_a_byte = |run: &Run| run.cost.cpu_seconds / run.mebibytes;
    for (copies, run) in [(1, &small), (copies, &large)] {
        table.row(&[
            &copies,
            &run.files,
            &rounded(run.mebibytes),
            &format!("{:.1} s", run.cost.seconds),
            &format!("{:.1} s", run.cost.cpu_seconds),
            &table.at_most(for_a_byte(run) / for_a_byte(&small), MOST_GROWTH),
            &table.at_most(run.cost.mebibytes, MOST_MEBIBYTES),
        ]);
    }
    table.finish()
}

fn copy(trees: &[PathBuf], into: &Path) -> Result<()> {
    std::fs::create_dir(into)?;
    trees.iter().try_for_each(|tree| {
        tools::output(tools::program("cp")?.args(["-R", "-H"]).arg(tree).arg(into)).map(drop)
    })
}

impl Run {
    fn of(tree: &Path) -> Result<Self> {
        let (input, data) = (IndexInput::tree(tree.to_owned()).named("p"), DataFolder::empty()?);
        let cost = measure::once(&input.command(data.path())?)?;
        let summary = data.json("list", &[])?["projects"][0]["summary"].take();
        let (files, bytes) = (summary["files"].as_u64().zip(summary["bytes"].as_f64()))
            .context("`list --json` gave no sizes")?;
        Ok(Self { cost, files, mebibytes: bytes / f64::from(1 << 20) })
    }
}
