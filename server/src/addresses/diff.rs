//! The parameters of a comparison of two projects.

use serde::{Deserialize, Serialize};
use tdgrok_store::{Change, DiffFilter};
use utoipa::IntoParams;

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct DiffParams {
    /// The project to compare from, such as upstream or an earlier release.
    pub(crate) from: Option<String>,
    /// The target to compare. The API needs one.
    #[param(value_type = String)]
    pub(crate) target: Option<String>,
    /// A record's name or, if no record has that, part of one.
    pub(crate) record: Option<String>,
    /// Only records that derive from this class.
    pub(crate) class: Option<String>,
    /// Compare only this field.
    pub(crate) field: Option<String>,
    /// Only records that were `added`, `removed` or `changed`.
    #[param(inline)]
    pub(crate) change: Option<Change>,
    /// Whether to list records that only gained or lost fields.
    pub(crate) new_fields: Option<bool>,
    #[param(ignore)]
    pub(crate) start: Option<usize>,
}

impl DiffParams {
    pub(crate) fn filter(&self) -> DiffFilter<'_> {
        DiffFilter {
            record: self.record.as_deref().unwrap_or_default(),
            class: self.class.as_deref().unwrap_or_default(),
            field: self.field.as_deref().unwrap_or_default(),
            change: self.change,
            counts_new_fields: self.new_fields.unwrap_or(false),
        }
    }
}
