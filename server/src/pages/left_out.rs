//! `/left-out/<project>`: all that the index lacks, and why.

use askama::Template;
use axum::response::Response;
use tdgrok_store::{Omission, Paging};

use crate::addresses::{Links, StartParams, View};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::parts::Pager;
use crate::request::{ProjectContext, Query, Routes, quick};

#[derive(Template)]
#[template(path = "left-out.html")]
struct LeftOutPage {
    omissions: tdgrok_store::Page<Omission>,
    pager: Pager,
}

pub(super) fn routes() -> Routes {
    Routes::new().route("/left-out/{project}", quick(handle))
}

fn handle(
    context: ProjectContext,
    Query(StartParams { start }): Query<StartParams>,
) -> Result<Response> {
    context.page(render(context.links(), Paging { offset: start, limit: 1_000 })?)
}

pub(crate) fn render(links: Links<'_>, paging: Paging) -> Result<Page> {
    let omissions = links.snapshot.omissions(paging)?;
    let pager = Pager::new(paging, omissions.total, |start| links.to(View::LeftOut { start }));
    Page::new("Left out", &LeftOutPage { omissions, pager })
}

impl LeftOutPage {
    fn by_cause(&self) -> impl Iterator<Item = &[Omission]> {
        self.omissions.items.chunk_by(|left, right| left.cause == right.cause)
    }
}
