//! `/xref/<path>`: a file, whole or a window at a time.
//!
//! A browser never sends the `#250000` of an address. So a huge file's page has the first window,
//! or that of `?line=`, and source.js asks `/window/<path>` for the others.

use std::ops::Range;

use askama::Template;
use axum::response::{Html, IntoResponse, Redirect, Response};
use tdgrok_store::{Diagnostic, File, FileKind, Inclusion, Paging, Snapshot};

use super::{folder, revision};
use crate::addresses::{FileParams, Links, PathSegment, View, WINDOW_LINES, WindowParams};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::outline::Outline;
use crate::parts::{LabelledLink, crumbs};
use crate::request::{Path, ProjectContext, Query, Routes, quick};
use crate::source;

#[derive(Template)]
#[template(path = "file.html")]
struct FilePage<'a> {
    links: Links<'a>,
    file: &'a File,
    crumbs: Vec<LabelledLink>,
    lines: Range<u32>,
    code: Markup,
    /// Only a file that is served in windows has this.
    window_url: Option<String>,
    /// A file that is served in windows fetches its outline on demand instead.
    outline: Option<Outline<'a>>,
    includes: Vec<Inclusion>,
    included_by: Vec<Inclusion>,
    diagnostics: Vec<Diagnostic>,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/xref/{project}", quick(handle))
        .route("/xref/{project}/", quick(handle))
        .route("/xref/{project}/{*path}", quick(handle))
        .route("/window/{project}/{*path}", quick(handle_window))
}

/// A folder ignores the parameters, so they are judged only once the path is known to be a file.
fn handle(
    context: ProjectContext,
    Path(PathSegment { path }): Path<PathSegment>,
    params: Result<Query<FileParams>>,
) -> Result<Response> {
    let links = context.links();
    let path = path.trim_end_matches('/');
    if links.snapshot.sources().find_file(path).is_none()
        && let Some(page) = folder::render(links, path)?
    {
        return context.page(page);
    }
    if let Ok(Query(params)) = &params
        && links.has_history()
        && (params.r.is_some() || params.is_blamed())
    {
        return context.page(revision::render(links, path, params)?);
    }
    let file = links.snapshot.sources().file(path)?;
    let links = context.links_from(file.id);
    let Query(FileParams { line, symbol, .. }) = params?;
    let named = symbol.map(|name| links.snapshot.symbol_table().named(&name)).transpose()?;
    match named.iter().flatten().find(|symbol| symbol.file == file.id) {
        Some(symbol) => Ok(Redirect::to(&links.place(&symbol.definition)).into_response()),
        None => context.page(render(links, file, line.unwrap_or(1))?.within(links.target)),
    }
}

/// Draws the whole file or, if it is huge, the window that holds `line`.
pub(crate) fn render(links: Links<'_>, file: &File, line: u32) -> Result<Page> {
    let snapshot = links.snapshot;
    let is_windowed = links.is_windowed(file);
    let lines = if is_windowed { window_around(file, line) } else { 1..file.lines + 1 };
    let diagnostics = diagnostics_of(snapshot, file)?;
    let page = FilePage {
        links,
        file,
        crumbs: crumbs(links, &file.path),
        code: source::listing(links, file, lines.clone(), &diagnostics)?,
        lines,
        window_url: is_windowed.then(|| links.windows(file)),
        outline: (!is_windowed).then(|| Outline::beside(links, file)).transpose()?,
        includes: snapshot.sources().includes(file.id)?,
        included_by: snapshot.sources().included_by(file.id)?,
        diagnostics,
    };
    Ok(Page { scripts: &["source.js"], ..Page::new(format::file_name(&file.path), &page)? })
}

/// `/window/<path>?line=&snapshot=`: the lines alone, for the script that scrolls on.
fn handle_window(
    context: ProjectContext,
    Path(PathSegment { path }): Path<PathSegment>,
    Query(WindowParams { line, snapshot }): Query<WindowParams>,
) -> Result<Response> {
    context.expect_snapshot(&snapshot)?;
    let file = context.snapshot.sources().file(&path)?;
    let links = context.links_from(file.id);
    let diagnostics = diagnostics_of(links.snapshot, file)?;
    let lines = source::listing(links, file, window_around(file, line), &diagnostics)?;
    Ok(Html(lines.into_string()).into_response())
}

/// Windows start at multiples of their length, so that they join up.
fn window_around(file: &File, line: u32) -> Range<u32> {
    let first = (line.clamp(1, file.lines.max(1)) - 1) / WINDOW_LINES * WINDOW_LINES + 1;
    first..(first + WINDOW_LINES).min(file.lines + 1)
}

fn diagnostics_of(snapshot: &Snapshot, file: &File) -> Result<Vec<Diagnostic>> {
    Ok(snapshot.diagnostics(Some(file.id), Paging::ALL)?.items)
}

impl FilePage<'_> {
    fn is_generated(&self) -> bool {
        self.file.kind == FileKind::Generated
    }

    fn outline_url(&self) -> String {
        self.links.outline(self.file)
    }

    fn line_url(&self, line: u32) -> String {
        match self.window_url {
            Some(_) => self.links.line(self.file, line),
            None => format!("#{line}"),
        }
    }
}
