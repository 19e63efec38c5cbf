//! The indexer on the LLVM 19 tree: from nothing, unchanged, and with generated files.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::evaluate::peer;
use super::measure::{self, Cost};
use crate::edited_tree::listing;
use crate::project::{DataFolder, IndexInput};
use crate::table::Table;

const RUNS: usize = 3;
const MEBIBYTE: f64 = (1 << 20) as f64;
pub(super) const MOST_MEBIBYTES: f64 = 3072.0;
const MOST_SIZE: f64 = 1.5;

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
        "Times less CPU time",
        "Peak memory, MiB",
    ]);
    for (work, cost, least) in
        [("Index the whole tree", plain.cost, 2.5), ("What the build adds", added, 1.0)]
    {
        times.row(&[
            &work,
            &format!("{:.3} s", cost.seconds),
            &format!("{peer_name}: {peer}"),
            &times.at_most(cost.seconds / peer.seconds, 1.0),
            &format!("{:.3} s", cost.cpu_seconds),
            &format!("{:.3} s", peer.cpu_seconds),
            &times.at_least(peer.cpu_seconds / cost.cpu_seconds, least),
            &times.at_most(cost.mebibytes, MOST_MEBIBYTES),
        ]);
    }

    println!();
    let titles =
        ["Project", "Input", "Snapshot", "Snapshot / input", "Unchanged", "Of a full index"];
    let sizes = Table::new(&titles);
    for (name, index) in [("The tree", plain), ("With the build", with_build)] {
        let ((input, size), unchanged) = (index.mebibytes()?, index.cost_when_unchanged()?);
        sizes.row(&[
            &name,
            &format!("{input:.0} MiB"),
            &format!("{size:.0} MiB"),
            &sizes.at_most(size / input, MOST_SIZE),
            &unchanged,
            &sizes.at_most(unchanged.seconds / index.cost.seconds, 0.05),
        ]);
    }
    times.finish().and(sizes.finish())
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
        let (before, command) = (listing(&self.data)?, self.input.command(self.data.path())?);
        let cost = measure::best(RUNS, || measure::once(&command))?;
        ensure!(listing(&self.data)? == before, "an unchanged tree was indexed again");
        Ok(cost)
    }

    /// The sizes of the input and of the snapshot.
    fn mebibytes(&self) -> Result<(f64, f64)> {
        let project = listing(&self.data)?;
        let mebibytes = |bytes: &Value| Some(bytes.as_f64()? / MEBIBYTE);
        let sizes = mebibytes(&project["summary"]["bytes"]).zip(mebibytes(&project["size"]));
        sizes.context("`list --json` gave no sizes")
    }
}
