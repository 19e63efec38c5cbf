//! `tdgrok manual`: renders every mnemonic's page, and counts those that are whole.

use std::io::Write;
use std::process::ExitCode;

use tdgrok_server::ManualCoverage;

use crate::options::Project;
use crate::output::{plain, print_json, say, stdout};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Count only this target [default: every instruction set]
    #[arg(long, short)]
    target: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Project,
}

/// Exits with 1 if a page lacks something.
pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let snapshot = args.project.snapshot()?;
    let targets = match &args.target {
        Some(name) => vec![snapshot.roots().named(name)?],
        None => snapshot.roots().all().iter().filter(|target| target.isa.is_some()).collect(),
    };
    anyhow::ensure!(!targets.is_empty(), "no root of this project has a Target record");
    let counts = targets.into_iter().map(|target| ManualCoverage::of(&snapshot, target));
    let counts = counts.collect::<Result<Vec<_>, _>>()?;

    if args.json {
        print_json(&counts)?;
    } else {
        let mut out = stdout();
        let headings =
            ["mnemonics", "forms", "operands", "source", "have bits", "diagram", "example"];
        writeln!(out, "{:14}{}", "target", headings.map(|it| format!("{it:>10}")).concat())?;
        for it in &counts {
            let numbers = [
                it.mnemonics,
                it.forms,
                it.with_operands,
                it.with_source,
                it.with_bits,
                it.with_diagram,
                it.with_example,
            ];
            writeln!(
                out,
                "{:14}{}",
                plain(&it.target),
                numbers.map(|it| format!("{it:10}")).concat()
            )?;
        }
        out.flush()?;
    }
    let incomplete = counts.iter().filter(|it| !it.incomplete.is_empty());
    for it in incomplete.clone() {
        say!("error: {}: incomplete pages: {}", it.target, plain(&it.incomplete.join(", ")));
    }
    Ok(if incomplete.count() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
