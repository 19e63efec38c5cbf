//! What keeps strangers out and the server answering: the Host check, the content security policy,
//! and the limit on time.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use crate::app::App;
use crate::error::{Error, Result};

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// Which `Host` headers are answered.
///
/// A web page can point a name of its own at 127.0.0.1 and then read what a local server says.
/// Only the `Host` header gives that away.
#[derive(Clone, Debug)]
pub enum HostPolicy {
    Any,
    /// `localhost`, loopback addresses, and these names.
    LoopbackAnd(Vec<String>),
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The largest request body, in bytes.
    pub body: usize,
    /// How long a request may take, its wait for a worker included. Its headers get as long again.
    pub time: Duration,
}

impl Default for HostPolicy {
    fn default() -> HostPolicy {
        HostPolicy::LoopbackAnd(Vec::new())
    }
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { body: 1 << 20, time: Duration::from_secs(30) }
    }
}

impl HostPolicy {
    /// Beyond loopback the machine's names are unknown, so only a given list is enforced.
    pub fn for_listener(address: IpAddr, allowed: Vec<String>) -> HostPolicy {
        if address.to_canonical().is_loopback() || !allowed.is_empty() {
            HostPolicy::LoopbackAnd(allowed)
        } else {
            HostPolicy::Any
        }
    }

    fn allows(&self, host: &str) -> bool {
        let HostPolicy::LoopbackAnd(allowed) = self else { return true };
        let Some(name) = host_name(host) else { return false };
        name == "localhost"
            || name.ends_with(".localhost")
            || name.parse().is_ok_and(|address: IpAddr| address.to_canonical().is_loopback())
            || allowed.iter().any(|allowed| host_name(allowed).as_ref() == Some(&name))
    }
}

/// The name in `name:port`, spelled one way.
fn host_name(host: &str) -> Option<String> {
    let authority: Authority = host.parse().ok().filter(|_| !host.contains('@'))?;
    Some(authority.host().trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase())
}

pub(crate) async fn check_host(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    for host in request.headers().get_all(header::HOST) {
        let host = String::from_utf8_lossy(host.as_bytes());
        if !app.options.hosts.allows(&host) {
            let detail = format!(
                "the host `{host}` is not allowed; if it is yours, serve with --allow-host NAME"
            );
            return Err(Error::new(StatusCode::FORBIDDEN, detail));
        }
    }
    Ok(next.run(request).await)
}

pub(crate) async fn limit_time(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let limit = app.options.limits.time;
    tokio::time::timeout(limit, next.run(request)).await.map_err(|_| {
        let detail = format!("the request took longer than the limit of {limit:?}");
        Error::new(StatusCode::SERVICE_UNAVAILABLE, detail)
    })
}

pub(crate) async fn add_policies(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
