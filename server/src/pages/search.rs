//! `/search` and `/s`: the symbols and lines that match a query.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use tdgrok_store::{FilePage, Paging, Reason, SymbolKind, SymbolMatch};

use crate::addresses::{Addresses, Destination, Links, SearchParams, SearchedProjects, sort_order};
use crate::error::{QueryFault, Result};
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::hits::{FileHits, Namesakes};
use crate::parts::{LabelledLink, Pager};
use crate::queries::search::{self, SearchResults};
use crate::request::{Query, QueryLists, Routes, SiteContext, costly};

const FILES_PER_PAGE: usize = 25;
const MOST_FILES_PER_PAGE: usize = 1_000;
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
    symbols: Vec<(Links<'a>, SymbolMatch)>,
    files: Vec<FileHits<'a>>,
    nearest: Vec<LabelledLink>,
    all_lines: Option<String>,
    pager: Pager,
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
    Query(params): Query<SearchParams>,
    QueryLists(SearchedProjects { names }): QueryLists<SearchedProjects>,
) -> Result<Response> {
    let mut places = Vec::new();
    if params.name() == Some(params.defs.trim()) && params.filled().count() == 1 {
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
    Query(params): Query<SearchParams>,
    QueryLists(SearchedProjects { names }): QueryLists<SearchedProjects>,
) -> Result<Response> {
    search_page(&context, params, &names)
}

fn search_page(context: &SiteContext, params: SearchParams, names: &[String]) -> Result<Response> {
    let snapshots = context.projects.select(names)?;
    let projects: Vec<&str> = names.iter().map(String::as_str).collect();
    let addresses = &context.app.addresses;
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
        match find(context, names, &params, paging) {
            Ok(found) => page.results = Some(Results::new(context, &page, found, paging)?),
            Err(error) => match &error.problem().query {
                Some(fault) => page.fault = Some(MarkedQuery::new(&params, fault)),
                None => return Err(error),
            },
        }
    }

    let status = if page.fault.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    let title = format!("Search {}", params.spelled());
    let page = Page { query: params.full.clone(), ..Page::new(title.trim_end(), &page)? };
    let project = snapshots.first().filter(|_| snapshots.len() == 1).map(|it| it.as_ref());
    let switch = |other: &str| addresses.url(Destination::Search(&[other], &params.question()));
    Ok((status, context.page_about(project, page, switch)?).into_response())
}

fn find<'a>(
    context: &'a SiteContext,
    projects: &[String],
    params: &SearchParams,
    paging: Paging,
) -> Result<SearchResults<'a>> {
    let page = FilePage {
        start: paging.offset,
        count: paging.limit,
        lines_per_file: LINES_PER_FILE,
        sort: sort_order(params.sort.as_deref())?,
    };
    search::files(&context.projects, projects, &params.query()?, page)
}

impl<'a> Results<'a> {
    fn new(
        context: &'a SiteContext,
        page: &SearchPage<'_>,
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
            files: Vec::new(),
            nearest: Vec::new(),
            all_lines: None,
            pager: Pager::new(paging, found.total, from),
        };

        let is_one_project = found.projects.len() == 1;
        let question = params.question();
        for (snapshot, found_here) in found.projects {
            let links = context.links_in(snapshot);
            let name = params.name().filter(|_| !found_here.files.is_empty());
            let namesakes = name.map(|name| Namesakes::if_several(snapshot, name)).transpose()?;
            let namesakes = namesakes.unwrap_or_default();
            for file in &found_here.files {
                let more = file.more.then(|| links.matching_lines(&file.path, &question));
                let hits = FileHits::of_hits(links, &file.hits, &file.path, &namesakes)?;
                results.files.push(FileHits { more, names_project: !is_one_project, ..hits });
            }
            if paging.offset == 0 {
                results.symbol_total += found_here.symbols.total;
                results.symbols.extend(found_here.symbols.first.into_iter().map(|it| (links, it)));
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
        Ok(results)
    }

    fn symbols_in_view(&self) -> &[(Links<'a>, SymbolMatch)] {
        &self.symbols[..self.symbols.len().min(SYMBOLS_IN_VIEW)]
    }

    fn other_symbols(&self) -> &[(Links<'a>, SymbolMatch)] {
        &self.symbols[self.symbols_in_view().len()..]
    }
}

impl SearchPage<'_> {
    /// Why a symbol is listed whose name is not what was typed.
    fn reason(found: &SymbolMatch) -> Option<&'static str> {
        match found.reason {
            Reason::Mnemonic => Some("mnemonic"),
            Reason::Opcode => Some("opcode number"),
            Reason::Name | Reason::Filter => None,
        }
    }

    /// A record that was found through a target opens in that target.
    fn match_url(links: &Links<'_>, found: &SymbolMatch) -> String {
        match (&found.target, found.symbol.kind) {
            (Some(target), SymbolKind::Def) => links.record(&found.symbol.name, target),
            _ => links.about(&found.symbol),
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
