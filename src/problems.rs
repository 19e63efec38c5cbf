//! `tdgrok problems`: a project's diagnostics, each with its source line.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use tdgrok_store::{Diagnostic, FileId, Paging, Severity, Snapshot};

use crate::diagnostics::{render, renderer};
use crate::options::Project;
use crate::output::{count, plain, print_json, stdout};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only those of this file
    path: Option<String>,
    /// List what the index lacks instead, and why
    #[arg(long, conflicts_with = "path")]
    left_out: bool,
    /// Exit with status 1 if there is an error
    #[arg(long, conflicts_with = "left_out")]
    exit_code: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Project,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let snapshot = args.project.snapshot()?;
    if args.left_out {
        return list_omissions(&snapshot, args.json);
    }
    let file =
        args.path.map(|path| snapshot.sources().file(&path)).transpose()?.map(|file| file.id);
    let diagnostics = snapshot.diagnostics(file, Paging::ALL)?.items;
    if args.json {
        print_json(&serde_json::json!({ "diagnostics": diagnostics }))?;
    } else {
        write(&mut io::stdout(), &snapshot, file, usize::MAX)?;
    }
    let has_error = diagnostics.iter().any(|it| it.severity == Severity::Error);
    Ok(if args.exit_code && has_error { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn list_omissions(snapshot: &Snapshot, as_json: bool) -> anyhow::Result<ExitCode> {
    let omissions = snapshot.omissions(Paging::ALL)?.items;
    if as_json {
        print_json(&serde_json::json!({ "left_out": omissions }))?;
    } else {
        let mut out = stdout();
        omissions
            .iter()
            .try_for_each(|it| writeln!(out, "{}: {}", plain(&it.what), plain(&it.cause)))?;
        out.flush()?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes up to `limit` diagnostics. Each file's first comes before any file's second, so that one
/// badly broken file does not hide the others.
pub(crate) fn write(
    out: &mut (impl Write + IsTerminal),
    snapshot: &Snapshot,
    file: Option<FileId>,
    limit: usize,
) -> anyhow::Result<()> {
    let all = snapshot.diagnostics(file, Paging::ALL)?.items;
    let by_file = all.chunk_by(|left, right| left.place.path == right.place.path);
    let mut shown: Vec<(usize, &Diagnostic)> =
        by_file.flat_map(|it| it.iter().enumerate()).collect();
    shown.sort_by_key(|&(rank, diagnostic)| (diagnostic.severity, rank));
    shown.truncate(limit);
    shown.sort_by_key(|&(_, diagnostic)| (diagnostic.severity, &diagnostic.place));

    let mut places = Vec::new();
    for (_, Diagnostic { place, .. }) in &shown {
        places.push((snapshot.sources().file(&place.path)?.id, place.line));
    }
    let renderer = renderer(out);
    for ((_, diagnostic), line) in shown.iter().zip(snapshot.sources().lines(&places)?) {
        writeln!(out, "{}\n", render(&renderer, diagnostic, &line))?;
    }
    if all.len() > shown.len() {
        let rest = count(all.len() - shown.len(), "more diagnostic");
        writeln!(out, "{rest}: see `tdgrok problems`, or each file's page\n")?;
    }
    Ok(())
}
