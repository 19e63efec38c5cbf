//! The style sheets, scripts and icon, which are part of the binary.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use xxhash_rust::xxh3::Xxh3;

use crate::error::{Error, Result};

pub(crate) struct Asset {
    pub(crate) name: &'static str,
    pub(crate) text: &'static str,
}

macro_rules! assets {
    ($($name:literal),* $(,)?) => {
        &[$(Asset { name: $name, text: include_str!(concat!("../assets/", $name)) }),*]
    };
}

const ASSETS: &[Asset] = assets![
    "icon.svg",
    "manual.css",
    "mirror.js",
    "record.css",
    "site.css",
    "site.js",
    "source.css",
    "source.js",
    "suggest.js",
    "symbols.js",
    "theme.js",
    "workbench.js",
];

/// Changes with any asset. It is part of their URLs, which lets browsers keep them for good.
pub(crate) static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = Xxh3::new();
    all().iter().for_each(|asset| hasher.update(asset.text.as_bytes()));
    format!("{:08x}", hasher.digest() as u32)
});

pub(crate) fn all() -> &'static [Asset] {
    ASSETS
}

pub(crate) async fn handle(Path(name): Path<String>) -> Result<Response> {
    let asset = all().iter().find(|asset| asset.name == name);
    let asset = asset.ok_or_else(|| Error::not_found(format!("there is no asset `{name}`")))?;
    let content_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, "max-age=31536000, immutable"),
    ];
    Ok((headers, asset.text).into_response())
}
