//! A request as handlers see it. Handlers are plain blocking functions, since every query is.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, RawPathParams, Request, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use serde::de::DeserializeOwned;
use tdgrok_store::Snapshot;

use crate::app::{App, Lane};
use crate::error::{Error, Result};
use crate::frame::{Frame, Page};
use crate::guards::LARGEST_BODY;
use crate::links::{Addresses, Destination, Links, View};
use crate::projects::Projects;

pub(crate) type Routes = Router<Arc<App>>;
pub(crate) type Handler = fn(&Call) -> Result<Response>;

pub(crate) struct Call {
    pub(crate) app: Arc<App>,
    pub(crate) projects: Arc<Projects>,
    pub(crate) method: Method,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Bytes,
    /// The URL's path below the base path, still encoded.
    path: String,
    query: String,
    segments: RawPathParams,
}

/// A GET that a few lookups answer.
pub(crate) fn quick(handler: Handler) -> MethodRouter<Arc<App>> {
    route(MethodFilter::GET, Lane::Quick, handler)
}

/// A GET that can take seconds.
pub(crate) fn costly(handler: Handler) -> MethodRouter<Arc<App>> {
    route(MethodFilter::GET, Lane::Costly, handler)
}
pub(crate) fn route(methods: MethodFilter, lane: Lane, handler: Handler) -> MethodRouter<Arc<App>> {
    on(methods, move |State(app): State<Arc<App>>, request: Request| async move {
        let mut call = Call::read(&app, request).await?;
        let work = move || {
            call.projects = call.app.projects.refreshed();
            handler(&call)
        };
        app.work(lane, work).await
    })
}

impl Call {
    async fn read(app: &Arc<App>, request: Request) -> Result<Call> {
        let (mut parts, body) = request.into_parts();
        let segments = RawPathParams::from_request_parts(&mut parts, &()).await;
        let mut call = Call {
            app: Arc::clone(app),
            projects: Arc::default(),
            method: parts.method.clone(),
            headers: parts.headers.clone(),
            body: Bytes::new(),
            path: parts.uri.path().to_owned(),
            query: parts.uri.query().unwrap_or_default().to_owned(),
            segments: segments.map_err(|rejection| Error::malformed(rejection.body_text()))?,
        };
        if call.method == Method::POST {
            let body = Bytes::from_request(Request::from_parts(parts, body), &()).await;
            call.body = body.map_err(|rejection| match rejection.status() {
                status @ StatusCode::PAYLOAD_TOO_LARGE => Error::new(
                    status,
                    format!("the body is over the limit of {LARGEST_BODY} bytes"),
                ),
                status => Error::new(status, rejection.body_text()),
            })?;
        }
        Ok(call)
    }

    /// A `{name}` of the route, or "" if this route has none.
    pub(crate) fn segment(&self, name: &str) -> &str {
        self.segments.iter().find(|(key, _)| *key == name).map_or("", |(_, value)| value)
    }

    pub(crate) fn snapshot(&self) -> Result<&Arc<Snapshot>> {
        self.projects.get(self.segment("project"))
    }

    pub(crate) fn links(&self) -> Result<Links<'_>> {
        Ok(self.links_in(self.snapshot()?))
    }

    pub(crate) fn links_in<'a>(&'a self, snapshot: &'a Snapshot) -> Links<'a> {
        Links { snapshot, addresses: &self.app.addresses }
    }

    /// The query's parameters. One that is left empty, as forms do, counts as absent.
    pub(crate) fn params<T: DeserializeOwned>(&self) -> Result<T> {
        let has_value = |pair: &&str| pair.split_once('=').is_some_and(|(_, v)| !v.is_empty());
        let given: Vec<&str> = self.query.split('&').filter(has_value).collect();
        parse_form(given.join("&").as_bytes())
    }

    /// A form's fields, empty ones included: from the body of a POST, else from the query.
    pub(crate) fn form<T: DeserializeOwned>(&self) -> Result<T> {
        parse_form(if self.method == Method::POST { &self.body } else { self.query.as_bytes() })
    }

    pub(crate) fn json_body<T: DeserializeOwned>(&self) -> Result<T> {
        let body = axum::Json::from_bytes(&self.body);
        Ok(body.map_err(|rejection| Error::malformed(rejection.body_text()))?.0)
    }

    /// The values of a list parameter, given as `name=a&name=b`, `name[]=a` or `name=a,b`.
    pub(crate) fn list(&self, name: &str) -> Vec<String> {
        form_urlencoded::parse(self.query.as_bytes())
            .filter(|(key, _)| key.trim_end_matches("[]") == name)
            .flat_map(|(_, values)| values.split(',').map(str::to_owned).collect::<Vec<_>>())
            .filter(|value| !value.is_empty())
            .collect()
    }

    /// A page of the route's project, in its frame.
    pub(crate) fn page(&self, page: Page) -> Result<Response> {
        let project = self.snapshot().ok().or_else(|| self.projects.only());
        self.page_about(project.map(Arc::as_ref), page, |other| self.same_view_in(other))
    }

    /// A page in its frame, where `switch` gives the address of the same view in another project.
    pub(crate) fn page_about(
        &self,
        project: Option<&Snapshot>,
        page: Page,
        switch: impl Fn(&str) -> String,
    ) -> Result<Response> {
        let frame = Frame::listing(&self.app.addresses, &self.projects, project, switch);
        Ok(Html(frame.wrap(&page)?).into_response())
    }

    fn same_view_in(&self, project: &str) -> String {
        if self.segment("project").is_empty() {
            return self.app.addresses.url(Destination::Project(project, View::Folder("")));
        }
        self.app.addresses.moved_to(project, &self.path, &self.query)
    }
}

fn parse_form<T: DeserializeOwned>(form: &[u8]) -> Result<T> {
    let fields = serde_urlencoded::Deserializer::new(form_urlencoded::parse(form));
    serde_path_to_error::deserialize(fields)
        .map_err(|error| Error::malformed(format!("bad parameters: {error}")))
}
