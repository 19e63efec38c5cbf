//! `/targets/<project>`, `/target/<project>/<target>` and `/unreferenced/<project>/<target>`

use askama::Template;
use axum::response::Response;
use tdgrok_store::{DialectListing, Paging, Symbol, Target};

use crate::addresses::{Links, StartParams, TargetSegment, View, WorkbenchParams, quoted};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::parts::Pager;
use crate::request::{Path, ProjectContext, Query, Routes, quick};

#[derive(Template)]
#[template(path = "targets.html")]
struct TargetsPage<'a> {
    links: Links<'a>,
    dialects: &'a [DialectListing],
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

fn handle_list(context: ProjectContext) -> Result<Response> {
    context.page(render_list(context.links())?)
}

pub(crate) fn render_list(links: Links<'_>) -> Result<Page> {
    Page::new("Targets", &TargetsPage { links, dialects: links.snapshot.dialects().all()? })
}

fn handle(
    context: ProjectContext,
    Path(TargetSegment { target }): Path<TargetSegment>,
) -> Result<Response> {
    let target = context.snapshot.roots().named(&target)?;
    context.page(render(context.links().within(target), target)?.within(target))
}

pub(crate) fn render(links: Links<'_>, target: &Target) -> Result<Page> {
    Page::new(&target.name, &TargetPage { links, target })
}

fn handle_unreferenced(
    context: ProjectContext,
    Path(TargetSegment { target }): Path<TargetSegment>,
    Query(StartParams { start }): Query<StartParams>,
) -> Result<Response> {
    let target = context.snapshot.roots().named(&target)?;
    let paging = Paging { offset: start, limit: 1_000 };
    context
        .page(render_unreferenced(context.links().within(target), target, paging)?.within(target))
}

pub(crate) fn render_unreferenced(
    links: Links<'_>,
    target: &Target,
    paging: Paging,
) -> Result<Page> {
    let symbols = links.snapshot.symbol_table().unreferenced(target, paging)?;
    let url = |start| links.to(View::Unreferenced { target: &target.name, start });
    let pager = Pager::new(paging, symbols.total, url);
    let page = UnreferencedPage { links, target, symbols, pager };
    Page::new(format!("Unreferenced in {}", target.name), &page)
}

impl TargetPage<'_> {
    fn workbench_url(&self, cpu: &str) -> String {
        self.links.workbench(&WorkbenchParams::on(&self.target.name, cpu))
    }

    fn search_url(&self, filter: &str) -> String {
        self.links.search(&format!("target:{} {filter}", quoted(&self.target.name)))
    }
}

impl TargetsPage<'_> {
    fn workbench_url(&self, target: &Target) -> String {
        self.links.workbench(&WorkbenchParams::on(&target.name, ""))
    }

    fn has_no_isa(target: &Target) -> bool {
        target.isa.is_none()
    }
}
