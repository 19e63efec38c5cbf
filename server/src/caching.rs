//! How long a browser may keep a reply, and the ETags with which it asks again.

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use xxhash_rust::xxh3::xxh3_128;

use crate::error::{Error, Result};

/// A handler chooses one by putting it in its reply's extensions.
#[derive(Clone, Copy, Default)]
pub(crate) enum CachePolicy {
    /// A project can be indexed again at any moment, so browsers always ask, and mostly get a 304.
    /// Errors are no exception: left to itself, a browser keeps a 410 for good.
    #[default]
    AskEachTime,
    /// This suits only a URL that changes whenever its content does.
    KeepForever,
}

impl CachePolicy {
    fn header(self) -> HeaderValue {
        HeaderValue::from_static(match self {
            CachePolicy::AskEachTime => "no-cache",
            CachePolicy::KeepForever => "max-age=31536000, immutable",
        })
    }
}

/// The tag is weak because the same content may be sent compressed or not.
pub(crate) fn etag(content: &[u8]) -> HeaderValue {
    HeaderValue::try_from(format!("W/\"{:032x}\"", xxh3_128(content))).expect("digits are valid")
}

/// Tags each reply by its bytes, so that replicas agree. A stream brings a tag of its own.
pub(crate) async fn revalidate(request: Request, next: Next) -> Result<Response> {
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
    let known_tags = request.headers().get(header::IF_NONE_MATCH).cloned();
    let mut response = next.run(request).await;
    let policy: CachePolicy = response.extensions().get().copied().unwrap_or_default();
    response.headers_mut().insert(header::CACHE_CONTROL, policy.header());
    if !is_read || response.status() != StatusCode::OK {
        return Ok(response);
    }

    let (mut parts, mut body) = response.into_parts();
    if !parts.headers.contains_key(header::ETAG) && body.size_hint().exact().is_some() {
        let bytes = axum::body::to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
        parts.headers.insert(header::ETAG, etag(&bytes));
        body = Body::from(bytes);
    }

    let tags = known_tags.as_ref().zip(parts.headers.get(header::ETAG));
    if tags.is_some_and(|(known, current)| is_among(current, known)) {
        parts.status = StatusCode::NOT_MODIFIED;
        parts.headers.remove(header::CONTENT_LENGTH);
        body = Body::empty();
    }
    Ok(Response::from_parts(parts, body))
}

fn is_among(tag: &HeaderValue, list: &HeaderValue) -> bool {
    let (Ok(tag), Ok(list)) = (tag.to_str(), list.to_str()) else { return false };
    let mut listed = list.split(',').map(|entry| entry.trim().trim_start_matches("W/"));
    listed.any(|entry| entry == "*" || entry == tag.trim_start_matches("W/"))
}
