//! Chores: `cargo xtask --help`. They drive the `tdgrok` binary, as a user would.

mod bench;
mod builds;
mod conformance;
mod dist;
mod freeze;
mod mc;
mod measure;
mod mirror;
mod roots;
mod serving;
mod suite;
mod tools;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Compare tdgrok's answers with those of LLVM's tools
    Conformance(suite::Selection),
    /// Measure tdgrok beside its peers
    Bench(suite::Selection),
    /// Make the release archive, with shell completions and man pages
    Dist,
    /// Keep the demo's snapshot as the test fixture of the current format
    FreezeFormat(freeze::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Conformance(args) => suite::run(conformance::PARTS, &args),
        Task::Dist => dist::run(),
        Task::FreezeFormat(args) => freeze::run(&args),
        Task::Bench(args) => suite::run(bench::PARTS, &args),
    }
}
