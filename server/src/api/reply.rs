//! A reply in JSON.

use axum::response::{IntoResponse, Response};
use serde::Serialize;

use crate::error::Result;

/// Serializes at once, so that `body` can borrow from the snapshot.
pub(super) fn json(body: impl Serialize) -> Result<Response> {
    Ok(axum::Json(body).into_response())
}
