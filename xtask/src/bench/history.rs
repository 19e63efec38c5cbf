//! What a history adds to an index, beside one run of llvm-tblgen on each root that a commit reaches.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::measure::{self, Cost};
use crate::git::{self, Repository};
use crate::project::{DataFolder, IndexInput};
use crate::table::{Table, rounded};
use crate::{folders, tools};

const LARGEST_SHARE: f64 = 1.0 / 3.0;
const RISCV: &str = "llvm/lib/Target/RISCV";
const COMMITS_OF_RISCV: usize = 40;
/// The edits go to these in a seeded order. They are early, middling and late in the root.
const FILES: [&str; 5] =
    ["InstrFormats", "InstrInfoM", "InstrInfoZb", "InstrInfoXTHead", "SchedRocket"];

pub(super) fn commits() -> Result<()> {
    let table = Table::new(&[
        "Repository",
        "Commits",
        "Roots reached",
        "Time added",
        "CPU time added",
        "Peer, for a root",
        "Share of the peer's time",
        "Peak memory, MiB",
        "KiB for a commit",
    ]);
    let (repository, mut random) = (Repository::of_riscv()?, fastrand::Rng::with_seed(1));
    for number in 0..COMMITS_OF_RISCV {
        let file = format!("{RISCV}/RISCV{}.td", FILES[random.usize(..FILES.len())]);
        repository.commit_edit(&file, "\ndef ", &format!("\ndef Added{number};\ndef "))?;
    }
    let peer = fastest(|tblgen| {
        let [include, folder] = ["llvm/include", RISCV].map(|it| repository.path().join(it));
        tblgen.arg("-I").arg(include).arg("-I").arg(&folder).arg(folder.join("RISCV.td"));
    })?;
    let input = || IndexInput::tree(repository.path().to_owned()).only("RISCV").named("p");
    row(&table, "RISCV", input, COMMITS_OF_RISCV, peer)?;

    let [circt, mlir] = git::circt()?;
    let peer = mean_root_of_circt(&mlir)?;
    for count in [250, 1000] {
        row(
            &table,
            "CIRCT",
            || IndexInput::tree(circt.clone()).including(mlir.clone()).named("p"),
            count,
            peer,
        )?;
    }
    table.finish()
}

fn row(
    table: &Table,
    title: &str,
    input: impl Fn() -> IndexInput,
    count: usize,
    peer: f64,
) -> Result<()> {
    let (plain, with_history) = (DataFolder::empty()?, DataFolder::empty()?);
    let base = measure::once(&input().command(plain.path())?)?;
    let input = input().history(&count.to_string());
    let Cost { seconds, cpu_seconds, mebibytes } =
        measure::once(&input.command(with_history.path())?)?;
    let report = tools::output(&mut input.command(plain.path())?)?.stderr;
    let report = String::from_utf8_lossy(&report).replace(',', "");
    let reached = report.split_once("reached a root ").and_then(|it| it.1.split(' ').next());
    let reached: usize = reached.context("the index did not count its roots")?.parse()?;
    table.row(&[
        &title,
        &count,
        &reached,
        &format!("{:.1} s", seconds - base.seconds),
        &format!("{:.1} s", cpu_seconds - base.cpu_seconds),
        &format!("{peer:.3} s"),
        &table.at_most(
            (seconds - base.seconds) / (peer * reached as f64),
            (LARGEST_SHARE * 100.0).floor() / 100.0,
        ),
        &rounded(mebibytes),
        &rounded(size_of_history(with_history.path()) as f64 / 1024.0 / count as f64),
    ]);
    Ok(())
}

/// The seconds that the faster release takes, of those that take the root.
fn fastest(add_root: impl Fn(&mut Command)) -> Result<f64> {
    let mut times = Vec::new();
    for version in super::PEERS {
        let mut tblgen = tools::llvm("tblgen", version)?;
        add_root(tblgen.arg("--null-backend"));
        times.extend(measure::best(2, || measure::once(&tblgen)).map(|it| it.seconds));
    }
    times.into_iter().reduce(f64::min).context("no llvm-tblgen takes the root")
}

/// The mean over the dialects' own roots, in the checkout.
fn mean_root_of_circt(mlir: &Path) -> Result<f64> {
    let include = folders::checkout("circt")?.join("include");
    let folders = std::fs::read_dir(include.join("circt/Dialect"))?.flatten();
    let roots = folders
        .map(|it| it.path().join(it.file_name()).with_extension("td"))
        .filter(|it| it.is_file());
    let time = |root: PathBuf| {
        fastest(|it| {
            _ = it
                .arg("-I")
                .arg(&include)
                .arg("-I")
                .arg(root.with_file_name(""))
                .arg("-I")
                .arg(mlir)
                .arg(&root)
        })
    };
    let times = Vec::from_iter(roots.flat_map(time));
    Ok(times.iter().sum::<f64>() / times.len() as f64)
}

fn size_of_history(data: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(data).build().flatten();
    let own = entries.filter(|it| it.path().parent().is_some_and(|it| it.ends_with("history")));
    own.filter_map(|it| Some(it.metadata().ok()?.len())).sum()
}
