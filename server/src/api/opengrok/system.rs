//! Which projects there are, and whether the server is up.

use axum::response::{IntoResponse, Response};

use crate::api::reply::json;
use crate::error::Result;
use crate::request::SiteContext;

/// The names of the projects
#[utoipa::path(get, path = "/api/v1/projects", tag = "OpenGrok",
    responses((status = 200, body = Vec<String>)))]
pub(crate) fn projects(context: SiteContext) -> Result<Response> {
    json(context.projects.iter().map(|(name, _)| name).collect::<Vec<_>>())
}

/// Whether the server is up
#[utoipa::path(get, path = "/api/v1/system/ping", tag = "OpenGrok",
    responses((status = 200, description = "It is")))]
pub(crate) fn ping() -> Result<Response> {
    Ok(().into_response())
}
