//! `tdgrok defs`, `refs` and `search`: each prints `path:line:column: text`, or JSON.
//!
//! As with grep, finding nothing is status 1.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::json;
use tdgrok_store::{Excerpt, Hit, LinePage, Paging, Place, Query, ReferenceQuery, SearchFields};

use crate::options::Project;
use crate::output::{count, plain, print_json, stdout};

/// One `def` can make thousands of records, and a line has room for only so many names.
const NAMES_SHOWN: usize = 10;

#[derive(clap::Args)]
pub(crate) struct DefsArgs {
    /// A symbol's name, written or computed, with or without its scope: `Class::argument`
    name: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Project,
}

#[derive(clap::Args)]
pub(crate) struct RefsArgs {
    #[command(flatten)]
    symbol: DefsArgs,
    /// Only the references in this file
    #[arg(long)]
    path: Option<String>,
    /// Print at most this many [default: all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(clap::Args)]
pub(crate) struct SearchArgs {
    /// Words, "phrases", /regexes/ and filters such as defs:, path: and isa:
    #[arg(required = true)]
    query: Vec<String>,
    /// Print at most this many lines [default: all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Project,
}

pub(crate) fn defs(args: DefsArgs) -> anyhow::Result<ExitCode> {
    let snapshot = args.project.snapshot()?;
    let name = args.name.trim();
    let symbols = snapshot.symbol_table().named(name)?;
    if symbols.is_empty() {
        return Err(snapshot.symbol_table().unknown_name("symbol", name).into());
    }
    if args.json {
        let mut described = Vec::new();
        for symbol in &symbols {
            let mut entry = json!(symbol);
            entry["generated_from"] = json!(snapshot.cross_references().generated_from(symbol.id)?);
            described.push(entry);
        }
        print_json(&json!({ "symbols": described }))?;
        return Ok(ExitCode::SUCCESS);
    }
    let lines: Vec<_> = symbols.iter().map(|it| (it.file, it.definition.line)).collect();
    let mut out = stdout();
    for (symbol, line) in symbols.iter().zip(snapshot.sources().lines(&lines)?) {
        let start = line.find(&symbol.name).unwrap_or(0);
        write_excerpt(&mut out, &symbol.definition, &Excerpt::around(&line, start..start))?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn refs(RefsArgs { symbol: args, path, limit }: RefsArgs) -> anyhow::Result<ExitCode> {
    let snapshot = args.project.snapshot()?;
    let name = args.name.trim();
    let symbols = snapshot.cross_references().query_for_name(name)?.symbols;
    if symbols.is_empty() {
        return Err(snapshot.symbol_table().unknown_name("symbol", name).into());
    }
    let file = path.map(|path| snapshot.sources().file(&path)).transpose()?.map(|file| file.id);
    let query = ReferenceQuery { symbols, file, file_kind: None };
    let mut page =
        snapshot.cross_references().references(&query, limit.map_or(Paging::ALL, Paging::first))?;
    if args.json {
        let refs = page.items.iter().map(|it| {
            let Place { path, line, column } = &it.place;
            json!({
                "path": path, "line": line, "column": column,
                "role": it.role, "symbol": it.symbol, "text": it.excerpt.text,
            })
        });
        let (total, next) = (page.total, page.next.map(|next| next.to_string()));
        print_json(&json!({ "total": total, "next": next, "refs": refs.collect::<Vec<_>>() }))?;
    } else {
        page.items.dedup_by(|next, kept| next.place == kept.place);
        let mut out = stdout();
        page.items.iter().try_for_each(|it| write_excerpt(&mut out, &it.place, &it.excerpt))?;
        out.flush()?;
    }
    Ok(conclude(page.total, page.next, "reference"))
}

pub(crate) fn search(args: SearchArgs) -> anyhow::Result<ExitCode> {
    let snapshot = args.project.snapshot()?;
    let query = Query::parse(&SearchFields::full(args.query.join(" ")))?;
    let page = LinePage { start: 0, count: args.limit.unwrap_or(usize::MAX), path: None };
    let results = snapshot.search().lines(&query, page)?;
    if args.json {
        print_json(&results)?;
    } else {
        let mut out = stdout();
        for hit in &results.hits {
            let place =
                Place { path: hit.path.as_str().into(), line: hit.line, column: hit.column };
            let line = format_line(&place, &hit.text, [hit.cut_start, hit.cut_end]);
            writeln!(out, "{line}{}", plain(&computed_names(hit, &query)))?;
        }
        out.flush()?;
    }
    if let Some(reason) = &results.cut_short {
        eprintln!("note: {reason}");
    }
    if results.total == 0 {
        let mut near: Vec<_> =
            results.symbols.first.iter().map(|it| it.symbol.name.clone()).collect();
        near.truncate(5);
        if let Some(name) = query.single_name().filter(|_| near.is_empty()) {
            near = snapshot.symbol_table().nearest_names(name)?;
        }
        if !near.is_empty() {
            eprintln!("note: the nearest names are {}", plain(&near.join(", ")));
        }
    }
    Ok(conclude(results.total, results.next, "matching line"))
}

fn write_excerpt(out: &mut impl Write, place: &Place, excerpt: &Excerpt) -> io::Result<()> {
    writeln!(out, "{}", format_line(place, &excerpt.text, [excerpt.cut_before, excerpt.cut_after]))
}

fn format_line(place: &Place, text: &str, cuts: [bool; 2]) -> String {
    let [before, after] = cuts.map(|is_cut| if is_cut { "…" } else { "" });
    plain(&format!("{place}: {before}{text}{after}"))
}

/// A comment with the matching names that a line makes without spelling them, if there are any.
fn computed_names(hit: &Hit, query: &Query) -> String {
    let computed = hit.defines.iter().filter(|it| it.symbol.definitions == 0);
    let mut names: Vec<&str> = computed.map(|it| it.symbol.name.as_str()).collect();
    names.dedup();
    // Whoever typed the very name knows it already.
    names.retain(|&name| Some(name) != query.single_name());
    let more = if names.len() > NAMES_SHOWN { ", …" } else { "" };
    names.truncate(NAMES_SHOWN);
    if names.is_empty() { String::new() } else { format!("  // makes {}{more}", names.join(", ")) }
}

fn conclude(total: usize, next: Option<usize>, noun: &str) -> ExitCode {
    if total == 0 {
        eprintln!("no {noun}s");
        return ExitCode::FAILURE;
    }
    if let Some(shown) = next {
        eprintln!("note: --limit kept {shown} of {}", count(total, noun));
    }
    ExitCode::SUCCESS
}
