//! Which projects there are, and what each has.

use axum::response::Response;

use crate::addresses::ProjectSegment;
use crate::api::project::summary_of;
use crate::api::reply::json;
use crate::error::Result;
use crate::request::{ProjectContext, SiteContext};

/// The names of the projects
#[utoipa::path(get, path = "/api/v1/projects", tag = "OpenGrok",
    responses((status = 200, body = Vec<String>)))]
pub(crate) fn projects(context: SiteContext) -> Result<Response> {
    json(context.projects.iter().map(|(name, _)| name).collect::<Vec<_>>())
}

/// The names of the projects that can be read
///
/// If a project is itself named `indexed`, this is its summary instead.
#[utoipa::path(get, path = "/api/v1/projects/indexed", tag = "OpenGrok",
    responses((status = 200, body = Vec<String>)))]
pub(crate) fn indexed(context: SiteContext) -> Result<Response> {
    match context.projects.get("indexed") {
        Ok(snapshot) => summary_of(snapshot),
        Err(_) => json(context.projects.readable().map(|it| it.project()).collect::<Vec<_>>()),
    }
}

/// The paths of a project's files
///
/// Without `/opengrok`, this URL gives tdgrok's own list. Every other route and page answers the
/// same with that prefix and without.
#[utoipa::path(get, path = "/opengrok/api/v1/projects/{project}/files", tag = "OpenGrok",
    params(ProjectSegment), responses((status = 200, body = Vec<String>)))]
pub(crate) fn paths(context: ProjectContext) -> Result<Response> {
    let (project, files) = (context.snapshot.project(), context.snapshot.sources().files());
    let mut paths: Vec<String> = files.iter().map(|it| format!("/{project}/{}", it.path)).collect();
    paths.sort_unstable();
    json(paths)
}

/// A project's repositories, of which there are none
#[utoipa::path(get, path = "/api/v1/projects/{project}/repositories", tag = "OpenGrok",
    params(ProjectSegment), responses((status = 200, body = Vec<String>)))]
pub(crate) fn repositories(_: ProjectContext) -> Result<Response> {
    json([""; 0])
}

/// The groups of projects, of which there are none
#[utoipa::path(get, path = "/api/v1/groups", tag = "OpenGrok",
    responses((status = 200, body = Vec<String>)))]
pub(crate) fn groups() -> Result<Response> {
    json([""; 0])
}
