//! How a request reaches a handler. A handler is a blocking function, since every query is, and its
//! arguments are axum extractors:
//!
//! ```text
//! fn handle(context: ProjectContext, Query(params): Query<StartParams>) -> Result<Response>
//! ```
//!
//! The extractors here reject with the crate's one error type. Take them in place of axum's
//! namesakes, whose rejections are plain text.

mod context;
mod extract;
mod handler;

pub(crate) use self::context::{ProjectContext, SiteContext};
pub(crate) use self::extract::{Form, Json, Path, Query, QueryLists, SearchQuery};
pub(crate) use self::handler::{Routes, costly, quick, route};
