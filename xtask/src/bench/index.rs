//! The indexer on the LLVM 19 tree: from nothing, unchanged, with generated files, and on a save.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::evaluate::peer;
use crate::measure::{self, Cost};
use crate::serving::Serving;
use crate::{builds, tools};

const RUNS: usize = 3;
const MEBIBYTE: f64 = (1 << 20) as f64;
/// An edit that is not served by then never will be.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// The best of several indexes from nothing, and the data folder of the last.
struct FullIndex {
    cost: Cost,
    data: tempfile::TempDir,
}

pub(super) fn whole_tree() -> Result<()> {
    let (tree, build) = (tools::tree(19)?, builds::folder(19)?);
    let (peer_name, peer) = peer(None)?;
    let plain = FullIndex::of(&tree, None)?;
    let with_build = FullIndex::of(&tree, Some(&build))?;
    let added = Cost { seconds: with_build.cost.seconds - plain.cost.seconds, ..with_build.cost };

    println!("The peer only evaluates its targets, in turn.\n");
    measure::comparison_header();
    measure::compare("Index the whole tree", plain.cost, &peer_name, peer);
    measure::compare("What its generated files add, and the peak then", added, &peer_name, peer);

    println!();
    measure::header(&[
        "Project",
        "Input",
        "Snapshot",
        "Snapshot / input",
        "Unchanged",
        "Of a full index",
    ]);
    for (name, index, build) in
        [("The tree", plain, None), ("With the build", with_build, Some(&*build))]
    {
        let project = index.project()?;
        let mebibytes = |bytes: &Value| Some(bytes.as_f64()? / MEBIBYTE);
        let sizes = mebibytes(&project["summary"]["bytes"]).zip(mebibytes(&project["size"]));
        let (input, size) = sizes.context("`list --json` gave no sizes")?;
        let unchanged =
            measure::best(RUNS, || measure::once(&mut command(&tree, build, index.data.path())?))?;
        ensure!(index.project()? == project, "an unchanged tree was indexed again");
        measure::row(&[
            &name,
            &format!("{input:.0} MiB"),
            &format!("{size:.0} MiB"),
            &format!("{:.2}", size / input),
            &unchanged,
            &format!("1/{:.0}", index.cost.seconds / unchanged.seconds),
        ]);
    }
    Ok(())
}

/// From saving a file to the first answer that has the new record, under `serve --watch`.
pub(super) fn edit_to_answer() -> Result<()> {
    let copy = tempfile::tempdir()?;
    let tree = copy.path().join("llvm");
    tools::output(tools::program("cp")?.arg("-R").arg(tools::tree(19)?).arg(&tree))?;
    let full = FullIndex::of(&tree, None)?;
    let server = Serving::with(full.data.path(), &[tree.as_os_str(), "--watch".as_ref()])?;

    measure::header(&["Edit", "To the first answer", "A full index", "Times faster"]);
    for file in ["AMDGPU/SOPInstructions.td", "MSP430/MSP430InstrInfo.td"] {
        let path: PathBuf = tree.join("llvm/lib/Target").join(file);
        let mut edits = 0;
        let cost = measure::best(RUNS, || {
            edits += 1;
            let name = format!("Edit{edits}_{}", file.replace(['/', '.'], "_"));
            let url = format!("/api/v1/projects/llvm/records/{name}");
            let text = format!("{}\ndef {name};\n", fs::read_to_string(&path)?);
            let start = Instant::now();
            fs::write(&path, text)?;
            while !is_indexed(&server, &name)? {
                ensure!(start.elapsed() < LONGEST_WAIT, "the edit of {file} was never served");
                std::thread::sleep(Duration::from_millis(50));
            }
            ensure!(server.json(&url)?["name"] == *name, "{url} gave another record");
            Ok(Cost { seconds: start.elapsed().as_secs_f64(), mebibytes: 0.0 })
        })?;
        let [edit, full] = [cost.seconds, full.cost.seconds];
        measure::row(&[
            &file,
            &format!("{edit:.2} s"),
            &format!("{full:.2} s"),
            &format!("{:.1}", full / edit),
        ]);
    }
    Ok(())
}

impl FullIndex {
    fn of(tree: &Path, build: Option<&Path>) -> Result<Self> {
        let mut data = tempfile::tempdir()?;
        let cost = measure::best(RUNS, || {
            data = tempfile::tempdir()?;
            measure::once(&mut command(tree, build, data.path())?)
        })?;
        Ok(Self { cost, data })
    }

    /// Its entry in `tdgrok list --json`.
    fn project(&self) -> Result<Value> {
        let listed =
            tools::text(tools::tdgrok()?.args(["list", "--json", "--data"]).arg(self.data.path()))?;
        Ok(serde_json::from_str::<Value>(&listed)?["projects"][0].take())
    }
}

fn command(tree: &Path, build: Option<&Path>, data: &Path) -> Result<Command> {
    let mut command = tools::tdgrok()?;
    command.arg("index").arg(tree).arg("--data").arg(data);
    if let Some(build) = build {
        command.arg("--build").arg(build);
    }
    Ok(command)
}

/// Asks by a route whose miss is cheap, so that polling does not slow the indexer.
fn is_indexed(server: &Serving, name: &str) -> Result<bool> {
    let found = server.json(&format!("/api/v1/search?def={name}&projects=llvm"))?;
    Ok(found["resultCount"].as_u64().context("the search gave no count")? > 0)
}
