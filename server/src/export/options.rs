//! What whoever exports a mirror can choose.

use std::str::FromStr;

use axum::http::Uri;

use crate::error::{Error, Result};

/// What a mirror holds.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The targets to export; if there are none, every root.
    pub only: Vec<String>,
    /// Whether to include generated files, each of which becomes one page.
    pub generated: bool,
    /// Whether to include hand-written C++.
    pub cpp: bool,
    /// Where to send a reader for what the mirror does not hold.
    pub server: Option<ServerUrl>,
}

/// The address of a server's front page, without a slash at its end.
#[derive(Clone, Debug)]
pub struct ServerUrl(String);

impl ServerUrl {
    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for ServerUrl {
    type Err = Error;

    fn from_str(url: &str) -> Result<ServerUrl> {
        let url = url.trim();
        let is_web = |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https"));
        // An `@` is refused, since a password in the address would be published.
        if !url.parse().is_ok_and(is_web) || url.contains(['?', '#', '@']) {
            return Err(Error::malformed(
                "expected the address of a server's front page, such as https://example.org/tdgrok",
            ));
        }
        Ok(ServerUrl(url.trim_end_matches('/').into()))
    }
}
