//! The JSON routes. Each is described where it is written, and routed from that description, so the
//! OpenAPI document cannot drift from what is served. To add one, write a handler with its
//! `#[utoipa::path]`, and name it in `operations!`.

mod codec;
mod manual;
mod opengrok;
mod project;
mod records;
mod search;
mod symbols;

use axum::response::{IntoResponse, Response};
use axum::routing::MethodFilter;
use serde::{Deserialize, Serialize};
use tdgrok_store::Paging;
use utoipa::openapi::{Content, Ref, RefOr, Server};
use utoipa::{IntoParams, OpenApi, ToSchema};

use crate::app::Lane;
use crate::call::{self, Call, Handler, Routes};
use crate::error::{Error, PROBLEM, Problem, Result};

const DEFAULT_LIMIT: usize = 100;
const LARGEST_LIMIT: usize = 10_000;

/// Lists each handler once, under its lane, for both the router and the document.
macro_rules! operations {
    ($($lane:ident: $($module:ident::$handler:ident),+;)*) => {
        #[derive(OpenApi)]
        #[openapi(
            info(
                title = "tdgrok",
                description = "Cross-reference, search and instruction encodings for TableGen. \
                    Text is plain, never HTML, except in OpenGrok's `line`. Lines and columns start \
                    at 1, and columns count characters. Errors are `application/problem+json`."
            ),
            paths($($($module::$handler),*),*),
            components(schemas(Problem)),
            tags(
                (name = "Symbols"), (name = "Records"), (name = "Search"), (name = "Encodings"),
                (name = "Manual"), (name = "Projects"), (name = "OpenGrok"),
            ),
        )]
        struct Document;

        /// Each handler by its name, which is its operation's id in the document.
        const HANDLERS: &[(&str, Lane, Handler)] =
            &[$($((stringify!($handler), Lane::$lane, $module::$handler)),*),*];
    };
}

operations! {
    Quick: symbols::named, symbols::at, symbols::related, symbols::values, symbols::references,
        symbols::unreferenced;
    Quick: records::record, records::users, records::by_opcode;
    Quick: codec::encode, codec::decode;
    Quick: manual::instructions, manual::mnemonic, manual::registers, manual::register_classes,
        manual::features, manual::cpus, manual::opcode_maps, manual::compare_cpus;
    Quick: project::summary, project::targets, project::files, project::diagnostics;
    Quick: opengrok::projects, opengrok::suggest, opengrok::content, opengrok::genre,
        opengrok::definitions, opengrok::list, opengrok::ping;
    Costly: search::lines, manual::diff, opengrok::search, codec::encode_body, codec::decode_body;
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
#[expect(dead_code, reason = "it only describes the path; `Call::snapshot` reads it")]
struct InProject {
    /// One of the names at `/api/v1/projects`.
    project: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PageParams {
    /// How many items to give: 100 unless told, and at most 10,000.
    limit: Option<usize>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

/// Where a page lies in its list.
#[derive(Serialize, ToSchema)]
struct Extent {
    /// How many items all the pages have.
    total: usize,
    /// The `cursor` of the next page; null on the last.
    next: Option<String>,
}

impl Extent {
    fn new(total: usize, next: Option<usize>) -> Extent {
        Extent { total, next: next.map(|offset| offset.to_string()) }
    }

    fn of<T>(page: &tdgrok_store::Page<T>) -> Extent {
        Extent::new(page.total, page.next)
    }
}

pub(crate) fn routes() -> Routes {
    let mut router = Routes::new().route("/api/openapi.json", call::quick(handle_document));
    for (path, item) in Document::openapi().paths.paths {
        for (method, operation) in [(MethodFilter::GET, item.get), (MethodFilter::POST, item.post)]
        {
            let id = operation.and_then(|operation| operation.operation_id);
            if let Some(&(_, lane, handler)) =
                HANDLERS.iter().find(|it| id.as_deref() == Some(it.0))
            {
                router = router.route(&path, call::route(method, lane, handler));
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

fn handle_document(call: &Call) -> Result<Response> {
    json(document(call.app.options.base_path.as_str()))
}

fn json(body: impl Serialize) -> Result<Response> {
    Ok(axum::Json(body).into_response())
}

fn paging(call: &Call) -> Result<Paging> {
    paging_by_default(call, DEFAULT_LIMIT)
}

fn paging_by_default(call: &Call, default_limit: usize) -> Result<Paging> {
    let PageParams { limit, cursor } = call.params()?;
    let limit = limit.unwrap_or(default_limit);
    if !(1..=LARGEST_LIMIT).contains(&limit) {
        return Err(Error::malformed(format!("`limit` must be from 1 to {LARGEST_LIMIT}")));
    }
    let offset = cursor.map_or(Ok(0), |cursor| cursor.parse::<u32>());
    let offset =
        offset.map_err(|_| Error::malformed("`cursor` must be an earlier reply's `next`"))?;
    Ok(Paging { offset: offset as usize, limit })
}
