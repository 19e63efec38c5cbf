//! `tdgrok list`, `remove` and `check`.

use std::io::Write;
use std::process::ExitCode;

use indicatif::{HumanBytes, HumanDuration};
use serde_json::json;
use tdgrok_store::{Error, Snapshot};

use crate::options::{Data, Project, open};
use crate::output::{count, print_json, say, stdout};

#[derive(clap::Args)]
pub(crate) struct ListArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: Data,
}

#[derive(clap::Args)]
pub(crate) struct RemoveArgs {
    /// The project to delete; its sources are not touched
    project: String,
    #[command(flatten)]
    data: Data,
}

#[derive(clap::Args)]
pub(crate) struct CheckArgs {
    /// The project to check [default: all]
    #[arg(value_name = "PROJECT", conflicts_with = "project")]
    name: Option<String>,
    #[command(flatten)]
    source: Project,
}

/// A project that cannot be opened is listed with the reason.
pub(crate) fn list(args: ListArgs) -> anyhow::Result<ExitCode> {
    let catalog = args.data.catalog()?;
    let names = catalog.projects()?;
    let projects = names.iter().map(|name| (name, open(&catalog, name)));
    if args.json {
        let projects = projects.map(|(name, snapshot)| match snapshot {
            Ok(snapshot) => json!({
                "name": name,
                "location": snapshot.location().to_string_lossy(),
                "size": snapshot.size(),
                "summary": snapshot.summary(),
            }),
            Err(error) => json!({ "name": name, "error": error.to_string() }),
        });
        print_json(&json!({ "projects": projects.collect::<Vec<_>>() }))?;
    } else if names.is_empty() {
        say!("{}", Error::NoProjects(catalog.folder().to_owned()));
    } else {
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let mut out = stdout();
        for (name, snapshot) in projects {
            let description = snapshot.map_or_else(|error| error.to_string(), |it| describe(&it));
            writeln!(out, "{name:width$}  {description}")?;
        }
        out.flush()?;
    }
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn remove(args: RemoveArgs) -> anyhow::Result<ExitCode> {
    args.data.catalog()?.remove(&args.project)?;
    say!("Removed `{}`", args.project);
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn check(args: CheckArgs) -> anyhow::Result<ExitCode> {
    let catalog = args.source.data.catalog()?;
    let names = match args.name.or(args.source.project) {
        Some(name) => vec![name],
        None => catalog.projects()?,
    };
    if names.is_empty() {
        return Err(Error::NoProjects(catalog.folder().to_owned()).into());
    }
    let (mut status, mut out) = (ExitCode::SUCCESS, stdout());
    for name in names {
        match open(&catalog, &name).and_then(|snapshot| snapshot.check()) {
            Ok(()) => writeln!(out, "{name}: ok").and_then(|()| out.flush())?,
            Err(error) => {
                say!("error: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

fn describe(snapshot: &Snapshot) -> String {
    let summary = snapshot.summary();
    format!(
        "LLVM {}, {}, {}, {}, {}, indexed {} ago",
        summary.dialect,
        count(summary.files, "file"),
        count(summary.records, "record"),
        count(summary.errors, "error"),
        HumanBytes(snapshot.size()),
        HumanDuration(snapshot.indexed_at().elapsed().unwrap_or_default()),
    )
}
