//! The one error type. It becomes `application/problem+json`; outside the API, `pages::error` draws
//! the same error as a page.

use std::io;
use std::path::Path;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tdgrok_isa::{ErrorKind, NearMiss};
use tdgrok_store::{QueryError, SearchError};
use utoipa::ToSchema;

pub(crate) const PROBLEM: &str = "application/problem+json";
const SECONDS_UNTIL_RETRY: u16 = 1;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something failed. Its message is one line that names the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.detail)]
pub struct Error(Box<Problem>);

/// Why a request failed, as RFC 9457 spells it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub(crate) struct Problem {
    /// Always `about:blank`: the status says what kind of problem it is.
    r#type: &'static str,
    pub(crate) title: &'static str,
    status: u16,
    /// The cause, in a sentence.
    pub(crate) detail: String,
    /// For an unknown name, the known ones that are most like it.
    pub(crate) nearest: Vec<String>,
    /// For text or bytes that are no instruction, the instructions that they almost are.
    near_misses: Vec<NearMiss>,
    /// For a bad query, the part at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) query: Option<QueryFault>,
    /// The kind and the name of what was not found let an error's page link to the nearest names.
    #[serde(skip)]
    pub(crate) missing: Option<(&'static str, String)>,
    /// The same request will succeed soon, with nobody's help.
    #[serde(skip)]
    pub(crate) is_passing: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub(crate) struct QueryFault {
    /// `full`, `defs`, `refs`, `path` or `type`.
    pub(crate) field: &'static str,
    /// The first byte at fault in that field's text, from 0.
    pub(crate) start: usize,
    /// The byte after the last one.
    pub(crate) end: usize,
    /// The search page marks the place itself, so it needs the cause alone.
    #[serde(skip)]
    pub(crate) message: String,
}

impl Problem {
    fn new(status: StatusCode, detail: String) -> Problem {
        Problem {
            r#type: "about:blank",
            title: status.canonical_reason().unwrap_or("Error"),
            status: status.as_u16(),
            detail,
            nearest: Vec::new(),
            near_misses: Vec::new(),
            query: None,
            missing: None,
            is_passing: false,
        }
    }
}

impl Error {
    pub(crate) fn new(status: StatusCode, detail: impl Into<String>) -> Error {
        Problem::new(status, detail.into()).into()
    }

    pub(crate) fn malformed(detail: impl Into<String>) -> Error {
        Error::new(StatusCode::BAD_REQUEST, detail)
    }

    pub(crate) fn not_found(detail: impl Into<String>) -> Error {
        Error::new(StatusCode::NOT_FOUND, detail)
    }

    pub(crate) fn unknown(what: &'static str, name: &str, nearest: Vec<String>) -> Error {
        tdgrok_store::Error::UnknownName { what, name: name.to_owned(), nearest }.into()
    }

    pub(crate) fn internal(cause: impl std::fmt::Display) -> Error {
        tracing::error!("{cause}");
        Error::new(StatusCode::INTERNAL_SERVER_ERROR, cause.to_string())
    }

    /// Makes a function for `map_err` that adds the action and the path, which `io::Error` lacks.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::internal(format!("cannot {action} {}: {cause}", path.display()))
    }

    /// The project exists, but its snapshot cannot be read.
    pub(crate) fn unavailable(cause: &tdgrok_store::Error) -> Error {
        Error::new(StatusCode::SERVICE_UNAVAILABLE, cause.to_string())
    }

    pub(crate) fn not_ready(detail: String) -> Error {
        Problem { is_passing: true, ..Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail) }.into()
    }

    /// Says which name this error's `nearest` are near to.
    pub(crate) fn missing(mut self, what: &'static str, name: &str) -> Error {
        self.0.missing = Some((what, name.to_owned()));
        self
    }

    pub(crate) fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.0.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }

    /// Whether the fault is one project's, so that the others can still answer.
    pub(crate) fn is_unavailable(&self) -> bool {
        self.status() == StatusCode::SERVICE_UNAVAILABLE
    }

    pub(crate) fn problem(&self) -> &Problem {
        &self.0
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let content_type = [(header::CONTENT_TYPE, PROBLEM)];
        let mut response = (self.status(), content_type, axum::Json(&self.0)).into_response();
        if self.0.is_passing {
            // Programs heed the first header, and browsers the second.
            for name in [header::RETRY_AFTER, header::REFRESH] {
                response.headers_mut().insert(name, SECONDS_UNTIL_RETRY.into());
            }
        }
        response.extensions_mut().insert(self);
        response
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Error {
        Error(Box::new(problem))
    }
}

impl From<tdgrok_store::Error> for Error {
    fn from(error: tdgrok_store::Error) -> Error {
        use tdgrok_store::Error::{
            Cancelled, Damaged, Invalid, Isa, NewerFormat, NoProjects, UnknownName, Unreadable,
        };
        let detail = error.to_string();
        match error {
            UnknownName { what, name, nearest } => {
                let problem = Problem { nearest, ..Problem::new(StatusCode::NOT_FOUND, detail) };
                Error::from(problem).missing(what, &name)
            }
            Isa(refusal) => Error::from(*refusal),
            NoProjects(_) => Error::not_found(detail),
            Invalid(_) => Error::malformed(detail),
            Damaged { .. } | Unreadable { .. } | NewerFormat { .. } | Cancelled => {
                Error::unavailable(&error)
            }
            _ => Error::internal(detail),
        }
    }
}

impl From<QueryError> for Error {
    fn from(error: QueryError) -> Error {
        let problem = Problem::new(StatusCode::BAD_REQUEST, error.to_string());
        let QueryError { field, span, message } = error;
        let fault = QueryFault { field, start: span.start, end: span.end, message };
        Problem { query: Some(fault), ..problem }.into()
    }
}

impl From<SearchError> for Error {
    fn from(error: SearchError) -> Error {
        match error {
            SearchError::Query(error) => error.into(),
            SearchError::Store(error) => error.into(),
        }
    }
}

impl From<tdgrok_isa::Error> for Error {
    fn from(error: tdgrok_isa::Error) -> Error {
        let status = match error.kind() {
            ErrorKind::Unknown => StatusCode::NOT_FOUND,
            ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::Refused => StatusCode::UNPROCESSABLE_ENTITY,
            // This is `Malformed`. Any kind that is added is a fault in the input too.
            _ => StatusCode::BAD_REQUEST,
        };
        let tdgrok_isa::Error { detail, nearest, near_misses, .. } = error;
        Problem { nearest, near_misses, ..Problem::new(status, detail) }.into()
    }
}

impl From<askama::Error> for Error {
    fn from(error: askama::Error) -> Error {
        Error::internal(error)
    }
}
