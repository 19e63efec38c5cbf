//! An error in the form of RFC 9457, which `--json` prints. Nothing else in the crate knows HTTP.

use serde::Serialize;

use crate::error::{Error, ErrorKind};

#[derive(Serialize)]
struct Problem<'a> {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    #[serde(flatten)]
    error: &'a Error,
}

impl Error {
    /// The HTTP status that fits its [`kind`](Error::kind).
    pub fn status(&self) -> u16 {
        status_line(self.kind).0
    }

    /// The error as an `application/problem+json` object.
    pub fn problem(&self) -> impl Serialize {
        let (status, title) = status_line(self.kind);
        Problem { r#type: "about:blank", title, status, error: self }
    }
}

fn status_line(kind: ErrorKind) -> (u16, &'static str) {
    match kind {
        ErrorKind::Malformed => (400, "Bad Request"),
        ErrorKind::Unknown => (404, "Not Found"),
        ErrorKind::TooLarge => (413, "Content Too Large"),
        ErrorKind::Refused => (422, "Unprocessable Content"),
    }
}
