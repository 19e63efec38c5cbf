//! MLIR's dialects.

use axum::response::Response;
use serde::Serialize;
use tdgrok_store::{DialectListing, DialectReference};
use utoipa::ToSchema;

use super::reply::json;
use crate::addresses::{NameSegment, ProjectSegment};
use crate::error::Result;
use crate::request::{Path, ProjectContext};

#[derive(Serialize, ToSchema)]
struct Dialects<'a> {
    dialects: &'a [DialectListing],
}

/// The MLIR dialects that the project defines
#[utoipa::path(get, path = "/api/v1/projects/{project}/dialects", tag = "Manual",
    params(ProjectSegment), responses((status = 200, body = Dialects)))]
pub(super) fn dialects(context: ProjectContext) -> Result<Response> {
    json(Dialects { dialects: context.snapshot.dialects().all()? })
}

/// A dialect's ops, types and attributes
#[utoipa::path(get, path = "/api/v1/projects/{project}/dialects/{name}", tag = "Manual",
    params(ProjectSegment, ("name" = String, Path, description = "The dialect's name")),
    responses((status = 200, body = DialectReference), (status = 404, description = "There is no such dialect")))]
pub(super) fn dialect(
    context: ProjectContext,
    Path(NameSegment { name }): Path<NameSegment>,
) -> Result<Response> {
    let dialects = context.snapshot.dialects();
    json(dialects.reference(dialects.named(&name)?)?)
}
