use std::io;
use std::path::PathBuf;

/// What stops an index from being published. A broken source file is not among these: it gets a
/// diagnostic in the snapshot.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read the {role} {}: {cause}; give the path of a folder", path.display())]
    Folder { role: &'static str, path: PathBuf, cause: io::Error },
    #[error("there is no .td or .inc file in {}; give the top of a source tree", .0.display())]
    NothingToIndex(PathBuf),
    /// `tdgrok.toml` or an option is wrong.
    #[error("{0}")]
    Config(String),
    #[error("{0}")]
    Tblgen(String),
    #[error("cannot read git's commits at {}: {cause}", folder.display())]
    Git { folder: PathBuf, cause: String },
    #[error("cannot start threads: {0}")]
    Threads(rayon::ThreadPoolBuildError),
    #[error("cannot watch for changes: {0}")]
    Watch(notify::Error),
    #[error("cannot read back the work on {root}: {cause}; index again")]
    Unreadable { root: String, cause: String },
    #[error(transparent)]
    Store(#[from] tdgrok_store::Error),
}

impl Error {
    /// The error for a blob of this root that does not decode.
    pub(crate) fn unreadable(root: &str, cause: &dyn std::error::Error) -> Error {
        Error::Unreadable { root: root.to_owned(), cause: cause.to_string() }
    }
}
