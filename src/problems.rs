//! `tdgrok problems`: a project's diagnostics, each with its source line.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use tdgrok_store::{Diagnostic, FileId, Paging, Severity, Snapshot};

use crate::options::Project;
use crate::output::{count, print_json};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only those of this file
    path: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Project,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let snapshot = args.project.snapshot()?;
    let file = args.path.map(|path| snapshot.file(&path)).transpose()?.map(|file| file.id);
    if args.json {
        let diagnostics = snapshot.diagnostics(file, Paging::ALL)?.items;
        print_json(&serde_json::json!({ "diagnostics": diagnostics }))?;
    } else {
        write(&mut io::stdout(), &snapshot, file, usize::MAX)?;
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
        places.push((snapshot.file(&place.path)?.id, place.line));
    }
    let has_color = out.is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if has_color { Renderer::styled() } else { Renderer::plain() };
    for ((_, diagnostic), line) in shown.iter().zip(snapshot.lines(&places)?) {
        writeln!(out, "{}\n", render(&renderer, diagnostic, &line))?;
    }
    if all.len() > shown.len() {
        let rest = count(all.len() - shown.len(), "more diagnostic");
        writeln!(out, "{rest}: see `tdgrok problems`, or each file's page\n")?;
    }
    Ok(())
}

fn render(renderer: &Renderer, diagnostic: &Diagnostic, line: &str) -> String {
    let Diagnostic { severity, message, place, length, hint, stack } = diagnostic;
    let offset =
        |column: u32| line.char_indices().nth(column as usize - 1).map_or(line.len(), |it| it.0);
    let marked = offset(place.column)..offset(place.column + length);
    let snippet = Snippet::source(line)
        .path(&*place.path)
        .line_start(place.line as usize)
        .annotation(AnnotationKind::Primary.span(marked));
    let level = match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let frames = stack.iter().map(|(place, text)| Level::NOTE.message(format!("{place}: {text}")));
    let hint = hint.iter().map(|hint| Level::HELP.message(hint));
    renderer.render(&[level
        .primary_title(message)
        .element(snippet)
        .elements(frames)
        .elements(hint)])
}
