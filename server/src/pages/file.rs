//! `/xref/<path>`: a file, whole or a window at a time. Also its bytes, and further windows.

use std::ops::Range;

use askama::Template;
use axum::body::Body;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use tdgrok_store::{Diagnostic, File, FileKind, Inclusion, Paging, Snapshot};

use super::outline::Outline;
use super::{Crumb, Page, crumbs, folder, format};
use crate::caching::etag;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::links::{Links, View, WINDOW_LINES};
use crate::markup::Markup;
use crate::source;

const MOST_DIAGNOSTICS: usize = 500;

#[derive(Deserialize)]
struct FileParams {
    line: Option<u32>,
    /// A name to go to, where `#Name` has no anchor.
    symbol: Option<String>,
}

#[derive(Deserialize)]
struct WindowParams {
    line: u32,
    snapshot: String,
}

#[derive(Template)]
#[template(path = "file.html")]
struct FilePage<'a> {
    links: Links<'a>,
    file: &'a File,
    crumbs: Vec<Crumb>,
    lines: Range<u32>,
    code: Markup,
    /// Where further windows come from, if the file is not whole.
    window_url: Option<String>,
    /// `None` if the file is not whole.
    outline: Option<Outline<'a>>,
    includes: Vec<Inclusion>,
    included_by: Vec<Inclusion>,
    diagnostics: Vec<Diagnostic>,
}

pub(crate) fn handle(call: &Call) -> Result<Response> {
    let links = call.links()?;
    let path = call.segment("path").trim_end_matches('/');
    if links.snapshot.find_file(path).is_none()
        && let Some(page) = folder::render(links, path)?
    {
        return call.page(page);
    }
    let file = links.snapshot.file(path)?;
    let FileParams { line, symbol } = call.params()?;
    let named = symbol.map(|name| links.snapshot.symbols_named(&name)).transpose()?;
    match named.iter().flatten().find(|symbol| symbol.file == file.id) {
        Some(symbol) => Ok(Redirect::to(&links.place(&symbol.definition)).into_response()),
        None => call.page(render(links, file, line.unwrap_or(1))?),
    }
}

/// The file, or if it is huge the window that holds `line`.
pub(crate) fn render(links: Links<'_>, file: &File, line: u32) -> Result<Page> {
    let snapshot = links.snapshot;
    let is_windowed = links.is_windowed(file);
    let lines = if is_windowed { window_around(file, line) } else { 1..file.lines + 1 };
    let diagnostics = diagnostics_of(snapshot, file)?;
    let windows = View::Windows { path: &file.path, snapshot: snapshot.fingerprint() };
    let page = FilePage {
        links,
        file,
        crumbs: crumbs(links, &file.path),
        code: source::listing(links, file, lines.clone(), &diagnostics)?,
        lines,
        window_url: is_windowed.then(|| links.to(windows)),
        outline: (!is_windowed).then(|| Outline::beside(links, file)).transpose()?,
        includes: snapshot.includes(file.id)?,
        included_by: snapshot.included_by(file.id)?,
        diagnostics,
    };
    Ok(Page { scripts: &["source.js"], ..Page::new(format::file_name(&file.path), &page)? })
}

/// `/window/<path>?line=&snapshot=`: the lines alone, for the script that scrolls on.
pub(crate) fn handle_window(call: &Call) -> Result<Response> {
    let links = call.links()?;
    let WindowParams { line, snapshot } = call.params()?;
    expect_snapshot(links.snapshot, &snapshot)?;
    let file = links.snapshot.file(call.segment("path"))?;
    let diagnostics = diagnostics_of(links.snapshot, file)?;
    let lines = source::listing(links, file, window_around(file, line), &diagnostics)?;
    Ok(Html(lines.into_string()).into_response())
}

/// Line numbers and symbol ids mean something only in the snapshot that a page was drawn from.
pub(crate) fn expect_snapshot(snapshot: &Snapshot, fingerprint: &str) -> Result<()> {
    if snapshot.fingerprint() == fingerprint {
        return Ok(());
    }
    Err(Error::new(StatusCode::GONE, "the project has been indexed again; reload the page"))
}

pub(crate) fn handle_raw(call: &Call) -> Result<Response> {
    bytes_of(call.snapshot()?, call.segment("path"), "text/plain; charset=utf-8")
}

pub(crate) fn handle_download(call: &Call) -> Result<Response> {
    let path = call.segment("path");
    let mut response = bytes_of(call.snapshot()?, path, "application/octet-stream")?;
    let name = utf8_percent_encode(format::file_name(path), NON_ALPHANUMERIC).to_string();
    let disposition = format!("attachment; filename*=UTF-8''{}", name.replace("%2E", "."));
    let disposition = HeaderValue::try_from(disposition).map_err(Error::internal)?;
    response.headers_mut().insert(header::CONTENT_DISPOSITION, disposition);
    Ok(response)
}

/// Streams a file. Each piece is read when the client is ready for it, so a slow one holds no thread.
pub(crate) fn bytes_of(
    snapshot: &std::sync::Arc<Snapshot>,
    path: &str,
    content_type: &'static str,
) -> Result<Response> {
    let pieces = snapshot.raw(snapshot.file(path)?.id)?;
    let stream = futures_util::stream::unfold(pieces, |mut pieces| async {
        tokio::task::spawn_blocking(|| Some((pieces.next()?, pieces))).await.ok()?
    });
    let headers = [
        (header::CONTENT_TYPE, HeaderValue::from_static(content_type)),
        (header::ETAG, etag(format!("{}/{path}", snapshot.fingerprint()).as_bytes())),
    ];
    Ok((headers, Body::from_stream(futures_util::StreamExt::fuse(stream))).into_response())
}

/// Windows start at multiples of their length, so that they join up.
fn window_around(file: &File, line: u32) -> Range<u32> {
    let first = (line.clamp(1, file.lines.max(1)) - 1) / WINDOW_LINES * WINDOW_LINES + 1;
    first..(first + WINDOW_LINES).min(file.lines + 1)
}

fn diagnostics_of(snapshot: &Snapshot, file: &File) -> Result<Vec<Diagnostic>> {
    Ok(snapshot.diagnostics(Some(file.id), Paging::first(MOST_DIAGNOSTICS))?.items)
}

impl FilePage<'_> {
    fn is_generated(&self) -> bool {
        self.file.kind == FileKind::Generated
    }

    fn line_url(&self, line: u32) -> String {
        match self.window_url {
            Some(_) => self.links.line(self.file, line),
            None => format!("#{line}"),
        }
    }
}
