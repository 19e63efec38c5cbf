//! The size of the mirror of AMDGPU and NVPTX, and its time beside one run of llvm-tblgen.

use std::path::Path;

use anyhow::Result;

use super::measure;
use crate::project::IndexInput;
use crate::table::{Table, rounded};
use crate::{roots, tools};

const TARGETS: &str = "AMDGPU,NVPTX";

pub(super) fn export() -> Result<()> {
    let mut print = tools::llvm("tblgen", 19)?;
    roots::target(19, "AMDGPU")?.pass_to(print.arg("--print-records"));
    let peer = measure::best(2, || measure::once(&print))?;
    let (data, folder) =
        (IndexInput::llvm_with_build(19)?.only(TARGETS).index()?, tempfile::tempdir()?);
    let mut export = data.command("export")?;
    export.arg(folder.path()).args(["--only", TARGETS]);
    let ours = measure::best(2, || measure::once(&export))?;
    let (files, megabytes) = files_and_megabytes(folder.path())?;

    let table = Table::new(&["The mirror of AMDGPU and NVPTX", "Measured"]);
    table.row(&[&"Files", &table.at_most(files as f64, 20_000.0)]);
    table.row(&[&"Megabytes", &table.at_most(megabytes, 500.0)]);
    table.row(&[&"`tdgrok export`", &ours]);
    table.row(&[&"`llvm-tblgen-19 --print-records` of AMDGPU", &peer]);
    table.row(&[&"Times as long", &table.at_most(ours.seconds / peer.seconds, 3.0)]);
    table.row(&[&"CPU time of the export", &format!("{:.3} s", ours.cpu_seconds)]);
    table.row(&[&"CPU time of llvm-tblgen", &format!("{:.3} s", peer.cpu_seconds)]);
    table.row(&[&"Times as much CPU time", &rounded(ours.cpu_seconds / peer.cpu_seconds)]);
    table.finish()
}

/// Counts the files below a folder, and their megabytes.
fn files_and_megabytes(folder: &Path) -> Result<(usize, f64)> {
    let (mut files, mut bytes) = (0, 0);
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build() {
        let metadata = entry?.metadata()?;
        if metadata.is_file() {
            (files, bytes) = (files + 1, bytes + metadata.len());
        }
    }
    Ok((files, bytes as f64 / 1e6))
}
