//! Two projects compared.

use axum::response::Response;
use serde::Serialize;
use tdgrok_store::{DiffTotals, RecordDiff};
use utoipa::ToSchema;

use super::paging::{Extent, PageParams};
use super::reply::json;
use crate::addresses::{DiffParams, ProjectSegment};
use crate::error::{Error, Result};
use crate::request::{ProjectContext, Query};

#[derive(Serialize, ToSchema)]
struct ProjectDiff {
    from: String,
    /// Of all the records that pass the filters, whatever `change` is.
    totals: DiffTotals,
    /// What no comparison covers.
    not_covered: &'static str,
    #[serde(flatten)]
    extent: Extent,
    records: Vec<RecordDiff>,
}

/// What changed in a target since another project, by records and fields
#[utoipa::path(get, path = "/api/v1/projects/{project}/diff", tag = "Manual",
    params(ProjectSegment, DiffParams, PageParams),
    responses((status = 200, body = ProjectDiff), (status = 404, description = "There is no such project, target, class or field")))]
pub(super) fn diff(
    context: ProjectContext,
    Query(params): Query<DiffParams>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let new = &context.snapshot;
    let target = params.target.as_deref().ok_or_else(|| Error::malformed("`target` is needed"))?;
    let old = context.site.projects.baseline(params.from.as_deref(), new)?;
    let paging = page.paging()?;
    let diff = old.evaluations().diff(new.evaluations(), target, params.filter())?;
    let page = diff.records(paging);
    let (from, extent) = (old.project().to_owned(), Extent::of(&page));
    json(ProjectDiff {
        from,
        totals: diff.totals,
        not_covered: DiffTotals::NOT_COVERED,
        extent,
        records: page.items,
    })
}
