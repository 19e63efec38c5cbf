//! tdgrok's pages, its HTTP API, and the static mirror that the same templates fill.
//!
//! This crate reads snapshots and nothing else: never a source tree, never another program. So no
//! URL can reach a file that was not indexed.
//!
//! A request goes from `server` through the layers of `router` to a handler in `pages`, `manual` or
//! `api`. Handlers are blocking functions of a `Call`, which holds one snapshot of each project from
//! start to end. Every address in a page is spelled by `links`, which is what lets [`export`] draw
//! the same pages as files. `pages` says how to add a page, and `api` how to add a route.

mod api;
mod app;
mod assets;
mod caching;
mod call;
mod error;
pub mod export;
mod format;
mod frame;
mod guards;
mod links;
mod manual;
mod markup;
mod metrics;
mod options;
mod pages;
mod parts;
mod projects;
mod router;
mod searching;
mod server;
mod source;
#[cfg(test)]
mod tests;

pub use crate::error::Error;
pub use crate::manual::ManualCoverage;
pub use crate::options::{BasePath, HostName, Options};
pub use crate::server::Server;
