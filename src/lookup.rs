//! `tdgrok defs`, `refs` and `search`: each prints `path:line:column: text`, or JSON.
//!
//! As with grep, finding nothing is status 1.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::json;
use tdgrok_store::{
    Excerpt, LinePage, Paging, Place, Query, ReferenceQuery, SearchFields, SymbolMatch,
};

use crate::options::Project;
use crate::output::{count, plain, print_json, say, stdout};

#[derive(clap::Args)]
pub(crate) struct DefsArgs {
    /// A symbol's name, with or without its scope, or what IR, C++ or a command line calls a record:
    /// `Class::argument`, `arith.addi`, `-Wshadow`
    #[arg(allow_hyphen_values = true)]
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
    if let Some(caveat) = snapshot.cross_references().caveat(&query)? {
        say!("note: {caveat}");
    }
    Ok(conclude(page.total, page.next, "reference"))
}

pub(crate) fn search(args: SearchArgs) -> anyhow::Result<ExitCode> {
    let snapshot = args.project.snapshot()?;
    let query = Query::parse(&SearchFields::full(args.query.join(" ")))?;
    let page = LinePage { start: 0, count: args.limit.unwrap_or(usize::MAX), path: None };
    let mut results = snapshot.search().lines(&query, page)?;
    if results.symbols.first.len() < results.symbols.total {
        results.symbols.first = snapshot.search().symbols(&query, Paging::ALL)?.items;
    }
    if args.json {
        print_json(&results)?;
    } else {
        let (mut out, computed) = (stdout(), computed_names(&results.symbols.first, &query));
        for hit in &results.hits {
            let place =
                Place { path: hit.path.as_str().into(), line: hit.line, column: hit.column };
            let line = format_line(&place, &hit.text, [hit.cut_start, hit.cut_end]);
            match computed.get(&(hit.path.as_str(), hit.line)) {
                Some(names) => names
                    .iter()
                    .try_for_each(|it| writeln!(out, "{line}  // makes {}", plain(it)))?,
                None => writeln!(out, "{line}")?,
            }
        }
        // A pattern can match computed names, though no line spells them.
        if results.total == 0 {
            let symbols = results
                .symbols
                .first
                .iter()
                .map(|it| &it.symbol)
                .take(args.limit.unwrap_or(usize::MAX));
            let lines: Vec<_> = symbols.clone().map(|it| (it.file, it.definition.line)).collect();
            for (symbol, line) in symbols.zip(snapshot.sources().lines(&lines)?) {
                let Excerpt { text, cut_before, cut_after, .. } = Excerpt::around(&line, 0..0);
                let line = format_line(&symbol.definition, &text, [cut_before, cut_after]);
                writeln!(out, "{line}  // makes {}", plain(&symbol.name))?;
            }
        }
        out.flush()?;
    }
    if let Some(reason) = &results.cut_short {
        say!("note: {reason}");
    }
    let total = if results.total == 0 { results.symbols.total } else { results.total };
    if let Some(name) = query.single_name().filter(|_| total == 0) {
        let near = snapshot.symbol_table().nearest_names(name)?;
        if !near.is_empty() {
            say!("note: the nearest names are {}", plain(&near.join(", ")));
        }
    }
    Ok(conclude(total, results.next, "matching line"))
}

fn write_excerpt(out: &mut impl Write, place: &Place, excerpt: &Excerpt) -> io::Result<()> {
    writeln!(out, "{}", format_line(place, &excerpt.text, [excerpt.cut_before, excerpt.cut_after]))
}

fn format_line(place: &Place, text: &str, cuts: [bool; 2]) -> String {
    let [before, after] = cuts.map(|is_cut| if is_cut { "…" } else { "" });
    plain(&format!("{place}: {before}{text}{after}"))
}

/// The matching names that each line makes without spelling them. Each gets a row of its own.
fn computed_names<'a>(
    symbols: &'a [SymbolMatch],
    query: &Query,
) -> BTreeMap<(&'a str, u32), Vec<&'a str>> {
    let mut names = BTreeMap::<_, Vec<&str>>::new();
    for SymbolMatch { symbol, .. } in symbols {
        // Whoever typed the very name knows it already.
        if symbol.definitions == 0 && query.single_name() != Some(&symbol.name) {
            let Place { path, line, .. } = &symbol.definition;
            names.entry((&**path, *line)).or_default().push(&symbol.name);
        }
    }
    names
}

fn conclude(total: usize, next: Option<usize>, noun: &str) -> ExitCode {
    if total == 0 {
        say!("no {noun}s");
        return ExitCode::FAILURE;
    }
    if let Some(shown) = next {
        say!("note: --limit kept {shown} of {}", count(total, noun));
    }
    ExitCode::SUCCESS
}
