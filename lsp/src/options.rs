use std::path::PathBuf;

use tdgrok_tablegen::Dialect;

/// What holds for every tree that the server reads.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// More include folders, by their real paths.
    pub include_dirs: Vec<PathBuf>,
    /// The default is each tree's own, or else the newest.
    pub dialect: Option<Dialect>,
    /// Called between evaluations, to give freed memory back to the system.
    pub release_freed: Option<fn()>,
}
