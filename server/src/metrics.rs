//! The request log and the Prometheus metrics.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};

use crate::error::{Error, Result};
use crate::projects::LiveProjects;

pub(crate) struct Metrics {
    projects: Arc<LiveProjects>,
    logs_requests: bool,
    requests: Family<Outcome, Counter>,
    durations: Family<Route, Histogram, fn() -> Histogram>,
}

/// The label is a route's pattern and never its URL, so that clients cannot add labels.
#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Route {
    route: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Outcome {
    route: String,
    status: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Project {
    project: String,
}

impl Metrics {
    pub(crate) fn new(projects: Arc<LiveProjects>, logs_requests: bool) -> Metrics {
        Metrics {
            projects,
            logs_requests,
            requests: Family::default(),
            durations: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.000_25, 4.0, 9))
            }),
        }
    }
}

pub(crate) async fn observe(
    State(metrics): State<Arc<Metrics>>,
    request: Request,
    next: Next,
) -> Response {
    let start = Instant::now();
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let response = next.run(request).await;
    let (status, seconds) = (response.status().as_u16(), start.elapsed().as_secs_f64());
    if metrics.logs_requests {
        tracing::info!("{method} {uri} {status} {:.1} ms", seconds * 1e3);
    }

    let route = response.extensions().get().map_or("other", MatchedPath::as_str).to_owned();
    metrics.requests.get_or_create(&Outcome { route: route.clone(), status }).inc();
    metrics.durations.get_or_create(&Route { route }).observe(seconds);
    response
}

/// Passes the route outward to [`observe`], which runs before routing so that it sees refusals too.
pub(crate) async fn report_route(route: MatchedPath, request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    response.extensions_mut().insert(route);
    response
}

/// Reports the projects as they were last seen, so that it answers while one is being opened.
pub(crate) async fn handle(State(metrics): State<Arc<Metrics>>) -> Result<Response> {
    let readable = Family::<Project, Gauge>::default();
    for (project, snapshot) in metrics.projects.last_seen().iter() {
        let labels = Project { project: project.to_owned() };
        readable.get_or_create(&labels).set(snapshot.is_ok_and(|it| it.fault().is_none()).into());
    }

    let Metrics { requests, durations, .. } = &*metrics;
    let mut registry = Registry::with_prefix("tdgrok");
    registry.register("http_requests", "Requests answered", requests.clone());
    let help = "Time until the reply's first byte";
    registry.register_with_unit("http_request_duration", help, Unit::Seconds, durations.clone());
    registry.register("project_up", "Whether the project's snapshot can be read", readable);

    let mut body = String::new();
    text::encode(&mut body, &registry).map_err(Error::internal)?;
    let content_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok(([(header::CONTENT_TYPE, content_type)], body).into_response())
}
