//! `/more/<path>`: "Lines Matching refs:X", in one file or the whole project.

use askama::Template;
use axum::response::Response;
use rustc_hash::FxHashSet;
use tdgrok_store::{FilePage, LinePage, Paging, Sort, Symbol};

use crate::addresses::{Links, PathSegment, SearchParams};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::parts::hits::{FileHits, Namesakes};
use crate::parts::{LabelledLink, Pager, crumbs};
use crate::request::{Path, ProjectContext, Routes, SearchQuery, costly};

const LINES_PER_PAGE: usize = 10_000;
const LINES_PER_PROJECT_PAGE: usize = 1_000;

#[derive(Template)]
#[template(path = "matching-lines.html")]
struct MatchingPage<'a> {
    links: Links<'a>,
    path: &'a str,
    crumbs: Vec<LabelledLink>,
    question: String,
    total: usize,
    cut_short: Option<String>,
    /// The symbols that the name stands for here, each with its number of lines.
    symbols: Vec<(&'a Symbol, usize)>,
    files: Vec<FileHits<'a>>,
    whole_project: Option<String>,
    pager: Pager,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/more/{project}", costly(handle))
        .route("/more/{project}/", costly(handle))
        .route("/more/{project}/{*path}", costly(handle))
}

fn handle(
    context: ProjectContext,
    Path(PathSegment { path }): Path<PathSegment>,
    SearchQuery(params): SearchQuery<SearchParams>,
) -> Result<Response> {
    let (snapshot, path, query) = (&*context.snapshot, path.trim_end_matches('/'), params.query()?);
    let file = if path.is_empty() { None } else { Some(snapshot.sources().file(path)?) };
    let links =
        file.map_or_else(|| context.links(), |file| context.links_from(file.id)).for_query(&query);
    let limit = if file.is_some() { LINES_PER_PAGE } else { LINES_PER_PROJECT_PAGE };
    let paging = Paging { offset: params.start.unwrap_or(0), limit };
    let page = LinePage { start: paging.offset, count: limit, path: file.map(|_| path.to_owned()) };
    let mut found = snapshot.search().lines(&query, page)?;
    // The search puts definitions first, which would split a file's lines into two groups.
    found.hits.sort_by_cached_key(|hit| {
        (snapshot.sources().find_file(&hit.path).map(|it| it.id), hit.line)
    });

    let namesakes =
        query.filtered_name().map(|name| Namesakes::of(snapshot, name, file.map(|it| it.id)));
    let namesakes = namesakes.transpose()?.unwrap_or_default();
    let mut counted: FxHashSet<_> = file.map(|file| file.id).into_iter().collect();
    if file.is_none() && !namesakes.is_empty() {
        let every_file =
            FilePage { start: 0, count: usize::MAX, lines_per_file: 0, sort: Sort::Path };
        let files = snapshot.search().files(&query, every_file)?.files;
        counted.extend(
            files.iter().filter_map(|it| snapshot.sources().find_file(&it.path)).map(|it| it.id),
        );
    }
    let by_file = found.hits.chunk_by(|a, b| a.path == b.path);
    let files = by_file.map(|hits| FileHits::of_hits(links, hits, &hits[0].path, &namesakes));

    let question = params.question();
    let from =
        |start| links.matching_lines(path, &SearchParams { start: Some(start), ..params.clone() });
    let page = MatchingPage {
        links,
        path,
        crumbs: crumbs(links, path),
        question: params.spelled(),
        total: found.total,
        files: files.collect::<Result<_>>()?,
        cut_short: found.cut_short,
        symbols: namesakes.counted(|file| counted.contains(&file)),
        whole_project: file.map(|_| links.matching_lines("", &question)),
        pager: Pager::new(paging, found.total, from),
    };
    let page = Page::new(format!("Lines Matching {}", page.question), &page)?;
    context.page(Page { query: params.in_one_box(), ..page.within(links.target) })
}
