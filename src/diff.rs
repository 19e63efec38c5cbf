//! `tdgrok diff`: two projects, compared by records and fields.

use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;
use tdgrok_store::{Change, Diff, DiffFilter, DiffTotals, Paging, RecordDiff};

use crate::options::{Data, open};
use crate::output::{count, plain, stdout};

/// How many records are spelled out at a time.
const BATCH: usize = 2_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The project to compare from, such as upstream or an earlier release
    old: String,
    /// The project to compare to
    new: String,
    /// Only this record or, if there is none, those whose names contain it
    record: Option<String>,
    /// Compare only this target [default: every instruction set]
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
    /// Print a line of JSON for each target
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: Data,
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

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let catalog = args.data.catalog()?;
    let (old, new) = (open(&catalog, &args.old)?, open(&catalog, &args.new)?);
    let filter = DiffFilter {
        record: args.record.as_deref().unwrap_or_default(),
        class: args.class.as_deref().unwrap_or_default(),
        field: args.field.as_deref().unwrap_or_default(),
        change: None,
        counts_new_fields: args.new_fields,
    };
    let pairs = match &args.target {
        Some(name) => vec![[Some(old.roots().named(name)?), Some(new.roots().named(name)?)]],
        None => old.roots().paired_with(new.roots()),
    };
    let is_narrowed = args.record.is_some() || args.class.is_some() || args.field.is_some();

    let mut out = stdout();
    let (mut has_compared, mut refusal) = (false, None);
    for pair in pairs {
        let (target, only_in) = match pair {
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
        has_compared = true;
        let totals = diff.as_ref().map(|diff| &diff.totals);
        let mut report = TargetReport { target: &target.name, only_in, totals, records: vec![] };
        let listed = diff.as_ref().filter(|_| !args.summary);
        if args.json {
            report.records = listed.map(|diff| diff.records(Paging::ALL).items).unwrap_or_default();
            serde_json::to_writer(&mut out, &report).map_err(io::Error::from)?;
            writeln!(out)?;
        } else {
            listed.map_or(Ok(()), |diff| print_records(&mut out, diff))?;
            print_totals(&mut out, &report, args.summary)?;
        }
    }
    out.flush()?;
    match refusal {
        _ if has_compared => Ok(ExitCode::SUCCESS),
        Some(error) => Err(error.into()),
        None => anyhow::bail!("no record of a target that both projects have fits"),
    }
}

fn is_of_nothing(totals: &DiffTotals) -> bool {
    totals.added + totals.removed + totals.changed + totals.unchanged == 0
}

fn print_records(out: &mut impl Write, diff: &Diff) -> io::Result<()> {
    let mut next = Some(0);
    while let Some(offset) = next {
        let page = diff.records(Paging { offset, limit: BATCH });
        for record in &page.items {
            let Some(side) = record.new.as_ref().or(record.old.as_ref()) else { continue };
            let change = record.change.as_str();
            writeln!(out, "{}", plain(&format!("{}: {change} {}", side.place, record.name)))?;
            for field in &record.fields {
                let values: Vec<&str> =
                    field.old.iter().chain(&field.new).map(|it| &**it).collect();
                let line =
                    format!("  {} {}: {}", sign(field.change), field.name, values.join(" -> "));
                writeln!(out, "{}", plain(&line))?;
            }
        }
        next = page.next;
    }
    Ok(())
}

fn print_totals(out: &mut impl Write, report: &TargetReport, by_field: bool) -> io::Result<()> {
    let target = plain(report.target);
    let Some(DiffTotals { added, removed, changed, unchanged, fields, .. }) = report.totals else {
        return writeln!(out, "{target}: only in {}", report.only_in.unwrap_or_default());
    };
    writeln!(
        out,
        "{target}: {added} added, {removed} removed, {changed} changed, {unchanged} unchanged"
    )?;
    for field in fields.iter().filter(|_| by_field) {
        let records = count(field.records, "record");
        writeln!(out, "  {} {}: {records}", sign(field.change), plain(&field.name))?;
    }
    Ok(())
}

fn sign(change: Change) -> char {
    match change {
        Change::Added => '+',
        Change::Removed => '-',
        Change::Changed => '~',
    }
}
