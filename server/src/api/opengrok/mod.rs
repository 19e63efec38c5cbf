//! The reading part of OpenGrok's REST API, in the shapes of its openapi.yaml.

pub(super) mod files;
pub(super) mod history;
mod params;
pub(super) mod projects;
pub(super) mod search;
pub(super) mod suggest;
pub(super) mod system;
