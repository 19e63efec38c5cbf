//! `tdgrok cpus`, `features`, `users` and `records`: lists to read, or to take as JSON or CSV.

use std::io::Write;
use std::process::ExitCode;

use serde::Serialize;
use serde_json::Value;
use tdgrok_store::{Paging, Query, SearchFields};

use crate::options::{OnCpu, OnTarget, Project, RecordsTarget};
use crate::output::{plain, print_json, say, stdout};

#[derive(clap::Args)]
struct Format {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print CSV, with a row of headings
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

#[derive(clap::Args)]
pub(crate) struct CpusArgs {
    /// Only the CPUs that have this feature
    #[arg(long)]
    feature: Option<String>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    target: OnTarget,
}

#[derive(clap::Args)]
pub(crate) struct FeaturesArgs {
    #[command(flatten)]
    on: OnCpu,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    target: OnTarget,
}

#[derive(clap::Args)]
pub(crate) struct UsersArgs {
    /// A record's name
    record: String,
    #[command(flatten)]
    target: RecordsTarget,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    project: Project,
}

#[derive(clap::Args)]
pub(crate) struct RecordsArgs {
    /// A query of `search`, such as `isa:Instruction field:isCall=1`
    #[arg(required = true)]
    query: Vec<String>,
    /// The fields to print; `flags` is an instruction's, with those that are inferred
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',')]
    fields: Vec<String>,
    /// Only this target's records, as `target:` in the query
    #[arg(long, short)]
    target: Option<String>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    project: Project,
}

pub(crate) fn cpus(args: CpusArgs) -> anyhow::Result<ExitCode> {
    let manual = args.target.manual()?;
    let (cpus, models) =
        (manual.cpus("", args.feature.as_deref().unwrap_or_default())?, manual.isa().models());
    let rows = cpus.iter().map(|cpu| {
        let model = models.iter().find(|it| it.cpus.contains(&cpu.name)).map(|it| it.name.clone());
        vec![
            cpu.name.clone(),
            model.unwrap_or_default(),
            cpu.mnemonics.to_string(),
            cpu.features.join(" "),
        ]
    });
    args.format.print("cpus", &cpus, &["name", "model", "mnemonics", "features"], rows)
}

pub(crate) fn features(args: FeaturesArgs) -> anyhow::Result<ExitCode> {
    let manual = args.target.manual()?;
    let features =
        manual.features("", manual.chosen_processor(args.on.cpu(), &args.on.features())?.as_ref());
    let rows = features.iter().map(|it| {
        vec![it.name.clone(), it.record.clone(), it.description.clone(), it.implies.join(" ")]
    });
    args.format.print("features", &features, &["name", "record", "description", "implies"], rows)
}

pub(crate) fn users(args: UsersArgs) -> anyhow::Result<ExitCode> {
    let snapshot = args.project.snapshot()?;
    let record = snapshot.evaluations().record(args.record.trim(), args.target.name())?;
    let target = snapshot.roots().named(&record.target)?;
    let users = snapshot.evaluations().users(&record.name, target, Paging::ALL)?.items;
    if args.target.name().is_none() && !record.other_targets.is_empty() {
        say!("note: these are in {}; choose another with --target", plain(&record.target));
    }
    let rows =
        users.iter().map(|it| vec![it.record.clone(), it.field.clone(), it.readable.clone()]);
    args.format.print("users", &users, &["record", "field", "readable"], rows)
}

pub(crate) fn records(args: RecordsArgs) -> anyhow::Result<ExitCode> {
    let snapshot = args.project.snapshot()?;
    let target = args.target.as_deref().map(|name| snapshot.roots().named(name)).transpose()?;
    let scope = target.map(|it| format!(" target:\"{}\"", it.name)).unwrap_or_default();
    let query = Query::parse(&SearchFields::full(format!("({}){scope}", args.query.join(" "))))?;
    let fields = Vec::from_iter(args.fields.iter().map(|it| it.trim().to_owned()));
    let records = snapshot.record_table(&query, &fields, Paging::ALL)?.items;
    let headings =
        Vec::from_iter(["name", "target"].into_iter().chain(fields.iter().map(String::as_str)));
    let rows = records.iter().map(|it| {
        [it.name.clone(), it.target.clone()]
            .into_iter()
            .chain(fields.iter().map(|name| cell(&it.fields[name])))
            .collect()
    });
    args.format.print("records", &records, &headings, rows)
}

impl Format {
    /// The plain form has a tab between cells, and no headings. As with grep, finding nothing is status 1.
    fn print(
        &self,
        member: &str,
        items: &[impl Serialize],
        headings: &[&str],
        mut rows: impl Iterator<Item = Vec<String>>,
    ) -> anyhow::Result<ExitCode> {
        if self.json {
            print_json(&serde_json::json!({ "total": items.len(), member: items }))?;
        } else if self.csv {
            let mut out = csv::Writer::from_writer(stdout());
            out.write_record(headings)?;
            rows.try_for_each(|row| out.write_record(row))?;
            out.flush()?;
        } else {
            let (mut out, one_cell) =
                (stdout(), |it: &String| plain(&it.replace(['\t', '\n'], " ")));
            rows.try_for_each(|row| {
                writeln!(out, "{}", Vec::from_iter(row.iter().map(one_cell)).join("\t"))
            })?;
            out.flush()?;
        }
        if items.is_empty() {
            say!("no {member}");
        }
        Ok(if items.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(cell)).join(", ")),
        other => other.to_string(),
    }
}
