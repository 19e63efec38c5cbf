//! The style sheets, scripts and icon, which are part of the binary.

use std::sync::LazyLock;

use axum::Extension;
use axum::extract::{Path, RawQuery};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use xxhash_rust::xxh3::Xxh3;

use crate::caching::CachePolicy;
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

pub(crate) const ALL: &[Asset] = assets![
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
    ALL.iter().for_each(|asset| hasher.update(asset.text.as_bytes()));
    format!("{:08x}", hasher.digest() as u32)
});

pub(crate) async fn handle(
    Path(name): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let asset = ALL.iter().find(|asset| asset.name == name);
    let asset = asset.ok_or_else(|| Error::not_found(format!("there is no asset `{name}`")))?;
    let content_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    // While replicas are being upgraded, an old one can be asked for the new one's version.
    let is_this_version = query.as_deref().and_then(|it| it.strip_prefix("v=")) == Some(&VERSION);
    let policy = if is_this_version { CachePolicy::KeepForever } else { CachePolicy::AskEachTime };
    Ok(([(header::CONTENT_TYPE, content_type)], Extension(policy), asset.text).into_response())
}
