//! tdgrok's pages, its HTTP API, and the static mirror that the same templates fill.
//!
//! This crate reads snapshots and nothing else: never a source tree, never another program. So no
//! URL can reach a file that was not indexed.
//!
//! The modules are in layers, lowest first, and none imports one from a later layer:
//!
//! 1. `error`, `options`, `memory`, `markup`, `markdown`, `format`, `caching`, `rewrites`, `assets`
//!    and `file_stream` know no page.
//! 2. `addresses` spells every link and owns the pages' parameters. That is what lets [`export`]
//!    draw the same pages as files.
//! 3. `rebuilds`, `projects`, `workers`, `guards`, `clients`, `metrics` and `app` are a running
//!    server's state.
//! 4. `queries` asks snapshots what several pages or routes need.
//! 5. `parts`, `source` and `layout` draw the HTML that pages share.
//! 6. `request` has the extractors, and runs handlers on the workers.
//! 7. `api`, `pages` and `manual` are the handlers. `pages` says how to add a page, and `api` how
//!    to add a route.
//! 8. `router` and `server` serve them, and [`export`] writes the pages to a folder.

mod addresses;
mod api;
mod app;
mod assets;
mod caching;
mod clients;
mod error;
pub mod export;
mod file_stream;
mod format;
mod guards;
mod layout;
mod manual;
mod markdown;
mod markup;
mod memory;
mod metrics;
mod options;
mod pages;
mod parts;
mod projects;
mod queries;
mod rebuilds;
mod request;
mod rewrites;
mod router;
mod server;
mod source;
#[cfg(test)]
mod tests;
mod workers;

pub use crate::error::Error;
pub use crate::manual::ManualCoverage;
pub use crate::memory::Memory;
pub use crate::options::{BasePath, HostName, Options};
pub use crate::server::Server;
