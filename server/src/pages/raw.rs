//! A file's bytes, as they were indexed.

use std::sync::Arc;

use axum::body::Body;
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use tdgrok_store::Snapshot;

use crate::caching::etag;
use crate::call::{Call, Routes, quick};
use crate::error::{Error, Result};
use crate::{format, links};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/raw/{project}/{*path}", quick(handle))
        .route("/download/{project}/{*path}", quick(handle_download))
}

fn handle(call: &Call) -> Result<Response> {
    bytes_of(call.snapshot()?, call.segment("path"), "text/plain; charset=utf-8")
}

fn handle_download(call: &Call) -> Result<Response> {
    let path = call.segment("path");
    let mut response = bytes_of(call.snapshot()?, path, "application/octet-stream")?;
    let name = links::segment(format::file_name(path));
    let disposition = format!("attachment; filename*=UTF-8''{name}");
    let disposition = HeaderValue::try_from(disposition).map_err(Error::internal)?;
    response.headers_mut().insert(header::CONTENT_DISPOSITION, disposition);
    Ok(response)
}

/// Streams a file. Each piece is read when the client is ready for it, so a slow one holds no thread.
pub(crate) fn bytes_of(
    snapshot: &Arc<Snapshot>,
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
    Ok((headers, Body::from_stream(stream.fuse())).into_response())
}
