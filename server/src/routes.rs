//! Which URL leads to which handler, and the layers that every request passes through.

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{Method, StatusCode, Uri};
use axum::middleware::{from_fn, from_fn_with_state, map_response};
use axum::response::Redirect;
use axum::routing::{MethodFilter, MethodRouter, get};
use tower::ServiceBuilder;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;

use crate::app::{App, Lane};
use crate::call::{Handler, route};
use crate::error::Error;
use crate::links::{Addresses, Destination};
use crate::pages::{
    self, card, diagnostics, file, home, matching, outline, record, reference, search, symbol,
    target, workbench,
};
use crate::{api, assets, caching, guards, manual, metrics};

fn routes() -> Router<Arc<App>> {
    let workbench =
        page(workbench::handle).merge(route(MethodFilter::POST, Lane::Costly, workbench::handle));
    Router::new()
        .route("/", page(home::handle))
        .route("/xref", page(home::handle))
        .route("/xref/", page(home::handle))
        .route("/help", page(home::handle_help))
        .route("/xref/{project}", page(file::handle))
        .route("/xref/{project}/", page(file::handle))
        .route("/xref/{project}/{*path}", page(file::handle))
        .route("/window/{project}/{*path}", page(file::handle_window))
        .route("/outline/{project}/{*path}", page(outline::handle))
        .route("/raw/{project}/{*path}", page(file::handle_raw))
        .route("/download/{project}/{*path}", page(file::handle_download))
        .route("/search", search_page(search::handle))
        .route("/s", search_page(search::handle_shortcut))
        .route("/more/{project}", search_page(matching::handle))
        .route("/more/{project}/", search_page(matching::handle))
        .route("/more/{project}/{*path}", search_page(matching::handle))
        .route("/symbol/{project}/{name}", page(symbol::handle))
        .route("/at/{project}/{*path}", page(symbol::handle_at))
        .route("/card/{project}", page(card::handle))
        .route("/record/{project}/{name}", page(record::handle))
        .route("/users/{project}/{name}", page(record::handle_users))
        .route("/targets/{project}", page(target::handle_list))
        .route("/target/{project}/{target}", page(target::handle))
        .route("/unreferenced/{project}/{target}", page(target::handle_unreferenced))
        .route("/diagnostics/{project}", page(diagnostics::handle))
        .route("/workbench/{project}", workbench)
        .route("/manual/{project}/{target}", page(manual::handle))
        .route("/manual/{project}/{target}/{section}", page(manual::handle))
        .route("/manual/{project}/{target}/{section}/{name}", page(manual::handle))
        .route("/diff/{project}", search_page(manual::diff::handle))
        .route("/api", page(reference::handle))
        .route("/api/docs", page(reference::handle))
        .route("/api/openapi.json", page(api::handle_document))
        .merge(api::router())
        .route("/assets/{name}", get(assets::handle))
        .route("/metrics", page(metrics::handle))
        .route("/healthz", get(health))
}

pub(crate) fn router(app: &Arc<App>) -> Router {
    let site = routes()
        .route_layer(from_fn(metrics::report_route))
        .method_not_allowed_fallback(wrong_method)
        .fallback(no_such_page)
        .layer(
            ServiceBuilder::new()
                .layer(from_fn_with_state(Arc::clone(app), pages::error::draw))
                .layer(from_fn_with_state(Arc::clone(app), guards::limit_time))
                .layer(DefaultBodyLimit::max(guards::LARGEST_BODY)),
        )
        .with_state(Arc::clone(app));

    let site = match app.options.base_path.as_str() {
        "" => site,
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
            .layer(from_fn_with_state(Arc::clone(app), metrics::observe))
            .layer(map_response(guards::add_policies))
            .layer(from_fn_with_state(Arc::clone(app), guards::check_host))
            .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
            .layer(from_fn(caching::revalidate)),
    )
}

fn page(handler: Handler) -> MethodRouter<Arc<App>> {
    route(MethodFilter::GET, Lane::Quick, handler)
}

fn search_page(handler: Handler) -> MethodRouter<Arc<App>> {
    route(MethodFilter::GET, Lane::Costly, handler)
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
