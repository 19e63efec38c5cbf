//! What keeps strangers out and the server answering: the Host check, the content security policy,
//! and the limits on a request's size and time.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use crate::error::{Error, Result};
use crate::options::HostName;

/// A request's body may have this many bytes.
pub(crate) const LARGEST_BODY: usize = 1 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(30);

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

#[derive(Clone)]
pub(crate) struct Guards {
    /// These hosts are answered besides loopback. With `None`, every host is.
    hosts: Option<Arc<[HostName]>>,
    /// How long a request may take, its wait for a worker included. A client gets as long to send
    /// its headers, and to take each piece of the reply.
    pub(crate) time_limit: Duration,
}

impl Guards {
    /// Beyond loopback the machine's names are unknown, so only a given list is enforced.
    pub(crate) fn new(listening_on: IpAddr, allowed: &[HostName]) -> Guards {
        let checks_hosts = listening_on.to_canonical().is_loopback() || !allowed.is_empty();
        Guards { hosts: checks_hosts.then(|| allowed.into()), time_limit: TIME_LIMIT }
    }

    fn allows(&self, host: &str) -> bool {
        let Some(allowed) = &self.hosts else { return true };
        host.parse().is_ok_and(|name: HostName| name.is_loopback() || allowed.contains(&name))
    }
}

/// A web page can point a name of its own at 127.0.0.1 and then read what a local server says.
/// Only the `Host` header gives that away.
pub(crate) async fn check_host(
    State(guards): State<Guards>,
    request: Request,
    next: Next,
) -> Result<Response> {
    for host in request.headers().get_all(header::HOST) {
        let host = String::from_utf8_lossy(host.as_bytes());
        if !guards.allows(&host) {
            let detail = format!(
                "the host `{host}` is not allowed; if it is yours, serve with --allow-host NAME"
            );
            return Err(Error::new(StatusCode::FORBIDDEN, detail));
        }
    }
    Ok(next.run(request).await)
}

pub(crate) async fn limit_time(
    State(guards): State<Guards>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let limit = guards.time_limit;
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
