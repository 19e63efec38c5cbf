//! `/diagnostics/<project>`: what is wrong in the indexed tree.

use askama::Template;
use axum::response::Response;
use tdgrok_store::{Diagnostic, Paging};

use crate::call::{Call, Routes, quick};
use crate::error::Result;
use crate::format;
use crate::frame::Page;
use crate::links::{Links, View};
use crate::parts::{DiagnosticNotice, Pager, Start};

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

fn handle(call: &Call) -> Result<Response> {
    let Start { start } = call.params()?;
    call.page(render(call.links()?, Paging { offset: start, limit: 200 })?)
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
