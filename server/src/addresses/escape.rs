//! Names and parameters as they are spelled in a URL.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
pub(super) const PATH: &AsciiSet = &SEGMENT.remove(b'/');

/// Escapes `name`, so that it is one segment of a URL's path.
pub(crate) fn segment(name: &str) -> Cow<'_, str> {
    utf8_percent_encode(name, SEGMENT).into()
}

pub(crate) fn with_params(url: String, params: impl Serialize) -> String {
    let query = serde_urlencoded::to_string(params).expect("parameters are flat");
    // A slash is harmless in a query, and paths read better with it.
    with_query(url, &query.replace("%2F", "/"))
}

pub(super) fn with_query(mut url: String, query: &str) -> String {
    if !query.is_empty() {
        url.push(if url.contains('?') { '&' } else { '?' });
        url.push_str(query);
    }
    url
}
