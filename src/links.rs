//! `tdgrok links`: how many generated names lead to a `.td` line.

use std::io::Write;
use std::process::ExitCode;

use anyhow::ensure;

use crate::options::Project;
use crate::output::{print_json, stdout};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// List the names that are not linked
    #[arg(long)]
    unlinked: bool,
    /// Print JSON, with those names
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Project,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let snapshot = args.project.snapshot()?;
    let shares = snapshot.cross_references().link_shares()?;
    ensure!(
        !shares.is_empty(),
        "project `{}` has no generated names; index it with --build or --tblgen",
        snapshot.project()
    );
    if args.json {
        print_json(&shares)?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut out = stdout();
    let width = shares.iter().map(|share| share.target.len()).fold("target".len(), usize::max);
    writeln!(
        out,
        "{:width$}  {:20} {:>8} {:>8} {:>7}",
        "target", "family", "names", "linked", "share"
    )?;
    for share in shares {
        let linked = share.names - share.unlinked.len();
        // This rounds down, so that 100% means every one.
        let percent = (linked * 1000 / share.names) as f64 / 10.0;
        writeln!(
            out,
            "{:width$}  {:20} {:8} {linked:8} {percent:6.1}%",
            share.target, share.family, share.names
        )?;
        for name in share.unlinked.iter().filter(|_| args.unlinked) {
            writeln!(out, "    {name}")?;
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
