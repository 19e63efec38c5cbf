//! Timing whole processes, and printing the results side by side.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// What one run, or several in turn, took.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    /// Peak resident memory.
    pub(crate) mebibytes: f64,
}

impl Cost {
    /// This run and then another.
    pub(crate) fn then(self, next: Self) -> Self {
        Self { seconds: self.seconds + next.seconds, mebibytes: self.mebibytes.max(next.mebibytes) }
    }

    pub(crate) fn faster(self, other: Self) -> Self {
        if self.seconds <= other.seconds { self } else { other }
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:.3} s, {:.0} MiB", self.seconds, self.mebibytes)
    }
}

/// Runs a command that must succeed, and throws its output away. Its standard input is as set.
pub(crate) fn once(command: &mut Command) -> Result<Cost> {
    let start = std::time::Instant::now();
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let usage = child.and_then(Wait4::wait4).with_context(|| format!("cannot run {command:?}"))?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(usage.status.success(), "{command:?} failed ({})", usage.status);
    Ok(Cost { seconds, mebibytes: usage.rusage.maxrss as f64 / f64::from(1 << 20) })
}

/// The fastest of `runs` runs, which is the one that the machine disturbed least.
pub(crate) fn best(runs: usize, mut run: impl FnMut() -> Result<Cost>) -> Result<Cost> {
    (1..runs).try_fold(run()?, |best, _| Ok(best.faster(run()?)))
}

/// Prints a row of a Markdown table.
pub(crate) fn row(cells: &[&dyn std::fmt::Display]) {
    let cells: Vec<String> = cells.iter().map(ToString::to_string).collect();
    println!("| {} |", cells.join(" | "));
}

/// Starts a Markdown table.
pub(crate) fn header(titles: &[&str]) {
    println!("| {} |\n|{}", titles.join(" | "), "---|".repeat(titles.len()));
}

/// Starts a table for [`compare`].
pub(crate) fn comparison_header() {
    header(&["Work", "tdgrok", "Peer", "Times faster", "Share of its memory"]);
}

pub(crate) fn compare(work: &str, ours: Cost, peer_name: &str, peer: Cost) {
    let (speed, memory) = (peer.seconds / ours.seconds, ours.mebibytes / peer.mebibytes);
    row(&[
        &work,
        &ours,
        &format!("{peer_name}: {peer}"),
        &format!("{speed:.1}"),
        &format!("{memory:.2}"),
    ]);
}
