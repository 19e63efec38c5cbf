//! Gathers each module's routes, under the layers that every request passes through.

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{Method, StatusCode, Uri};
use axum::middleware::{from_fn, from_fn_with_state, map_response};
use axum::response::Redirect;
use axum::routing::get;
use tower::{ServiceBuilder, ServiceExt};
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;

use crate::addresses::{Addresses, Destination};
use crate::app::App;
use crate::error::Error;
use crate::metrics::{self, Metrics};
use crate::{api, assets, caching, clients, guards, manual, pages, rewrites};

pub(crate) fn build(app: &Arc<App>) -> Router {
    let metrics = Arc::new(Metrics::new(Arc::clone(&app.projects), !app.options.quiet));
    let site = pages::routes()
        .merge(manual::routes())
        .merge(api::routes())
        .route("/assets/{name}", get(assets::handle))
        .route("/metrics", get(metrics::handle).with_state(Arc::clone(&metrics)))
        .route("/healthz", get(health))
        .route_layer(from_fn(metrics::report_route))
        .method_not_allowed_fallback(wrong_method)
        .fallback(no_such_page)
        .layer(
            ServiceBuilder::new()
                .layer(from_fn_with_state(Arc::clone(app), pages::error::draw))
                .layer(from_fn_with_state(app.guards.clone(), guards::limit_time))
                .layer(DefaultBodyLimit::max(guards::LARGEST_BODY)),
        )
        .with_state(Arc::clone(app));
    let site = site.map_request(rewrites::to_own_url);

    let site = match app.options.base_path.as_str() {
        "" => Router::new().fallback_service(site),
        base => {
            let home = Redirect::temporary(&app.addresses.url(Destination::Home));
            // A health check need not know the prefix.
            let outside =
                Router::new().route("/", get(async || home)).route("/healthz", get(health));
            outside.nest_service(base, site).fallback(no_such_page)
        }
    };
    site.layer(
        ServiceBuilder::new()
            .layer(from_fn_with_state(metrics, metrics::observe))
            .layer(map_response(guards::add_policies))
            .layer(from_fn_with_state(app.guards.clone(), guards::check_host))
            .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
            .layer(from_fn_with_state(Arc::clone(&app.clients), clients::count_bodies))
            .layer(from_fn(caching::revalidate)),
    )
}

async fn health() -> &'static str {
    "ok\n"
}

async fn no_such_page(uri: Uri) -> Error {
    Error::not_found(format!("nothing is served at {}", uri.path()))
}

async fn wrong_method(method: Method, uri: Uri) -> Error {
    Error::new(StatusCode::METHOD_NOT_ALLOWED, format!("{} does not take {method}", uri.path()))
}
