//! The project's chores, which `cargo xtask --help` lists. They use none of its crates, and drive
//! the `tdgrok` binary as a user would.
//!
//! A new check is a module of `conformance`, and a new benchmark one of `bench`, with a row in that
//! folder's `PARTS`. The other modules are what they share.

mod api;
mod bench;
mod blocks;
mod codec;
mod compiled;
mod conformance;
mod dist;
mod edited_tree;
mod editor;
mod folders;
mod freeze;
mod generated_files;
mod git;
mod json;
mod layers;
mod libraries;
mod llvm_mc;
mod llvm_mca;
mod machines;
mod other_builds;
mod project;
mod releases;
mod roots;
mod server;
mod shared_lines;
mod suite;
mod table;
mod tools;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Compare tdgrok's answers with those of LLVM's tools
    Conformance {
        #[command(flatten)]
        selection: suite::Selection,
        #[command(flatten)]
        sampling: conformance::Sampling,
    },
    /// Measure tdgrok beside its peers
    Bench(suite::Selection),
    /// Check that every public item of a release is still there, unchanged
    Api(suite::Selection),
    /// Find modules that import each other in a circle
    Layers(layers::Args),
    /// Make the release archive, with shell completions and man pages
    Dist,
    /// Keep the demo's snapshot as the test fixture of the current format
    FreezeFormat(freeze::Args),
    #[command(hide = true)]
    Measure(bench::measure::Args),
    #[command(hide = true)]
    Iced(bench::iced::Args),
}

fn main() -> anyhow::Result<()> {
    let result = run(Task::parse());
    project::forget_indexes();
    result
}

fn run(task: Task) -> anyhow::Result<()> {
    match task {
        Task::Conformance { selection, sampling } => {
            suite::run(conformance::PARTS, &selection, |check| check(sampling))
        }
        Task::Bench(selection) => suite::run(bench::PARTS, &selection, |measure| measure()),
        Task::Api(selection) => suite::run(api::PARTS, &selection, |check| check()),
        Task::Layers(args) => layers::run(&args),
        Task::Dist => dist::run(),
        Task::FreezeFormat(args) => freeze::run(&args),
        Task::Measure(args) => bench::measure::run(&args),
        Task::Iced(args) => bench::iced::run(&args),
    }
}
