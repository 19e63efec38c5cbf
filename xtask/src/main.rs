//! Chores: `cargo xtask --help`. They drive the `tdgrok` binary, as a user would.
//!
//! A new check is a module of `conformance`, and a new benchmark one of `bench`, with a row in that
//! folder's `PARTS`. The other modules are what they share.

mod bench;
mod builds;
mod codec;
mod conformance;
mod data;
mod dist;
mod freeze;
mod layers;
mod llvm_mc;
mod roots;
mod serving;
mod suite;
mod table;
mod tools;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Compare tdgrok's answers with those of LLVM's tools
    Conformance(suite::Selection),
    /// Measure tdgrok beside its peers
    Bench(suite::Selection),
    /// Find modules that import each other in a circle
    Layers(layers::Args),
    /// Make the release archive, with shell completions and man pages
    Dist,
    /// Keep the demo's snapshot as the test fixture of the current format
    FreezeFormat(freeze::Args),
    #[command(hide = true)]
    Measure(bench::measure::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Conformance(args) => suite::run(conformance::PARTS, &args),
        Task::Bench(args) => suite::run(bench::PARTS, &args),
        Task::Layers(args) => layers::run(&args),
        Task::Dist => dist::run(),
        Task::FreezeFormat(args) => freeze::run(&args),
        Task::Measure(args) => bench::measure::run(&args),
    }
}
