//! A file's bytes, as they were indexed or, with `?r=`, at a commit.

use axum::http::{HeaderValue, header};
use axum::response::Response;

use crate::addresses::{FileParams, PathSegment, segment};
use crate::error::{Error, Result};
use crate::file_stream::stream_file;
use crate::format;
use crate::request::{Path, ProjectContext, Query, Routes, quick};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/raw/{project}/{*path}", quick(handle))
        .route("/download/{project}/{*path}", quick(handle_download))
}

fn handle(
    context: ProjectContext,
    Path(PathSegment { path }): Path<PathSegment>,
    Query(params): Query<FileParams>,
) -> Result<Response> {
    stream_file(&context.snapshot, &path, params.r.as_deref(), "text/plain; charset=utf-8")
}

fn handle_download(
    context: ProjectContext,
    Path(PathSegment { path }): Path<PathSegment>,
    Query(params): Query<FileParams>,
) -> Result<Response> {
    let mut response =
        stream_file(&context.snapshot, &path, params.r.as_deref(), "application/octet-stream")?;
    let name = segment(format::file_name(&path));
    let disposition = format!("attachment; filename*=UTF-8''{name}");
    let disposition = HeaderValue::try_from(disposition).map_err(Error::internal)?;
    response.headers_mut().insert(header::CONTENT_DISPOSITION, disposition);
    Ok(response)
}
