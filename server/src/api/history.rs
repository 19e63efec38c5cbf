//! The commits that changed a record.

use axum::response::Response;
use serde::{Deserialize, Serialize};
use tdgrok_store::RecordHistory;
use utoipa::{IntoParams, ToSchema};

use super::paging::{Extent, LARGEST_LIMIT, PageParams};
use super::reply::json;
use crate::addresses::ProjectSegment;
use crate::error::Result;
use crate::request::{ProjectContext, Query};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct HistoryParams {
    /// It may be one that was removed.
    record: String,
    /// Only this field's changes, and the commits that made or removed the record.
    #[serde(default)]
    field: String,
    /// The default is the first that has the record.
    target: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ChangesPage {
    #[serde(flatten)]
    history: RecordHistory,
    #[serde(flatten)]
    extent: Extent,
}

/// The commits that made, changed or removed a record, by default all in one page
#[utoipa::path(get, path = "/api/v1/projects/{project}/history", tag = "Records",
    params(ProjectSegment, HistoryParams, PageParams),
    responses((status = 200, body = ChangesPage), (status = 404, description = "There is no such record, field or target")))]
pub(super) fn changes(
    context: ProjectContext,
    Query(HistoryParams { record, field, target }): Query<HistoryParams>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let mut history = context.snapshot.history()?.of_record(&record, &field, target.as_deref())?;
    let page = page.paging_by_default(LARGEST_LIMIT)?.of(history.changes);
    let extent = Extent::of(&page);
    history.changes = page.items;
    json(ChangesPage { history, extent })
}
