//! `/targets/<project>`, `/target/<project>/<target>` and `/unreferenced/<project>/<target>`

use askama::Template;
use axum::response::Response;
use tdgrok_store::{Paging, Symbol, Target};

use super::search::quoted;
use super::workbench::WorkbenchParams;
use crate::call::{Call, Routes, quick};
use crate::error::Result;
use crate::format;
use crate::frame::Page;
use crate::links::{Links, View};
use crate::parts::{Pager, Start};

#[derive(Template)]
#[template(path = "targets.html")]
struct TargetsPage<'a> {
    links: Links<'a>,
}

#[derive(Template)]
#[template(path = "target.html")]
struct TargetPage<'a> {
    links: Links<'a>,
    target: &'a Target,
}

#[derive(Template)]
#[template(path = "unreferenced.html")]
struct UnreferencedPage<'a> {
    links: Links<'a>,
    target: &'a Target,
    symbols: tdgrok_store::Page<Symbol>,
    pager: Pager,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/targets/{project}", quick(handle_list))
        .route("/target/{project}/{target}", quick(handle))
        .route("/unreferenced/{project}/{target}", quick(handle_unreferenced))
}

fn handle_list(call: &Call) -> Result<Response> {
    call.page(render_list(call.links()?)?)
}

pub(crate) fn render_list(links: Links<'_>) -> Result<Page> {
    Page::new("Targets", &TargetsPage { links })
}

fn handle(call: &Call) -> Result<Response> {
    let links = call.links()?;
    call.page(render(links, links.snapshot.target(call.segment("target"))?)?)
}

pub(crate) fn render(links: Links<'_>, target: &Target) -> Result<Page> {
    Page::new(&target.name, &TargetPage { links, target })
}

fn handle_unreferenced(call: &Call) -> Result<Response> {
    let links = call.links()?;
    let target = links.snapshot.target(call.segment("target"))?;
    let Start { start } = call.params()?;
    call.page(render_unreferenced(links, target, Paging { offset: start, limit: 1_000 })?)
}

pub(crate) fn render_unreferenced(
    links: Links<'_>,
    target: &Target,
    paging: Paging,
) -> Result<Page> {
    let symbols = links.snapshot.unreferenced(target, paging)?;
    let url = |start| links.to(View::Unreferenced { target: &target.name, start });
    let pager = Pager::new(paging, symbols.total, url);
    let page = UnreferencedPage { links, target, symbols, pager };
    Page::new(format!("Unreferenced in {}", target.name), &page)
}

impl TargetPage<'_> {
    fn workbench_url(&self, cpu: &str) -> String {
        WorkbenchParams::on(&self.target.name, cpu).url(self.links)
    }

    fn search_url(&self, filter: &str) -> String {
        self.links.search(&format!("target:{} {filter}", quoted(&self.target.name)))
    }
}

impl TargetsPage<'_> {
    fn workbench_url(&self, target: &Target) -> String {
        WorkbenchParams::on(&target.name, "").url(self.links)
    }

    fn has_no_isa(target: &Target) -> bool {
        target.isa.is_none()
    }
}
