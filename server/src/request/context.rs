//! The extractors that give a handler its snapshots, which it holds from start to end.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use tdgrok_store::{FileId, Snapshot};

use super::extract::Path;
use crate::addresses::{Addresses, Destination, Links, ProjectSegment, View};
use crate::app::App;
use crate::error::{Error, Result};
use crate::layout::{Layout, Page};
use crate::projects::Projects;

/// Every project, for a route that is not about one of them.
pub(crate) struct SiteContext {
    pub(crate) app: Arc<App>,
    pub(crate) projects: Arc<Projects>,
}

/// The project that the route's `{project}` names.
pub(crate) struct ProjectContext {
    pub(crate) site: SiteContext,
    pub(crate) snapshot: Arc<Snapshot>,
    /// The project switch leads to the same URL in other projects.
    uri: Uri,
}

impl FromRequestParts<Arc<App>> for SiteContext {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<SiteContext> {
        SiteContext::open(app, None, patience(parts)).await
    }
}

impl FromRequestParts<Arc<App>> for ProjectContext {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<ProjectContext> {
        let Path(ProjectSegment { project }) = Path::from_request_parts(parts, app).await?;
        let site = SiteContext::open(app, Some(&project), patience(parts)).await?;
        let snapshot = Arc::clone(site.projects.get(&project)?);
        Ok(ProjectContext { site, snapshot, uri: parts.uri.clone() })
    }
}

impl SiteContext {
    async fn open(
        app: &Arc<App>,
        project: Option<&str>,
        patience: Duration,
    ) -> Result<SiteContext> {
        let projects = app.projects.for_request(project, patience).await?;
        Ok(SiteContext { app: Arc::clone(app), projects })
    }

    pub(crate) fn links_in<'a>(&'a self, snapshot: &'a Snapshot) -> Links<'a> {
        Links { snapshot, addresses: &self.app.addresses, target: None }
    }

    /// Replies with a page whose project switch leads to the top of each project.
    pub(crate) fn page(&self, page: Page) -> Result<Response> {
        let top =
            |other: &str| self.app.addresses.url(Destination::Project(other, View::Folder("")));
        self.page_about(self.projects.only().map(Arc::as_ref), page, top)
    }

    /// Replies with a page, where `switch` gives the address of the same view in another project.
    pub(crate) fn page_about(
        &self,
        project: Option<&Snapshot>,
        page: Page,
        switch: impl Fn(&str) -> String,
    ) -> Result<Response> {
        let layout = Layout::listing(&self.app.addresses, &self.projects, project, switch);
        Ok(Html(layout.wrap(&page)?).into_response())
    }
}

impl ProjectContext {
    /// Any page takes `target`. Unless the page needs it, one that the project lacks is ignored.
    pub(crate) fn links(&self) -> Links<'_> {
        let mut params = form_urlencoded::parse(self.uri.query().unwrap_or_default().as_bytes());
        let name = params.find(|(key, _)| key == "target");
        let target = name.and_then(|(_, name)| self.snapshot.roots().named(&name).ok());
        Links { target, ..self.site.links_in(&self.snapshot) }
    }

    /// Gives the links of a page about a file, whose home is the target unless one was chosen.
    pub(crate) fn links_from(&self, file: FileId) -> Links<'_> {
        let links = self.links();
        Links { target: links.target.or(self.snapshot.roots().home_of_file(file)), ..links }
    }

    /// Replies with a page of this project.
    pub(crate) fn page(&self, page: Page) -> Result<Response> {
        let (path, query) = (self.uri.path(), self.uri.query().unwrap_or_default());
        let same_view = |other: &str| self.site.app.addresses.moved_to(other, path, query);
        let target = page.target.or_else(|| self.links().target.map(|it| it.name.clone()));
        self.site.page_about(Some(&self.snapshot), Page { target, ..page }, same_view)
    }

    /// Line numbers and symbol ids mean something only in the snapshot that a page was drawn from.
    pub(crate) fn expect_snapshot(&self, fingerprint: &str) -> Result<()> {
        if self.snapshot.fingerprint() == fingerprint {
            return Ok(());
        }
        Err(Error::new(StatusCode::GONE, "the project has been indexed again; reload the page"))
    }
}

/// How long a request waits for a rebuild. A person is better served by a page that shows the
/// progress, and a program by its answer, for which some of the time limit must be left.
fn patience(request: &Parts) -> Duration {
    let accepted = request.headers.get(header::ACCEPT).and_then(|value| value.to_str().ok());
    let is_browser = accepted.is_some_and(|types| types.contains("text/html"));
    Duration::from_secs(if is_browser { 1 } else { 25 })
}
