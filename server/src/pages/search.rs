//! `/search` and `/s`: the symbols and lines that match a query.

use std::sync::Arc;

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use tdgrok_isa::manual::looks_like_dump;
use tdgrok_store::{FilePage, Paging, Reason, Snapshot, SymbolKind, SymbolMatch};

use crate::addresses::{
    Addresses, Destination, ExplainParams, Links, SearchParams, SearchedProjects, sort_order,
};
use crate::error::{Error, QueryFault, Result};
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::hits::{FileHits, Namesakes};
use crate::parts::lists::Relative;
use crate::parts::{LabelledLink, Pager};
use crate::queries::search::{self, SearchResults};
use crate::queries::targets;
use crate::request::{QueryLists, Routes, SearchQuery, SiteContext, costly};

const FILES_PER_PAGE: usize = 25;
const MOST_FILES_PER_PAGE: usize = 1_000;
const DEFINITIONS_PER_PAGE: usize = 500;
const LINES_PER_FILE: usize = 10;
/// How many matching symbols are in view above the lines; the others are a click away.
const SYMBOLS_IN_VIEW: usize = 12;

#[derive(Template)]
#[template(path = "search.html")]
struct SearchPage<'a> {
    action: String,
    help: String,
    params: &'a SearchParams,
    projects: &'a [&'a str],
    searches_several: bool,
    fault: Option<MarkedQuery>,
    results: Option<Results<'a>>,
}

struct Results<'a> {
    total: usize,
    cut_short: Option<String>,
    symbol_total: usize,
    symbols: Vec<Definition<'a>>,
    /// The address of all the definitions, if these are only the first.
    all_symbols: Option<String>,
    files: Vec<FileHits<'a>>,
    nearest: Vec<LabelledLink>,
    all_lines: Option<String>,
    pager: Pager,
}

struct Definition<'a> {
    links: Links<'a>,
    found: SymbolMatch,
    /// Its qualified name or, for an anonymous record, its class and arguments.
    label: String,
}

/// A bad query, with the part at fault marked.
struct MarkedQuery {
    message: String,
    field: &'static str,
    text: Markup,
}

pub(super) fn routes() -> Routes {
    Routes::new().route("/search", costly(handle)).route("/s", costly(handle_shortcut))
}

/// `/s` goes straight to a definition that is the only one.
fn handle_shortcut(
    context: SiteContext,
    SearchQuery(params): SearchQuery<SearchParams>,
    QueryLists(SearchedProjects { names }): QueryLists<SearchedProjects>,
) -> Result<Response> {
    let mut places = Vec::new();
    if params.filled().map(|(field, _)| field).eq(["defs"]) {
        for snapshot in context.projects.select(&names)? {
            for symbol in snapshot.symbol_table().named(params.defs.trim())? {
                let url = context.links_in(snapshot).place(&symbol.definition);
                places.extend(std::iter::repeat_n(url, symbol.definitions.max(1) as usize));
            }
        }
    }
    match places.as_slice() {
        [only] => Ok((StatusCode::FOUND, Redirect::to(only)).into_response()),
        _ => search_page(&context, params, &names),
    }
}

fn handle(
    context: SiteContext,
    SearchQuery(params): SearchQuery<SearchParams>,
    QueryLists(SearchedProjects { names }): QueryLists<SearchedProjects>,
) -> Result<Response> {
    search_page(&context, params, &names)
}

fn search_page(context: &SiteContext, params: SearchParams, names: &[String]) -> Result<Response> {
    let snapshots = context.projects.select(names)?;
    let projects: Vec<&str> = names.iter().map(String::as_str).collect();
    let addresses = &context.app.addresses;
    if looks_like_dump(&params.full)
        && let Some(page) = explanation(context, &snapshots, &params, true)?
    {
        return Ok(page);
    }
    let mut page = SearchPage {
        action: addresses.url(Destination::Search(&[], &SearchParams::default())),
        help: addresses.url(Destination::Help),
        params: &params,
        projects: &projects,
        searches_several: snapshots.len() > 1,
        fault: None,
        results: None,
    };

    if params.filled().next().is_some() {
        let paging = Paging {
            offset: params.start.unwrap_or(0),
            limit: params.n.unwrap_or(FILES_PER_PAGE).clamp(1, MOST_FILES_PER_PAGE),
        };
        let results = params.query().and_then(|query| {
            let found = find(context, names, &params, &query, paging)?;
            Results::new(context, &page, &query, found, paging)
        });
        match results {
            Ok(results) => page.results = Some(results),
            Err(error) => match &error.problem().query {
                Some(fault) => page.fault = Some(MarkedQuery::new(&params, fault)),
                None => return Err(error),
            },
        }
    }

    let is_fruitless = page.results.as_ref().is_none_or(|it| it.total + it.symbol_total == 0);
    if is_fruitless
        && params.full.contains(['$', '['])
        && let Some(page) = explanation(context, &snapshots, &params, false)?
    {
        return Ok(page);
    }
    let status = if page.fault.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    let title = format!("Search {}", params.spelled());
    let target =
        params.query().ok().and_then(|it| it.target().map(str::to_owned)).or(params.target.clone());
    let page = Page { query: params.in_one_box(), target, ..Page::new(title.trim_end(), &page)? };
    let project = snapshots.first().filter(|_| snapshots.len() == 1).map(|it| it.as_ref());
    let switch = |other: &str| addresses.url(Destination::Search(&[other], &params.question()));
    Ok((status, context.page_about(project, page, switch)?).into_response())
}

/// Leads to the page that explains a dump, in the first project that has a name of it. Unless the
/// text surely is one, that name must be all of it, as `$x19` is.
fn explanation(
    context: &SiteContext,
    snapshots: &[&Arc<Snapshot>],
    params: &SearchParams,
    is_surely_dump: bool,
) -> Result<Option<Response>> {
    let text = params.full.trim();
    for &snapshot in snapshots.iter().filter(|_| params.filled().count() == 1) {
        let came_from = params.target.as_ref().and_then(|name| snapshot.roots().named(name).ok());
        let came_from = came_from.filter(|it| it.isa.is_some());
        let fallback = targets::default_target(snapshot).filter(|_| is_surely_dump);
        let names_in =
            |target| Ok::<_, Error>(snapshot.evaluations().manual(target)?.explain(text)?.names);
        let likeliest = targets::likeliest_for_dump(snapshot, text)?;
        // A name or two can be several targets', so a short text stays with the reader's own.
        let order =
            if text.contains(' ') { [likeliest, came_from] } else { [came_from, likeliest] };
        for target in order.into_iter().flatten().chain(fallback) {
            if names_in(target)?.iter().any(|it| is_surely_dump || it.text == text) {
                let params = ExplainParams { target: target.name.clone(), text: text.to_owned() };
                return Ok(Some(
                    Redirect::to(&context.links_in(snapshot).explain(&params)).into_response(),
                ));
            }
        }
    }
    Ok(None)
}

fn find<'a>(
    context: &'a SiteContext,
    projects: &[String],
    params: &SearchParams,
    query: &tdgrok_store::Query,
    paging: Paging,
) -> Result<SearchResults<'a>> {
    let page = FilePage {
        start: paging.offset,
        count: if params.definitions { 0 } else { paging.limit },
        lines_per_file: LINES_PER_FILE,
        sort: sort_order(params.sort.as_deref())?,
    };
    search::files(&context.projects, projects, query, page)
}

impl<'a> Results<'a> {
    fn new(
        context: &'a SiteContext,
        page: &SearchPage<'_>,
        query: &tdgrok_store::Query,
        found: SearchResults<'a>,
        paging: Paging,
    ) -> Result<Results<'a>> {
        let params = page.params;
        let url = |params: &SearchParams| {
            context.app.addresses.url(Destination::Search(page.projects, params))
        };
        let from = |start| url(&SearchParams { start: Some(start), ..params.clone() });
        let mut results = Results {
            total: found.total,
            cut_short: found.cut_short,
            symbol_total: 0,
            symbols: Vec::new(),
            all_symbols: None,
            files: Vec::new(),
            nearest: Vec::new(),
            all_lines: None,
            pager: Pager::new(paging, found.total, from),
        };

        let is_one_project = found.projects.len() == 1;
        let question = params.question();
        for (snapshot, found_here) in found.projects {
            let target = params.target.as_ref().and_then(|name| snapshot.roots().named(name).ok());
            let links = Links { target, ..context.links_in(snapshot) }.for_query(query);
            let name = query.filtered_name().filter(|_| !found_here.files.is_empty());
            let namesakes = name.map(|name| Namesakes::if_several(snapshot, name)).transpose()?;
            let namesakes = namesakes.unwrap_or_default();
            for file in &found_here.files {
                let more = file.more.then(|| links.matching_lines(&file.path, &question));
                let hits = FileHits::of_hits(links, &file.hits, &file.path, &namesakes)?;
                results.files.push(FileHits { more, names_project: !is_one_project, ..hits });
            }
            let symbols = if params.definitions {
                let offset = paging.offset.saturating_sub(results.symbol_total);
                let limit = DEFINITIONS_PER_PAGE - results.symbols.len();
                snapshot.search().symbols(query, Paging { offset, limit })?.items
            } else {
                found_here.symbols.first.into_iter().filter(|_| paging.offset == 0).collect()
            };
            results.symbol_total += found_here.symbols.total;
            for found in symbols {
                results.symbols.push(Definition::new(links, found)?);
            }
            if is_one_project && found.total > 0 {
                results.all_lines = Some(links.matching_lines("", &question));
            }
            if let Some(name) = params.name().filter(|_| found.total == 0) {
                let near = snapshot.symbol_table().nearest_names(name)?.into_iter();
                results
                    .nearest
                    .extend(near.map(|label| LabelledLink { url: links.search(&label), label }));
            }
        }
        if params.definitions {
            let paging = Paging { limit: DEFINITIONS_PER_PAGE, ..paging };
            results.pager = Pager::new(paging, results.symbol_total, from);
        } else if results.symbols.len() < results.symbol_total {
            results.all_symbols = Some(url(&SearchParams { definitions: true, ..question }));
        }
        Ok(results)
    }

    fn symbols_in_view(&self) -> &[Definition<'a>] {
        &self.symbols[..self.symbols.len().min(SYMBOLS_IN_VIEW)]
    }

    fn other_symbols(&self) -> &[Definition<'a>] {
        &self.symbols[self.symbols_in_view().len()..]
    }
}

impl<'a> Definition<'a> {
    fn new(links: Links<'a>, found: SymbolMatch) -> Result<Definition<'a>> {
        let readable = Relative::new(links, found.symbol.clone())?.readable;
        let label =
            readable.map_or_else(|| format::qualified(&found.symbol), |it| format::shortened(&it));
        Ok(Definition { links, found, label })
    }

    fn kind(&self) -> String {
        let symbol = &self.found.symbol;
        let kind = match (symbol.kind, self.links.target_of(symbol)) {
            (SymbolKind::Def, Some(target)) => format!("record of {}", target.name),
            (SymbolKind::Def, None) => "record of several targets".to_owned(),
            _ => format::kind(symbol),
        };
        // This says why a symbol is listed whose name is not what was typed.
        match self.found.reason {
            Reason::Mnemonic => kind + ", by its mnemonic",
            Reason::Opcode => kind + ", by its opcode number",
            Reason::Name | Reason::Filter => kind,
        }
    }
}

impl MarkedQuery {
    fn new(params: &SearchParams, fault: &QueryFault) -> MarkedQuery {
        let QueryFault { message, field, start, end } = fault.clone();
        let text = params.by_field().into_iter().find(|it| it.0 == field).unwrap_or_default().1;
        // The space gives a fault at the very end something to mark.
        let text = format!("{text} ");
        let span = start..text.ceil_char_boundary(end.max(start + 1));
        MarkedQuery { message, field, text: Markup::marked(&text, &[span], ["<mark>", "</mark>"]) }
    }
}
