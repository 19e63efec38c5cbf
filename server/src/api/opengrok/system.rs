//! The server itself.

use axum::response::{IntoResponse, Response};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::api::reply::json;
use crate::error::{Error, Result};
use crate::request::SiteContext;

/// Whether the server is up
#[utoipa::path(get, path = "/api/v1/system/ping", tag = "OpenGrok",
    responses((status = 200, body = String, description = "It is; the text is empty")))]
pub(crate) fn ping() -> Result<Response> {
    Ok("".into_response())
}

/// tdgrok's version
#[utoipa::path(get, path = "/api/v1/system/version", tag = "OpenGrok",
    responses((status = 200, body = String)))]
pub(crate) fn version() -> Result<Response> {
    Ok(concat!(env!("CARGO_PKG_VERSION"), " (tdgrok)").into_response())
}

/// When the latest project was indexed, in ISO 8601 and UTC
#[utoipa::path(get, path = "/api/v1/system/indextime", tag = "OpenGrok",
    responses((status = 200, body = String, content_type = "application/json"),
        (status = 404, description = "No project can be read")))]
pub(crate) fn index_time(context: SiteContext) -> Result<Response> {
    let latest = context.projects.readable().map(|snapshot| snapshot.indexed_at()).max();
    let latest =
        OffsetDateTime::from(latest.ok_or_else(|| Error::not_found("no project can be read"))?);
    json(latest.truncate_to_millisecond().format(&Rfc3339).map_err(Error::internal)?)
}
