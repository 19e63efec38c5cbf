//! `tdgrok history`: the commits that made, changed or removed a record.

use std::io::Write;
use std::process::ExitCode;

use tdgrok_store::RecordChange;

use crate::diff::changed_field;
use crate::options::{Project, RecordsTarget};
use crate::output::{count, plain, print_json, say, stdout};

/// As many digits of a hash as git needs in a repository of LLVM's size.
const SHORT_HASH: usize = 12;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A record's name; it may be one that was removed
    record: String,
    /// Only the changes of this field
    field: Option<String>,
    #[command(flatten)]
    target: RecordsTarget,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Project,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (snapshot, field) = (args.project.snapshot()?, args.field.unwrap_or_default());
    let history = snapshot.history()?.of_record(&args.record, &field, args.target.name())?;
    anyhow::ensure!(snapshot.has_history(), "{}", history.notes.join("; "));
    if args.json {
        return Ok(print_json(&history).map(|()| ExitCode::SUCCESS)?);
    }
    let mut out = stdout();
    for changes in history.changes.chunk_by(|left, right| left.commit == right.commit) {
        lines(changes).iter().try_for_each(|line| writeln!(out, "{}", plain(line)))?;
    }
    out.flush()?;
    if history.changes.is_empty() {
        say!("no kept commit changed it");
    }
    if let Some(newest) = history.failures.first() {
        let (commits, hash) = (count(history.failures.len(), "commit"), &newest.commit);
        say!(
            "note: its root could not be compared at {commits}; at {hash:.SHORT_HASH$}, {}",
            plain(&newest.message)
        );
    }
    history.notes.iter().for_each(|note| say!("note: {}", plain(note)));
    Ok(ExitCode::SUCCESS)
}

/// `changes` are those of one commit.
fn lines(changes: &[RecordChange]) -> Vec<String> {
    let RecordChange { commit, date, author, subject, cause, since, .. } = &changes[0];
    let mut lines = vec![format!("{commit:.SHORT_HASH$} {date:.10} {author}: {subject}")];
    lines.extend(
        since.iter().map(|it| format!("  since {it:.SHORT_HASH$}, the last commit that evaluates")),
    );
    for RecordChange { change, field, bits, old, new, .. } in changes {
        match field {
            Some(name) => lines.extend(changed_field(name, *change, bits, [old, new])),
            None => lines.push(format!("  {}", change.as_str())),
        }
    }
    lines.extend(cause.iter().map(|it| {
        format!("  {} {}: {}", if it.is_removed { "removed at" } else { "by" }, it.place, it.text)
    }));
    lines
}
