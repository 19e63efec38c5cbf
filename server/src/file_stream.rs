//! A file's bytes as a reply, for its raw page and for OpenGrok's API.

use std::sync::Arc;

use axum::body::Body;
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use tdgrok_store::Snapshot;

use crate::caching::etag;
use crate::error::Result;

/// Streams a file. Each piece is read when the client is ready for it, so a slow one holds no thread.
pub(crate) fn stream_file(
    snapshot: &Arc<Snapshot>,
    path: &str,
    revision: Option<&str>,
    content_type: &'static str,
) -> Result<Response> {
    if let Some(revision) = revision.filter(|_| snapshot.has_history()) {
        let old = snapshot.history()?.old_text(path, revision)?;
        return Ok(([(header::CONTENT_TYPE, content_type)], old.bytes).into_response());
    }
    let pieces = snapshot.raw(snapshot.sources().file(path)?.id)?;
    let stream = futures_util::stream::unfold(pieces, |mut pieces| async {
        tokio::task::spawn_blocking(|| Some((pieces.next()?, pieces))).await.ok()?
    });
    let headers = [
        (header::CONTENT_TYPE, HeaderValue::from_static(content_type)),
        (header::ETAG, etag(format!("{}/{path}", snapshot.fingerprint()).as_bytes())),
    ];
    Ok((headers, Body::from_stream(stream.fuse())).into_response())
}
