//! The `{names}` in the routes' paths. Each type reads one of them and ignores the others.

use serde::Deserialize;
use utoipa::IntoParams;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(crate) struct ProjectSegment {
    /// One of the names at `/api/v1/projects`.
    pub(crate) project: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(crate) struct TargetSegment {
    /// A target that has an instruction set.
    pub(crate) target: String,
}

#[derive(Deserialize)]
pub(crate) struct NameSegment {
    pub(crate) name: String,
}

#[derive(Deserialize)]
pub(crate) struct PathSegment {
    /// It is empty in the routes for the top of a project.
    #[serde(default)]
    pub(crate) path: String,
}
