//! `tdgrok diff`: two projects or revisions, compared as their backends would see them.

mod sides;
mod text;

use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;
use tdgrok_store::{DiffFilter, DiffTotals, Paging, RecordDiff, Snapshot, Target};

use self::sides::Sides;
use self::text::Printer;
pub(crate) use self::text::changed_field;
use crate::output::{say, stdout};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    sides: Sides,
    /// Only this record or, if there is none, those whose names contain it
    record: Option<String>,
    /// Compare only this target, and the roots that extend it [default: every root]
    #[arg(long, short)]
    target: Option<String>,
    /// Only records that derive from this class
    #[arg(long)]
    class: Option<String>,
    /// Compare only this field
    #[arg(long)]
    field: Option<String>,
    /// Also list records that only gained or lost fields
    #[arg(long)]
    new_fields: bool,
    /// Print only the counts, of records and by field
    #[arg(long)]
    summary: bool,
    /// Exit with status 1 if a backend could tell the projects apart
    #[arg(long)]
    exit_code: bool,
    /// Print a line of JSON for each target
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct TargetReport<'a> {
    target: &'a str,
    /// `None` for a target that both projects have.
    only_in: Option<&'a str>,
    #[serde(flatten)]
    totals: Option<&'a DiffTotals>,
    records: Vec<RecordDiff>,
}

/// A root as each project has it. A main one is reported even if it is the same in both.
struct Subject<'a> {
    pair: [Option<&'a Target>; 2],
    is_main: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Some((_folder, [old, new])) = args.sides.open(args.target.as_deref())? else {
        say!("No root reads a file that differs. Not compared: {}.", DiffTotals::NOT_COVERED);
        return Ok(ExitCode::SUCCESS);
    };
    let filter = DiffFilter {
        record: args.record.as_deref().unwrap_or_default(),
        class: args.class.as_deref().unwrap_or_default(),
        field: args.field.as_deref().unwrap_or_default(),
        change: None,
        counts_new_fields: args.new_fields,
    };
    let is_narrowed = args.record.is_some() || args.class.is_some() || args.field.is_some();

    let (mut out, mut printer) = (stdout(), Printer::new(args.summary));
    let (mut has_compared, mut differs, mut refusal) = (false, false, None);
    for Subject { pair, is_main } in subjects(&old, &new, args.target.as_deref())? {
        let (target, only_in) = match pair {
            [Some(before), Some(after)] if !is_main && old.has_same_root(&new, [before, after]) => {
                continue;
            }
            [Some(_), Some(target)] => (target, None),
            [Some(target), None] if !is_narrowed => (target, Some(old.project())),
            [None, Some(target)] if !is_narrowed => (target, Some(new.project())),
            _ => continue,
        };
        let diff = only_in
            .is_none()
            .then(|| old.evaluations().diff(new.evaluations(), &target.name, filter))
            .transpose();
        // A class, field or record need not be in every target.
        let diff = match diff {
            Ok(Some(diff)) if is_narrowed && is_of_nothing(&diff.totals) => continue,
            Err(error @ tdgrok_store::Error::UnknownName { .. }) => {
                refusal.get_or_insert(error);
                continue;
            }
            diff => diff?,
        };
        let totals = diff.as_ref().map(|diff| &diff.totals);
        let root_differs = totals.is_none_or(|totals| totals.differs);
        (has_compared, differs) = (true, differs || root_differs);
        if !args.json {
            printer.root(
                &mut out,
                &target.name,
                diff.as_ref().ok_or(only_in.unwrap_or_default()),
                is_main,
            )?;
        } else if is_main || root_differs {
            let listed = diff.as_ref().filter(|_| !args.summary);
            let records = listed.map(|diff| diff.records(Paging::ALL).items).unwrap_or_default();
            let report = TargetReport { target: &target.name, only_in, totals, records };
            serde_json::to_writer(&mut out, &report).map_err(io::Error::from)?;
            writeln!(out)?;
        }
    }
    match refusal {
        _ if has_compared => {}
        Some(error) => return Err(error.into()),
        None => anyhow::bail!("no record of a target that both projects have fits"),
    }
    if !differs && !args.json {
        let those = if is_narrowed { "these records" } else { "them" };
        writeln!(
            out,
            "No backend could tell {those} apart. Not compared: {}.",
            DiffTotals::NOT_COVERED
        )?;
    }
    out.flush()?;
    Ok(if args.exit_code && differs { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// The instruction sets or the named root, and then the other roots that go with those.
fn subjects<'a>(
    old: &'a Snapshot,
    new: &'a Snapshot,
    target: Option<&str>,
) -> anyhow::Result<Vec<Subject<'a>>> {
    let main = match target {
        Some(name) => vec![[Some(old.roots().named(name)?), Some(new.roots().named(name)?)]],
        None => old.roots().paired_with(new.roots()),
    };
    let is_known =
        |root: &&Target| main.iter().flatten().flatten().any(|it| std::ptr::eq(*it, *root));
    let extends = |root: &&Target| {
        main.iter()
            .flatten()
            .flatten()
            .any(|it| it.target_record.is_some() && it.target_record == root.target_record)
    };
    let mut others = old.roots().all_paired_with(new.roots());
    others.retain(|pair| {
        !pair.iter().flatten().any(is_known)
            && (target.is_none() || pair.iter().flatten().any(extends))
    });
    let others = others.into_iter().map(|pair| Subject { pair, is_main: false });
    Ok(main.iter().map(|&pair| Subject { pair, is_main: true }).chain(others).collect())
}

fn is_of_nothing(totals: &DiffTotals) -> bool {
    totals.added + totals.removed + totals.changed + totals.unchanged == 0
}
