//! The wall time, CPU time and memory of whole processes.
//!
//! On Linux, a process's peak memory starts at its parent's. So each command is run by a fresh
//! xtask that does nothing else, and that times it too.

use std::ffi::OsString;
use std::fmt;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use tempfile::NamedTempFile;
use wait4::Wait4;

use crate::tools;

/// What one run, or several in turn, took.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub(super) seconds: f64,
    /// The time that all its threads ran, in the program and in the kernel. Beside `seconds`, it
    /// shows how much of a lead comes from using more cores.
    pub(super) cpu_seconds: f64,
    /// The most memory that was resident at once.
    pub(super) mebibytes: f64,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    program: OsString,
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

/// Does the work of the fresh xtask, and prints the fields of a [`Cost`] for its parent to read.
pub(crate) fn run(args: &Args) -> Result<()> {
    let mut command = Command::new(&args.program);
    command.args(&args.arguments).stdout(Stdio::null());
    let start = Instant::now();
    let usage = command.spawn().and_then(Wait4::wait4)?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(usage.status.success(), "{}", usage.status);
    let cpu_seconds = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
    println!("{seconds} {cpu_seconds} {}", usage.rusage.maxrss as f64 / f64::from(1 << 20));
    Ok(())
}

/// Runs a command's program and arguments, which must succeed, and throws the output away.
pub(super) fn once(command: &Command) -> Result<Cost> {
    with_input(command, Stdio::null())
}

pub(super) fn with_input(command: &Command, input: impl Into<Stdio>) -> Result<Cost> {
    let mut fresh = Command::new(std::env::current_exe()?);
    fresh.args(["measure", "--"]).arg(command.get_program()).args(command.get_args());
    let report = tools::text(fresh.stdin(input))?;
    let figures: Vec<f64> = report.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    let [seconds, cpu_seconds, mebibytes] = figures[..] else { bail!("nothing was measured") };
    Ok(Cost { seconds, cpu_seconds, mebibytes })
}

/// The fastest of `runs` runs, which is the one that the machine disturbed least.
pub(super) fn best(runs: usize, mut run: impl FnMut() -> Result<Cost>) -> Result<Cost> {
    (1..runs).try_fold(run()?, |best, _| {
        let next = run()?;
        Ok(if next.seconds < best.seconds { next } else { best })
    })
}

pub(super) fn best_on_input(command: &Command, input: &str, runs: usize) -> Result<Cost> {
    let mut file = NamedTempFile::new()?;
    file.write_all(input.as_bytes())?;
    best(runs, || with_input(command, file.reopen()?))
}

impl Cost {
    /// What this run and then another take together.
    pub(super) fn then(self, next: Self) -> Self {
        Self {
            seconds: self.seconds + next.seconds,
            cpu_seconds: self.cpu_seconds + next.cpu_seconds,
            mebibytes: self.mebibytes.max(next.mebibytes),
        }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.3} s, {:.0} MiB", self.seconds, self.mebibytes)
    }
}
