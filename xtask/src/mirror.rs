//! The mirror of AMDGPU and NVPTX: what it costs, and whether all its links lead somewhere.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::builds::Indexed;
use crate::measure::{self, Cost};
use crate::{roots, tools};

const TARGETS: &str = "AMDGPU,NVPTX";
const MOST_FILES: usize = 20_000;
const MOST_MEGABYTES: f64 = 500.0;
const MOST_TIMES_THE_PEER: f64 = 3.0;

pub(crate) fn bench() -> Result<()> {
    let roots = roots::targets(&tools::tree(19)?)?;
    let amdgpu = roots.iter().find(|root| root.name() == "AMDGPU").context("there is no AMDGPU")?;
    let print = || measure::once(amdgpu.pass_to(tools::llvm("tblgen", 19)?.arg("--print-records")));
    let peer = measure::best(2, print)?;
    let (project, folder) = (Indexed::new(19, TARGETS)?, tempfile::tempdir()?);
    let ours = measure::best(2, || export(&project, folder.path()))?;
    let (files, megabytes) = size(folder.path())?;
    let times = ours.seconds / peer.seconds;

    measure::header(&["The mirror of AMDGPU and NVPTX", "Measured", "Limit"]);
    measure::row(&[&"Files", &files, &MOST_FILES]);
    measure::row(&[&"Megabytes", &format!("{megabytes:.0}"), &MOST_MEGABYTES]);
    measure::row(&[&"`tdgrok export`", &ours, &""]);
    measure::row(&[&"`llvm-tblgen-19 --print-records` of AMDGPU", &peer, &""]);
    measure::row(&[&"Times as long", &format!("{times:.1}"), &MOST_TIMES_THE_PEER]);
    let fits = files <= MOST_FILES && megabytes <= MOST_MEGABYTES && times <= MOST_TIMES_THE_PEER;
    ensure!(fits, "the mirror is over a limit");
    Ok(())
}

pub(crate) fn links() -> Result<()> {
    let (project, folder) = (Indexed::new(19, TARGETS)?, tempfile::tempdir()?);
    export(&project, folder.path())?;
    print!("{}", tools::text(tools::tdgrok()?.args(["export", "--check"]).arg(folder.path()))?);
    Ok(())
}

fn export(project: &Indexed, folder: &Path) -> Result<Cost> {
    measure::once(project.command("export")?.arg(folder).args(["--only", TARGETS]))
}

/// The number of files, and their megabytes.
fn size(folder: &Path) -> Result<(usize, f64)> {
    let (mut files, mut bytes) = (0, 0);
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build() {
        let metadata = entry?.metadata()?;
        if metadata.is_file() {
            (files, bytes) = (files + 1, bytes + metadata.len());
        }
    }
    Ok((files, bytes as f64 / 1e6))
}
