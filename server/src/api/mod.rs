//! The JSON routes. Each is described where it is written, and routed from that description, so the
//! OpenAPI document cannot drift from what is served. To add one, write a handler with its
//! `#[utoipa::path]`, name it in `operations!`, and give its parameters a row in `examples`.

mod codec;
mod compiler;
mod dialects;
mod diff;
mod document;
mod examples;
mod history;
mod manual;
mod opengrok;
mod paging;
mod project;
mod records;
mod reply;
mod search;
mod symbols;

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use axum::routing::{MethodFilter, MethodRouter};
use utoipa::OpenApi;

use self::reply::json;
use crate::app::App;
use crate::error::{Problem, Result};
use crate::request::{Routes, quick, route};
use crate::workers::Lane;

/// Lists each handler once, under its lane, for both the router and the document.
macro_rules! operations {
    ($($lane:ident: $($($segment:ident)::+),+;)*) => {
        #[derive(OpenApi)]
        #[openapi(
            info(
                title = "tdgrok",
                description = "Cross-reference, search and instruction encodings for TableGen. \
                    Text is plain, never HTML, except in OpenGrok's `line`. Lines and columns start \
                    at 1, and columns count characters. Errors are `application/problem+json`."
            ),
            paths($($($($segment)::+),*),*),
            components(schemas(Problem)),
            tags(
                (name = "Symbols"), (name = "Records"), (name = "Search"), (name = "Encodings"),
                (name = "Compiler"), (name = "Manual"), (name = "Projects"), (name = "OpenGrok"),
            ),
        )]
        struct Document;

        /// Finds a handler by its name, which is its operation's id in the document.
        fn route_of(id: &str, method: MethodFilter) -> Option<MethodRouter<Arc<App>>> {
            $($(
                if [$(stringify!($segment)),+].last() == Some(&id) {
                    return Some(route(method, Lane::$lane, $($segment)::+));
                }
            )*)*
            None
        }
    };
}

operations! {
    Quick: symbols::named, symbols::at, symbols::related, symbols::values, symbols::references,
        symbols::unreferenced;
    Quick: records::record, records::users, records::by_opcode;
    Quick: codec::encode, codec::decode;
    Quick: manual::instructions, manual::mnemonic, manual::patterns, manual::registers, manual::register,
        manual::register_classes, manual::features, manual::cpus, manual::models;
    Quick: project::summary, project::targets, project::files, project::diagnostics,
        project::left_out;
    Quick: dialects::dialects, dialects::dialect;
    Quick: opengrok::projects::projects, opengrok::projects::indexed, opengrok::projects::paths,
        opengrok::projects::repositories, opengrok::projects::groups;
    Quick: opengrok::suggest::suggest, opengrok::suggest::suggester_config;
    Quick: opengrok::files::content, opengrok::files::genre, opengrok::files::definitions,
        opengrok::files::list;
    Quick: opengrok::system::ping, opengrok::system::version, opengrok::system::index_time;
    Costly: compiler::cost, compiler::cost_body, compiler::selector, compiler::explain,
        compiler::explain_body, records::table;
    Costly: history::changes, opengrok::history::history, opengrok::history::annotation;
    Costly: manual::opcode_maps, manual::compare_cpus;
    Costly: search::lines, diff::diff, opengrok::search::search, codec::encode_body,
        codec::decode_body;
}

pub(crate) fn routes() -> Routes {
    let mut router = Routes::new().route("/api/openapi.json", quick(handle_document));
    for (path, item) in Document::openapi().paths.paths {
        for (method, operation) in [(MethodFilter::GET, item.get), (MethodFilter::POST, item.post)]
        {
            let id = operation.and_then(|operation| operation.operation_id);
            if let Some(route) = id.and_then(|id| route_of(&id, method)) {
                router = router.route(&path, route);
            }
        }
    }
    router
}

/// The OpenAPI document, with examples from the projects as they were last seen.
pub(crate) fn document(app: &App) -> Result<serde_json::Value> {
    document::complete(
        Document::openapi(),
        app.options.base_path.as_str(),
        &app.projects.last_seen(),
    )
}

fn handle_document(State(app): State<Arc<App>>) -> Result<Response> {
    json(document(&app)?)
}
