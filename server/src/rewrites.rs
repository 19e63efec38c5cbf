//! Other spellings of our URLs, which OpenGrok's clients send. They are mended before routing.

use axum::extract::Request;

/// A client that is given this base URL gets OpenGrok's reply wherever ours has another shape.
const OPENGROK_BASE: &str = "/opengrok";

pub(crate) fn to_own_url(mut request: Request) -> Request {
    let uri = request.uri();
    if uri.path().contains("//") || uri.path().starts_with(OPENGROK_BASE) {
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        if let Ok(uri) = (own_path(uri.path()) + &query).parse() {
            *request.uri_mut() = uri;
        }
    }
    request
}

fn own_path(path: &str) -> String {
    // A client joins a base that ends in a slash to a path that starts with one.
    let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let own = match &segments[..] {
        [_, "api", "v1", "projects", _, "files"] => &segments,
        [first, rest @ ..] if *first == &OPENGROK_BASE[1..] => rest,
        all => all,
    };
    let slash = if path.ends_with('/') || own.is_empty() { "/" } else { "" };
    own.iter().flat_map(|segment| ["/", segment]).chain([slash]).collect()
}
