//! `tdgrok patterns`, `explain` and `register`: what the compiler does with a target's records.

use std::io::{self, Read, Write};
use std::process::ExitCode;

use tdgrok_isa::Place;
use tdgrok_isa::manual::{DumpOperand, Pattern, PatternQuestion};
use tdgrok_store::{Paging, Selector};

use crate::options::{OnCpu, OnTarget};
use crate::output::{count, plain, print_json, say, stdout};

#[derive(clap::Args)]
pub(crate) struct PatternsArgs {
    /// An SDNode, an opcode such as RISCVISD::CLMUL, an intrinsic, an instruction, or a whole
    /// `Cannot select` message [default: standard input]
    #[arg(value_name = "NODE")]
    subject: Vec<String>,
    #[command(flatten)]
    on: OnCpu,
    /// Print at most this many [default: all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: OnTarget,
}

#[derive(clap::Args)]
pub(crate) struct ExplainArgs {
    /// MIR, the output of -show-inst, or a crash message [default: standard input]
    text: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: OnTarget,
}

#[derive(clap::Args)]
pub(crate) struct RegisterArgs {
    /// Its name, a way to write it, or its number
    register: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: OnTarget,
}

pub(crate) fn patterns(args: PatternsArgs) -> anyhow::Result<ExitCode> {
    let (snapshot, text) = (args.target.project.snapshot()?, text_or_input(&args.subject)?);
    let (target, features) = (snapshot.roots().named(&args.target.target)?, args.on.features());
    let paging = args.limit.map_or(Paging::ALL, Paging::first);
    let found = snapshot.selector(
        target,
        PatternQuestion::Any(&text),
        [args.on.cpu(), &features],
        paging,
    )?;
    let Selector { list, cpp_lines, .. } = &found;
    let is_cut = list.patterns.len() < list.total;
    if args.json {
        let mut reply = serde_json::to_value(&found)?;
        reply["next"] = is_cut.then(|| list.patterns.len().to_string()).into();
        return Ok(print_json(&reply).map(|()| ExitCode::SUCCESS)?);
    }
    let flags = list.flags.iter().map(|flag| {
        let cause = flag.cause.map(|it| format!(", {it}")).unwrap_or_default();
        let place = flag.pattern.as_ref().map(|it| format!(" at {}", at(it))).unwrap_or_default();
        format!("{} is {}{cause}{place}", list.subject, flag.name)
    });
    let lines = cpp_lines.iter().map(|it| format!("{}: {}", it.place, it.text));
    print_lines(list.patterns.iter().flat_map(pattern_lines).chain(lines).chain(flags))?;
    list.notes.iter().for_each(|note| say!("note: {}", plain(note)));
    if is_cut {
        say!("note: --limit kept {} of {}", list.patterns.len(), count(list.total, "pattern"));
    } else if list.total == 0 {
        say!("note: `{}` has no pattern", plain(&list.subject));
    }
    Ok(ExitCode::SUCCESS)
}

/// As with grep, finding nothing is status 1.
pub(crate) fn explain(args: ExplainArgs) -> anyhow::Result<ExitCode> {
    let dump = args.target.manual()?.explain(&text_or_input(&args.text)?)?;
    if args.json {
        print_json(&dump)?;
    } else {
        let mut instructions = dump.instructions.iter();
        print_lines(dump.names.iter().flat_map(|name| {
            let line = format!(
                "{}: {} is the {} {}",
                at(&name.place),
                name.text,
                name.kind.replace('_', " "),
                name.record
            );
            let own = (name.kind == "instruction").then(|| instructions.next()).flatten();
            [line].into_iter().chain(own.into_iter().flat_map(|it| &it.operands).map(operand_line))
        }))?;
        dump.notes.iter().for_each(|note| say!("note: {}", plain(note)));
    }
    if dump.names.is_empty() {
        say!("nothing in the text is a name of {}", plain(&args.target.target));
    }
    Ok(if dump.names.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

pub(crate) fn register(args: RegisterArgs) -> anyhow::Result<ExitCode> {
    let page = args.target.manual()?.register(&args.register)?;
    if args.json {
        return Ok(print_json(&page).map(|()| ExitCode::SUCCESS)?);
    }
    let dwarf = Vec::from_iter(page.dwarf.iter().map(i64::to_string));
    let lists = [
        ("written as", &page.spellings),
        ("DWARF number", &dwarf),
        ("parts", &page.sub_registers),
        ("part of", &page.super_registers),
        ("overlaps", &page.overlaps),
        ("classes", &page.classes),
        ("saved by", &page.saved_by),
        ("preserved by", &page.preserved_by),
        ("passed in", &page.passed_in),
    ];
    let lists = lists.into_iter().filter(|it| !it.1.is_empty());
    let title = format!(
        "{}: {}, number {}, encoding {}",
        at(&page.source),
        page.name,
        page.number,
        page.encoding
    );
    print_lines(
        [title]
            .into_iter()
            .chain(lists.map(|(what, list)| format!("  {what}: {}", list.join(", ")))),
    )?;
    Ok(ExitCode::SUCCESS)
}

fn text_or_input(words: &[String]) -> io::Result<String> {
    if !words.is_empty() {
        return Ok(words.join(" "));
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn pattern_lines(pattern: &Pattern) -> Vec<String> {
    let unmet = pattern.unmet.iter().map(|it| match it.condition.as_str() {
        "" => format!("{} fails", it.predicate),
        condition => format!("{} fails, which needs {condition}", it.predicate),
    });
    let mattr = pattern.mattr.iter().map(|it| format!("try -mattr={it}"));
    let facts = [
        ("types", pattern.types.join(" or ")),
        ("complexity", pattern.complexity.to_string()),
        ("if", pattern.predicates.join(", ")),
        ("C++ decides", pattern.decided_by_cpp.join(", ")),
    ];
    let facts = facts
        .into_iter()
        .filter(|it| !it.1.is_empty())
        .map(|(what, text)| format!("{what} {text}"));
    let title = format!("{}: {} -> {}", at(&pattern.place), pattern.source, pattern.result);
    vec![title, format!("  {}", Vec::from_iter(facts.chain(unmet).chain(mattr)).join("; "))]
}

fn operand_line(operand: &DumpOperand) -> String {
    let DumpOperand { index, name, r#type, value, register, .. } = operand;
    let declared = if name.is_empty() { "one more".to_owned() } else { format!("{type}:${name}") };
    let value =
        register.as_ref().or(value.as_ref()).map(|it| format!(" = {it}")).unwrap_or_default();
    format!("  operand {index}: {declared}{value}")
}

fn at(Place { path, line, column }: &Place) -> String {
    format!("{path}:{line}:{column}")
}

fn print_lines(mut lines: impl Iterator<Item = String>) -> io::Result<()> {
    let mut out = stdout();
    lines.try_for_each(|line| writeln!(out, "{}", plain(&line)))?;
    out.flush()
}
