//! What a file defines. A whole file has this in its sidebar. For a huge one it takes longer than a
//! window does, so it is a page of its own, `/outline/<path>`, which the sidebar fetches on demand.

use askama::Template;
use axum::response::Response;

use crate::addresses::PathSegment;
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::parts::outline::Outline;
use crate::parts::{LabelledLink, crumbs};
use crate::request::{Path, ProjectContext, Routes, quick};

#[derive(Template)]
#[template(path = "outline.html")]
struct OutlinePage<'a> {
    crumbs: Vec<LabelledLink>,
    outline: Outline<'a>,
}

pub(super) fn routes() -> Routes {
    Routes::new().route("/outline/{project}/{*path}", quick(handle))
}

fn handle(
    context: ProjectContext,
    Path(PathSegment { path }): Path<PathSegment>,
) -> Result<Response> {
    let links = context.links();
    let file = links.snapshot.sources().file(&path)?;
    let page =
        OutlinePage { crumbs: crumbs(links, &file.path), outline: Outline::alone(links, file)? };
    context.page(Page::new(format!("Outline of {}", format::file_name(&file.path)), &page)?)
}
