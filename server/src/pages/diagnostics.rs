//! `/diagnostics/<project>`: what is wrong in the indexed tree.

use askama::Template;
use axum::response::Response;
use tdgrok_store::{Diagnostic, Paging};

use crate::addresses::{Links, StartParams, View};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::parts::{DiagnosticNotice, Pager};
use crate::request::{ProjectContext, Query, Routes, quick};

#[derive(Template)]
#[template(path = "diagnostics.html")]
struct DiagnosticsPage<'a> {
    links: Links<'a>,
    diagnostics: tdgrok_store::Page<Diagnostic>,
    pager: Pager,
}

pub(super) fn routes() -> Routes {
    Routes::new().route("/diagnostics/{project}", quick(handle))
}

fn handle(
    context: ProjectContext,
    Query(StartParams { start }): Query<StartParams>,
) -> Result<Response> {
    context.page(render(context.links(), Paging { offset: start, limit: 200 })?)
}

pub(crate) fn render(links: Links<'_>, paging: Paging) -> Result<Page> {
    let diagnostics = links.snapshot.diagnostics(None, paging)?;
    let url = |start| links.to(View::Diagnostics { start });
    let pager = Pager::new(paging, diagnostics.total, url);
    Page::new("Diagnostics", &DiagnosticsPage { links, diagnostics, pager })
}

impl DiagnosticsPage<'_> {
    fn notices(&self) -> impl Iterator<Item = DiagnosticNotice<'_>> {
        let links = self.links;
        self.diagnostics.items.iter().map(move |diagnostic| DiagnosticNotice { links, diagnostic })
    }
}
