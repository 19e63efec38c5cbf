//! `tdgrok show`: where a record came from, and why each field has its value.

use std::io::Write;
use std::process::ExitCode;

use tdgrok_store::{Error, FieldView, FrameView, RecordView};

use crate::options::{Project, RecordsTarget};
use crate::output::{plain, print_json, say, stdout};

/// A record of MLIR's base classes is in hundreds of roots.
const TARGETS_SHOWN: usize = 30;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A record's name, written, computed or anonymous
    record: String,
    /// Show only these fields, each with its whole history
    #[arg(value_name = "FIELD")]
    fields: Vec<String>,
    #[command(flatten)]
    target: RecordsTarget,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Project,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut record =
        args.project.snapshot()?.evaluations().record(args.record.trim(), args.target.name())?;
    if let Some(unknown) = args.fields.iter().find(|name| record.field(name).is_none()) {
        let known = record.fields.iter().map(|field| field.name.as_str());
        return Err(Error::unknown("field", unknown, known).into());
    }
    record.fields.retain(|field| args.fields.is_empty() || args.fields.contains(&field.name));
    if args.json {
        print_json(&record)?;
    } else {
        let mut out = stdout();
        let mut lines = heading(&record);
        for field in &record.fields {
            lines.push(value(field));
            if !args.fields.is_empty() {
                lines.extend(history(field));
            }
        }
        lines.iter().try_for_each(|line| writeln!(out, "{}", plain(line)))?;
        out.flush()?;
    }
    if args.target.name().is_none() && !record.other_targets.is_empty() {
        let (some, rest) =
            record.other_targets.split_at(record.other_targets.len().min(TARGETS_SHOWN));
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        let others = plain(&some.join(", ")) + &more;
        say!("note: this is {}'s; choose another with --target: {others}", record.target);
    }
    Ok(ExitCode::SUCCESS)
}

fn heading(record: &RecordView) -> Vec<String> {
    let place = &record.symbol.definition;
    let parents = record.parents.join(", ");
    let separator = if parents.is_empty() { "" } else { " : " };
    let siblings: Vec<&str> = record.siblings.iter().map(|it| it.record.as_str()).collect();
    let facts = [
        ("is", (record.readable != record.name).then(|| record.readable.clone())),
        ("made for", record.made_for.clone()),
        ("opcode", record.opcode.map(|opcode| opcode.to_string())),
        ("pseudo", record.pseudo.clone()),
        ("siblings", (!siblings.is_empty()).then(|| siblings.join(", "))),
    ];
    let facts =
        facts.into_iter().filter_map(|(what, it)| Some(format!("{place}:   {what} {}", it?)));
    let title = format!("{place}: def {}{separator}{parents}", record.name);
    [title].into_iter().chain(facts).chain(record.origin.iter().map(frame)).collect()
}

fn frame(FrameView { kind, place, label, bindings, .. }: &FrameView) -> String {
    let bindings: Vec<_> =
        bindings.iter().map(|it| format!("{} = {}", it.name, it.value)).collect();
    let bindings = bindings.join(", ");
    let source = match *kind {
        "multiclass_parent" => format!("the parent multiclass {label}"),
        "class_value" => format!("a use of the class {label}"),
        _ if label == kind => label.clone(),
        _ => format!("{kind} {label}"),
    };
    match (label == kind, bindings.is_empty()) {
        (_, true) => format!("{place}:   from {source}"),
        (true, false) => format!("{place}:   from {source} {bindings}"),
        (false, false) => format!("{place}:   from {source}<{bindings}>"),
    }
}

fn value(field: &FieldView) -> String {
    let value = field.readable.as_ref().unwrap_or(&field.value);
    format!("{}: {} {} = {value};", field.set_at, field.type_name, field.name)
}

fn history(field: &FieldView) -> Vec<String> {
    let own = field.history.iter().map(|step| (String::new(), &field.name, step));
    let copied = field.copied_from.iter().map(|copy| {
        (format!("copied from {}, where it is ", copy.readable), &copy.field, &copy.assignment)
    });
    let mut lines = Vec::new();
    for (lead, name, step) in own.chain(copied) {
        let bits = step.bits.as_ref().map(|bits| format!("{{{bits}}}")).unwrap_or_default();
        let (place, kind) = (&step.place, step.kind);
        let owner = match &step.owner {
            owner if owner.is_empty() => "by an enclosing `let ... in`".to_owned(),
            owner => format!("in {owner}"),
        };
        lines.push(format!("{place}:   {lead}{kind} {owner}: {name}{bits} = {}", step.value));
        let hops = step.passed.iter();
        lines.extend(
            hops.map(|it| format!("{}:     given {} = {}", it.place, it.parameter, it.value)),
        );
    }
    lines
}
