//! The `tdgrok` command: arguments and terminal output. Each command has a module.

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Cross-reference, search and instruction encodings for LLVM's TableGen.
#[derive(Parser)]
#[command(name = "tdgrok", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {}

/// Exits with 0 when done and 1 on bad input. On bad usage, clap exits with 2.
fn main() -> ExitCode {
    match run(Cli::parse().command) {
        Ok(status) => status,
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {}
}

/// A reader that has seen enough, as `head` has, is not a failure.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
