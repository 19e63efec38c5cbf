//! What whoever starts a server can choose.

use std::net::IpAddr;
use std::str::FromStr;

use axum::http::uri::Authority;

use crate::error::{Error, Result};

/// The settings of a [`Server`](crate::Server).
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub base_path: BasePath,
    /// The names to answer to, besides `localhost` and loopback addresses. With none, a server
    /// that listens beyond loopback answers to any.
    pub allowed_hosts: Vec<HostName>,
    /// Whether to leave requests out of the log.
    pub quiet: bool,
}

/// A prefix for every URL: nothing, or segments such as `/tools/tdgrok`.
#[derive(Clone, Debug, Default)]
pub struct BasePath(String);

/// The name or address in a `Host` header. Its letter case and its port do not count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostName(String);

impl BasePath {
    /// Unless it is empty, it has a slash at its start and none at its end.
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for BasePath {
    type Err = Error;

    fn from_str(path: &str) -> Result<BasePath> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.~".contains(it);
        let mut base = String::new();
        for segment in path.split('/').filter(|segment| !segment.is_empty()) {
            if !segment.chars().all(is_plain) || matches!(segment, "." | "..") {
                return Err(Error::malformed(
                    "a base path is made of letters, digits and `-_.~`, with slashes between, as \
                     in /tools/tdgrok",
                ));
            }
            base.extend(["/", segment]);
        }
        Ok(BasePath(base))
    }
}

impl HostName {
    pub(crate) fn is_loopback(&self) -> bool {
        self.0 == "localhost"
            || self.0.ends_with(".localhost")
            || self.0.parse().is_ok_and(|address: IpAddr| address.to_canonical().is_loopback())
    }
}

impl FromStr for HostName {
    type Err = Error;

    fn from_str(host: &str) -> Result<HostName> {
        // A URL's authority may have both of these, but neither is part of a name.
        let authority =
            host.trim().parse::<Authority>().ok().filter(|_| !host.contains(['@', '*']));
        let authority = authority.ok_or_else(|| {
            Error::malformed(
                "expected a whole host name and nothing else, such as grok.example.org",
            )
        })?;
        let name = authority.host().trim_matches(['[', ']']).trim_end_matches('.');
        Ok(HostName(name.to_ascii_lowercase()))
    }
}
