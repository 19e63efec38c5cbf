//! `/more/<path>`: "Lines Matching refs:X", in one file or the whole project.

use askama::Template;
use axum::response::Response;
use tdgrok_store::{LinePage, Paging, Query, Symbol};

use super::hits::{FileHits, Namesakes};
use super::search::SearchParams;
use super::{Crumb, Page, Pager, crumbs, format};
use crate::call::Call;
use crate::error::Result;
use crate::links::{Links, View};

const LINES_PER_PAGE: usize = 10_000;
const LINES_PER_PROJECT_PAGE: usize = 1_000;
const MOST_SYMBOLS: usize = 200;

#[derive(Template)]
#[template(path = "matching.html")]
struct MatchingPage<'a> {
    links: Links<'a>,
    path: &'a str,
    crumbs: Vec<Crumb>,
    question: String,
    total: usize,
    cut_short: Option<String>,
    /// The symbols that the name stands for here, each with its number of lines.
    symbols: Vec<(&'a Symbol, usize)>,
    symbol_total: usize,
    files: Vec<FileHits<'a>>,
    whole_project: Option<String>,
    pager: Pager,
}

pub(crate) fn handle(call: &Call) -> Result<Response> {
    let path = call.segment("path").trim_end_matches('/');
    call.page(render(call.links()?, path, &call.params()?)?)
}

pub(crate) fn render(links: Links<'_>, path: &str, params: &SearchParams) -> Result<Page> {
    let snapshot = links.snapshot;
    let file = if path.is_empty() { None } else { Some(snapshot.file(path)?) };
    let limit = if file.is_some() { LINES_PER_PAGE } else { LINES_PER_PROJECT_PAGE };
    let paging = Paging { offset: params.start.unwrap_or(0), limit };
    let page = LinePage { start: paging.offset, count: limit, path: file.map(|_| path.to_owned()) };
    let mut found = snapshot.search_lines(&Query::parse(&params.fields())?, page)?;
    // Definitions come first, which would show a file twice.
    found.hits.sort_by_cached_key(|hit| (snapshot.find_file(&hit.path).map(|it| it.id), hit.line));

    let namesakes = params.name().map(|name| Namesakes::of(snapshot, name, file.map(|it| it.id)));
    let namesakes = namesakes.transpose()?.unwrap_or_default();
    let by_file = found.hits.chunk_by(|a, b| a.path == b.path);
    let files = by_file.map(|hits| FileHits::of_hits(links, hits, &hits[0].path, &namesakes));
    let mut symbols = namesakes.counted();
    let symbol_total = symbols.len();
    symbols.truncate(MOST_SYMBOLS);

    let question = params.question();
    let from = |start| {
        links.to(View::MatchingLines(path, &SearchParams { start: Some(start), ..params.clone() }))
    };
    let page = MatchingPage {
        links,
        path,
        crumbs: crumbs(links, path),
        question: params.spelled(),
        total: found.total,
        files: files.collect::<Result<_>>()?,
        cut_short: found.cut_short,
        symbols,
        symbol_total,
        whole_project: file.map(|_| links.to(View::MatchingLines("", &question))),
        pager: Pager::new(paging, found.total, from),
    };
    Ok(Page {
        query: params.spelled(),
        ..Page::new(format!("Lines Matching {}", page.question), &page)?
    })
}
