//! `/help`: the syntax of queries, and the keys.

use askama::Template;
use axum::response::Response;

use crate::error::Result;
use crate::layout::Page;
use crate::request::{Routes, SiteContext, quick};

#[derive(Template)]
#[template(path = "help.html")]
struct HelpPage;

pub(super) fn routes() -> Routes {
    Routes::new().route("/help", quick(handle))
}

fn handle(context: SiteContext) -> Result<Response> {
    context.page(Page::new("Help", &HelpPage)?)
}
