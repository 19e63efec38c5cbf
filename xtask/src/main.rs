//! Chores: `cargo xtask --help`. They drive the `tdgrok` binary, as a user would.

mod bench;
mod builds;
mod conformance;
mod mc;
mod measure;
mod roots;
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
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Conformance(args) => suite::run(conformance::PARTS, &args),
        Task::Bench(args) => suite::run(bench::PARTS, &args),
    }
}
