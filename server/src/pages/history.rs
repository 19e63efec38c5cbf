//! `/history/<path>`: the commits of a file or a folder. `/changes/<project>/<name>`: those of a record.

use askama::Template;
use axum::response::Response;
use tdgrok_store::{FileCommit, Paging};

use crate::addresses::{ChangesParams, Links, NameSegment, PathSegment, StartParams};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::parts::history::{self, RecordChanges};
use crate::parts::{LabelledLink, Pager, crumbs};
use crate::request::{Path, ProjectContext, Query, Routes, quick};

const ROWS_PER_PAGE: usize = 200;

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage<'a> {
    links: Links<'a>,
    crumbs: Vec<LabelledLink>,
    name: &'a str,
    path: &'a str,
    is_present_file: bool,
    page: tdgrok_store::Page<FileCommit<'a>>,
    pager: Pager,
    notes: Vec<String>,
}

#[derive(Template)]
#[template(path = "changes.html")]
struct ChangesPage<'a> {
    action: String,
    field: &'a str,
    target: Option<&'a str>,
    changes: RecordChanges<'a>,
    pager: Pager,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/history/{project}", quick(handle))
        .route("/history/{project}/", quick(handle))
        .route("/history/{project}/{*path}", quick(handle))
        .route("/changes/{project}/{name}", quick(handle_changes))
}

fn handle(
    context: ProjectContext,
    Path(PathSegment { path }): Path<PathSegment>,
    Query(StartParams { start }): Query<StartParams>,
) -> Result<Response> {
    let (links, path) = (context.links(), path.trim_end_matches('/'));
    let (history, paging) =
        (links.snapshot.history()?, Paging { offset: start, limit: ROWS_PER_PAGE });
    let page = paging.of(history.of_path(path)?);
    let name = if path.is_empty() { links.snapshot.project() } else { format::file_name(path) };
    let page = HistoryPage {
        crumbs: crumbs(links, path),
        is_present_file: links.snapshot.sources().find_file(path).is_some(),
        pager: Pager::new(paging, page.total, |start| links.history(path, start)),
        notes: history.notes(),
        links,
        name,
        path,
        page,
    };
    context.page(Page::new(format!("History of {name}"), &page)?)
}

fn handle_changes(
    context: ProjectContext,
    Path(NameSegment { name }): Path<NameSegment>,
    Query(params): Query<ChangesParams>,
) -> Result<Response> {
    let (links, target) = (context.links(), params.target.as_deref());
    let mut history = links.snapshot.history()?.of_record(&name, &params.field, target)?;
    let paging = Paging { offset: params.start.unwrap_or(0), limit: ROWS_PER_PAGE };
    let page = paging.of(history.changes);
    history.changes = page.items;
    let url = |start| links.changes(&name, &ChangesParams { start: Some(start), ..params.clone() });
    let page = ChangesPage {
        action: links.changes(&name, &ChangesParams::default()),
        field: &params.field,
        target,
        changes: RecordChanges { links, history },
        pager: Pager::new(paging, page.total, url),
    };
    context.page(Page::new(format!("History of {name}"), &page)?)
}
