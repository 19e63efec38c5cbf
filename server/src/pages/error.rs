//! An error as a page, for every URL outside the API.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use percent_encoding::percent_decode_str;
use tdgrok_store::Snapshot;

use crate::addresses::{Addresses, Destination, SearchParams, View};
use crate::app::App;
use crate::error::{Error, Problem, Result};
use crate::format;
use crate::layout::{Layout, Page};
use crate::parts::LabelledLink;

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    problem: &'a Problem,
    nearest: Vec<LabelledLink>,
    home: String,
}

pub(crate) async fn draw(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let uri = request.uri().clone();
    let mut response = next.run(request).await;
    if ["/api/", "/opengrok/api/"].iter().any(|start| uri.path().starts_with(start)) {
        return response;
    }
    let Some(error) = response.extensions_mut().remove::<Error>() else { return response };
    match render(&app, &error, uri.path(), uri.query().unwrap_or_default()) {
        Ok(html) => {
            let (mut parts, _) = response.into_parts();
            parts.headers.remove(header::CONTENT_TYPE);
            parts.headers.remove(header::CONTENT_LENGTH);
            (parts, Html(html)).into_response()
        }
        Err(_) => response,
    }
}

fn render(app: &App, error: &Error, path: &str, query: &str) -> Result<String> {
    let projects = app.projects.last_seen();
    let named = percent_decode_str(path.split('/').nth(2).unwrap_or_default()).decode_utf8_lossy();
    let named = projects.get(&named).ok();
    let project = named.or_else(|| projects.only()).map(Arc::as_ref);
    let switch = |other: &str| match named {
        Some(_) => app.addresses.moved_to(other, path, query),
        None => app.addresses.url(Destination::Project(other, View::Folder(""))),
    };

    let problem = error.problem();
    let nearest = problem.nearest.iter().map(|name| {
        let url = match (&problem.missing, project.map(Snapshot::project)) {
            (Some(("project" | "target" | "topic", wrong)), _) => {
                app.addresses.corrected(path, query, wrong, name)
            }
            (Some(("file", _)), Some(project)) => {
                app.addresses.url(Destination::Project(project, View::File(name)))
            }
            (_, project) => {
                let search = SearchParams::full(name);
                app.addresses.url(Destination::Search(project.as_slice(), &search))
            }
        };
        LabelledLink { label: name.clone(), url }
    });
    let home = app.addresses.url(Destination::Home);
    let page = Page::new(problem.title, &ErrorPage { problem, nearest: nearest.collect(), home })?;
    Layout::listing(&app.addresses, &projects, project, switch).wrap(&page)
}
