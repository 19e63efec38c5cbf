//! The indexer on the LLVM 19 tree: from nothing, unchanged, with generated files, and on a save.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::evaluate::peer;
use super::measure::{self, Cost};
use crate::project::{DataFolder, IndexInput};
use crate::server::Server;
use crate::table::{Table, rounded};
use crate::{folders, tools};

const RUNS: usize = 3;
const MEBIBYTE: f64 = (1 << 20) as f64;
pub(super) const MOST_MEBIBYTES: f64 = 3072.0;
/// An edit that is not served by then never will be.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// The best of several indexes from nothing, and the data folder of the last.
struct FullIndex {
    input: IndexInput,
    cost: Cost,
    data: DataFolder,
}

pub(super) fn whole_tree() -> Result<()> {
    let (peer_name, peer) = peer(None)?;
    let plain = FullIndex::measure(IndexInput::llvm(19)?)?;
    let with_build = FullIndex::measure(IndexInput::llvm_with_build(19)?)?;
    let added = Cost {
        seconds: with_build.cost.seconds - plain.cost.seconds,
        cpu_seconds: with_build.cost.cpu_seconds - plain.cost.cpu_seconds,
        ..with_build.cost
    };

    println!("The peer only evaluates its targets, in turn.\n");
    let times = Table::new(&[
        "Work",
        "tdgrok",
        "Peer",
        "Share of its time",
        "CPU time",
        "Peer's",
        "Share of its CPU time",
        "Peak memory, MiB",
    ]);
    for (work, cost) in [("Index the whole tree", plain.cost), ("What the build adds", added)] {
        times.row(&[
            &work,
            &format!("{:.3} s", cost.seconds),
            &format!("{peer_name}: {peer}"),
            &times.at_most(cost.seconds / peer.seconds, 1.0),
            &format!("{:.3} s", cost.cpu_seconds),
            &format!("{:.3} s", peer.cpu_seconds),
            &rounded(cost.cpu_seconds / peer.cpu_seconds),
            &times.at_most(cost.mebibytes, MOST_MEBIBYTES),
        ]);
    }

    println!();
    let titles =
        ["Project", "Input", "Snapshot", "Snapshot / input", "Unchanged", "Of a full index"];
    let sizes = Table::new(&titles);
    for (name, index, most) in
        [("The tree", plain, None), ("With the build", with_build, Some(1.5))]
    {
        let ((input, size), unchanged) = (index.mebibytes()?, index.cost_when_unchanged()?);
        sizes.row(&[
            &name,
            &format!("{input:.0} MiB"),
            &format!("{size:.0} MiB"),
            &most.map_or_else(|| rounded(size / input), |most| sizes.at_most(size / input, most)),
            &unchanged,
            &sizes.at_most(unchanged.seconds / index.cost.seconds, 0.05),
        ]);
    }
    times.finish().and(sizes.finish())
}

/// Measures how soon `serve --watch` answers with a record that was just saved.
pub(super) fn edit_to_answer() -> Result<()> {
    let copy = tempfile::tempdir()?;
    let tree = copy.path().join("llvm");
    tools::output(
        tools::program("cp")?.args(["-R", "-H"]).arg(folders::llvm_tree(19)?).arg(&tree),
    )?;
    let full = FullIndex::measure(IndexInput::tree(tree.clone()))?;
    let server = Server::launch(full.data.serve_command()?.arg(&tree).arg("--watch"))?;

    let table = Table::new(&["Edit", "To the first answer", "A full index", "Times faster"]);
    let mut names = (1..).map(|number| format!("Edit{number}"));
    for file in ["AMDGPU/SOPInstructions.td", "MSP430/MSP430InstrInfo.td"] {
        let (path, mut best) = (tree.join("llvm/lib/Target").join(file), f64::INFINITY);
        for name in names.by_ref().take(RUNS) {
            best = best.min(seconds_to_serve(&server, &path, &name)?);
        }
        let (edit, whole) = (format!("{best:.2} s"), format!("{:.2} s", full.cost.seconds));
        table.row(&[&file, &edit, &whole, &table.at_least(full.cost.seconds / best, 1.0)]);
    }
    table.finish()
}

impl FullIndex {
    fn measure(input: IndexInput) -> Result<Self> {
        let mut data = DataFolder::empty()?;
        let cost = measure::best(RUNS, || {
            data = DataFolder::empty()?;
            measure::once(&input.command(data.path())?)
        })?;
        Ok(Self { input, cost, data })
    }

    /// The cost of indexing it again, which must leave the snapshot as it is.
    fn cost_when_unchanged(&self) -> Result<Cost> {
        let (before, command) = (self.listing()?, self.input.command(self.data.path())?);
        let cost = measure::best(RUNS, || measure::once(&command))?;
        ensure!(self.listing()? == before, "an unchanged tree was indexed again");
        Ok(cost)
    }

    /// The sizes of the input and of the snapshot.
    fn mebibytes(&self) -> Result<(f64, f64)> {
        let project = self.listing()?;
        let mebibytes = |bytes: &Value| Some(bytes.as_f64()? / MEBIBYTE);
        let sizes = mebibytes(&project["summary"]["bytes"]).zip(mebibytes(&project["size"]));
        sizes.context("`list --json` gave no sizes")
    }

    fn listing(&self) -> Result<Value> {
        Ok(self.data.json("list", &[])?["projects"][0].take())
    }
}

/// Adds a record to a file, and waits for it.
fn seconds_to_serve(server: &Server, file: &Path, name: &str) -> Result<f64> {
    let text = format!("{}\ndef {name};\n", fs::read_to_string(file)?);
    let start = Instant::now();
    fs::write(file, text)?;
    // A miss of this route is cheap, so that polling does not slow the indexer.
    while server.json(&format!("/api/v1/search?def={name}&projects=llvm"))?["resultCount"] == 0 {
        ensure!(start.elapsed() < LONGEST_WAIT, "the edit of {} was never served", file.display());
        std::thread::sleep(Duration::from_millis(50));
    }
    let record = server.json(&format!("/api/v1/projects/llvm/records/{name}"))?;
    ensure!(record["name"] == name, "{name} gave another record");
    Ok(start.elapsed().as_secs_f64())
}
