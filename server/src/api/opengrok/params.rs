//! The parameters that several of OpenGrok's routes take.

use serde::Deserialize;

/// The projects to ask: those that are named, or else all.
#[derive(Deserialize)]
pub(crate) struct ProjectList {
    #[serde(default)]
    pub(super) projects: Vec<String>,
}
