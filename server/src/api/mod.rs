//! The JSON routes. Each is described where it is written, and routed from that description, so the
//! OpenAPI document cannot drift from what is served. To add one, write a handler with its
//! `#[utoipa::path]`, and name it in `operations!`.

mod codec;
mod dialects;
mod diff;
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
use utoipa::openapi::{Content, Ref, RefOr, Server};

use self::reply::json;
use crate::app::App;
use crate::error::{PROBLEM, Problem, Result};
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
                (name = "Manual"), (name = "Projects"), (name = "OpenGrok"),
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
    Quick: manual::instructions, manual::mnemonic, manual::patterns, manual::registers, manual::register_classes,
        manual::features, manual::cpus, manual::opcode_maps, manual::compare_cpus;
    Quick: project::summary, project::targets, project::files, project::diagnostics,
        project::left_out;
    Quick: dialects::dialects, dialects::dialect;
    Quick: opengrok::system::projects, opengrok::suggest::suggest, opengrok::files::content,
        opengrok::files::genre, opengrok::files::definitions, opengrok::files::list,
        opengrok::system::ping;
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

pub(crate) fn document(base_path: &str) -> utoipa::openapi::OpenApi {
    let mut document = Document::openapi();
    document.servers = Some(vec![Server::new(if base_path.is_empty() { "/" } else { base_path })]);
    // Every failure is a `Problem`, so a handler's description gives only the status and the cause.
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let items = document.paths.paths.values_mut();
    for operation in items.flat_map(|item| item.get.iter_mut().chain(&mut item.post)) {
        for (status, response) in &mut operation.responses.responses {
            if let RefOr::T(response) = response
                && status != "200"
            {
                response.content.insert(PROBLEM.to_owned(), problem.clone().into());
            }
        }
    }
    document
}

fn handle_document(State(app): State<Arc<App>>) -> Result<Response> {
    json(document(app.options.base_path.as_str()))
}
