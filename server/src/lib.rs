//! tdgrok's pages and HTTP API.
//!
//! This crate reads snapshots and nothing else: never a source tree, never another program.
//! `routes` lists the URLs. Handlers in `pages` and `api` are blocking functions of a `Call`, which
//! holds one snapshot of each project from start to end. Every address in a page comes from `links`.

mod api;
mod app;
mod assets;
mod caching;
mod call;
mod error;
pub mod export;
mod guards;
mod links;
mod listen;
mod manual;
mod markup;
mod metrics;
mod pages;
mod projects;
mod routes;
mod searching;
mod source;

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use tdgrok_store::Catalog;
use tokio::net::TcpListener;

use crate::app::App;
pub use crate::guards::{HostPolicy, Limits};
pub use crate::manual::{CoverageError, ManualCoverage};
pub use crate::metrics::REQUEST_LOG;
use crate::projects::Library;

/// How often an idle server looks for snapshots that have been replaced.
const TIDY_INTERVAL: Duration = Duration::from_millis(500);

pub struct Server {
    app: Arc<App>,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub base_path: BasePath,
    pub hosts: HostPolicy,
    pub limits: Limits,
}

/// A prefix for every URL: nothing, or segments such as `/tools/tdgrok`.
#[derive(Clone, Debug, Default)]
pub struct BasePath(String);

#[derive(Debug, thiserror::Error)]
#[error(
    "a base path is made of letters, digits and `-_.~`, with slashes between, as in /tools/tdgrok"
)]
pub struct BadBasePath;

impl Server {
    /// Opens the catalog's projects. One that is damaged is reported, and the others are served.
    /// Those of `standby` are served for as long as the catalog has none.
    pub fn new(catalog: Catalog, standby: Option<Catalog>, options: Options) -> Server {
        Server { app: Arc::new(App::new(Library::new(catalog, standby), options)) }
    }

    pub fn router(&self) -> Router {
        routes::router(&self.app)
    }

    /// Answers until `stop` is ready, and then finishes the requests that are under way.
    pub async fn run(self, listener: TcpListener, stop: impl Future<Output = ()>) {
        let serve = listen::serve(listener, self.router(), self.app.options.limits.time, stop);
        tokio::select! {
            () = serve => {}
            () = keep_tidy(&self.app) => {}
        }
    }
}

async fn keep_tidy(app: &Arc<App>) {
    loop {
        tokio::time::sleep(TIDY_INTERVAL).await;
        let app = Arc::clone(app);
        if let Err(error) = tokio::task::spawn_blocking(move || app.library.tidy()).await {
            tracing::error!("cannot look for new snapshots: {error}");
        }
    }
}

impl BasePath {
    /// With a slash at its start and none at its end, unless it is empty.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for BasePath {
    type Err = BadBasePath;

    fn from_str(path: &str) -> Result<BasePath, BadBasePath> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.~".contains(it);
        let segments = path.split('/').filter(|segment| !segment.is_empty()).map(|segment| {
            let is_valid = segment.chars().all(is_plain) && !matches!(segment, "." | "..");
            is_valid.then(|| format!("/{segment}")).ok_or(BadBasePath)
        });
        segments.collect::<Result<_, _>>().map(BasePath)
    }
}
