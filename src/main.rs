//! The `tdgrok` command: arguments and terminal output. The work is done in the other crates.

// These panic once their reader has left.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod allocator;
mod codec;
mod compiler;
mod demo;
mod diagnostics;
mod diff;
mod eval;
mod export;
mod history;
mod index;
mod links;
mod lookup;
mod lsp;
mod manual;
mod options;
mod output;
mod problems;
mod progress;
mod projects;
mod reference;
mod serve;
mod show;
mod tables;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::output::{is_broken_pipe, say};

/// Cross-reference, search and instruction encodings for LLVM's TableGen.
#[derive(Parser)]
#[command(name = "tdgrok", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the pages and the API; with no tree and no project, of the built-in demo
    Serve(serve::Args),
    /// Index a source tree as a project, redoing only what has changed
    Index(index::Args),
    /// Evaluate one file and print its records, as llvm-tblgen does
    Eval(eval::Args),
    /// Be an editor's language server, on standard input and output
    Lsp(lsp::Args),
    /// Print where a name is defined
    Defs(lookup::DefsArgs),
    /// Print every reference to a name
    Refs(lookup::RefsArgs),
    /// Search names and text
    Search(lookup::SearchArgs),
    /// Print a record, where it came from, and where each field was set
    Show(show::Args),
    /// Print the commits that made, changed or removed a record
    History(history::Args),
    /// Print the records whose fields mention a record
    Users(tables::UsersArgs),
    /// Print chosen fields of all the records that match a query
    Records(tables::RecordsArgs),
    /// Turn assembly text into bytes
    Encode(codec::EncodeArgs),
    /// Turn bytes into assembly text
    Decode(codec::DecodeArgs),
    /// Print seeded examples of every encodable instruction
    Samples(codec::SamplesArgs),
    /// Print latency, micro-ops and throughput, and the lines that decide them
    Cost(codec::CostArgs),
    /// Print the selector's patterns for a node, an intrinsic, an instruction or a `Cannot select`
    Patterns(compiler::PatternsArgs),
    /// Print what the names and numbers in the compiler's output are
    Explain(compiler::ExplainArgs),
    /// Print a register's numbers, overlaps, classes and calling conventions
    Register(compiler::RegisterArgs),
    /// List a target's CPUs
    Cpus(tables::CpusArgs),
    /// List a target's features, or those that a CPU and --features come to
    Features(tables::FeaturesArgs),
    /// Write the manual and the cross-referenced source as static files
    Export(export::Args),
    /// Print a project's errors and warnings
    Problems(problems::Args),
    /// Print the share of generated names that lead to a .td line
    Links(links::Args),
    /// Compare two projects, or two revisions of git, by their records and fields
    Diff(diff::Args),
    /// Count the manual's pages that have operands, a source link and a diagram
    Manual(manual::Args),
    /// List the projects
    List(projects::ListArgs),
    /// Delete a project's index
    Remove(projects::RemoveArgs),
    /// Verify that a project's snapshot is whole
    Check(projects::CheckArgs),
    /// Print a shell's completion script
    Completions(reference::CompletionsArgs),
    /// Write the man pages
    Man(reference::ManArgs),
}

/// Exits with 0 when done and 1 on bad input. On bad usage, clap exits with 2.
fn main() -> ExitCode {
    #[cfg(unix)]
    raise_open_file_limit();
    match run(Cli::parse().command) {
        Ok(status) => status,
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            say!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    if matches!(command, Command::Index(_) | Command::Eval(_) | Command::Export(_)) {
        allocator::favour_speed();
    }
    match command {
        Command::Serve(args) => serve::run(args),
        Command::Index(args) => index::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Lsp(args) => lsp::run(args),
        Command::Defs(args) => lookup::defs(args),
        Command::Refs(args) => lookup::refs(args),
        Command::Search(args) => lookup::search(args),
        Command::Show(args) => show::run(args),
        Command::History(args) => history::run(args),
        Command::Encode(args) => codec::encode(args),
        Command::Decode(args) => codec::decode(args),
        Command::Samples(args) => codec::samples(args),
        Command::Cost(args) => codec::cost(args),
        Command::Patterns(args) => compiler::patterns(args),
        Command::Explain(args) => compiler::explain(args),
        Command::Register(args) => compiler::register(args),
        Command::Cpus(args) => tables::cpus(args),
        Command::Features(args) => tables::features(args),
        Command::Users(args) => tables::users(args),
        Command::Records(args) => tables::records(args),
        Command::Export(args) => export::run(args),
        Command::Problems(args) => problems::run(args),
        Command::Links(args) => links::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Manual(args) => manual::run(args),
        Command::List(args) => projects::list(args),
        Command::Remove(args) => projects::remove(args),
        Command::Check(args) => projects::check(args),
        Command::Completions(args) => reference::completions(&args, Cli::command()),
        Command::Man(args) => reference::man(&args, Cli::command()),
    }
}

/// Each open project and each connection takes a file, and the usual soft limit is only 1,024.
#[cfg(unix)]
fn raise_open_file_limit() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    /// This is macOS's `OPEN_MAX`, beyond which it refuses a soft limit.
    const WANTED: u64 = 10_240;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let raised = maximum
        .map_or(WANTED, |most| if cfg!(target_os = "macos") { most.min(WANTED) } else { most });
    if current.is_some_and(|current| current < raised) {
        _ = setrlimit(Resource::Nofile, Rlimit { current: Some(raised), maximum });
    }
}
