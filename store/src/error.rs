use std::io;
use std::path::{Path, PathBuf};

use tdgrok_tablegen::nearest_names;

use crate::format::FORMAT;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each message is one line that names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("there is no {what} named `{name}`{}", suggestion(nearest))]
    UnknownName { what: &'static str, name: String, nearest: Vec<String> },
    /// The request is ambiguous or malformed.
    #[error("{0}")]
    Invalid(String),
    #[error("there are no projects in {}; make one with `tdgrok index TREE`", .0.display())]
    NoProjects(PathBuf),
    #[error("the snapshot of project `{project}` is damaged ({cause}); index its tree again")]
    Damaged { project: String, cause: String },
    /// The system refused a read, as for lack of permission or of open files. Nothing is damaged.
    #[error("project `{project}` cannot be read: {cause}")]
    Unreadable { project: String, cause: String },
    /// See [`tdgrok_tablegen::Cancellation`].
    #[error("the work was cancelled")]
    Cancelled,
    #[error(
        "project `{project}` has snapshot format {found}, and this tdgrok reads only up to \
         {FORMAT}; upgrade tdgrok, or `tdgrok remove {project}` and index it again"
    )]
    NewerFormat { project: String, found: u32 },
    /// It must be rebuilt before it is read, and this call or this catalog does not do that.
    #[error(
        "project `{0}` was indexed by another version of tdgrok and is not rebuilt yet; \
         `tdgrok check {0}` does that"
    )]
    Outdated(String),
    #[error("project `{0}` is being indexed; try again when that ends")]
    Busy(String),
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("the search index failed: {0}")]
    Search(tantivy::TantivyError),
    /// The instruction set refused a CPU or a feature, or has no encodings.
    #[error("{0}")]
    Isa(Box<tdgrok_isa::Error>),
}

/// Adds the action and the path, which `io::Error` lacks.
pub(crate) trait IoContext<T> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { action, path: path.to_owned(), cause })
    }
}

impl Error {
    /// The error for a name that is not among `known`, with the nearest of those.
    pub fn unknown<'a>(
        what: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Error {
        let nearest = nearest_names(name, known).into_iter().map(str::to_owned).collect();
        Error::UnknownName { what, name: name.to_owned(), nearest }
    }

    pub(crate) fn damaged(project: &str, cause: impl ToString) -> Error {
        Error::Damaged { project: project.to_owned(), cause: cause.to_string() }
    }

    /// Tells a file of a snapshot that is missing or malformed from one that the system withholds.
    pub(crate) fn reading(project: &str, file: &Path, error: &io::Error) -> Error {
        use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
        let (project, cause) = (project.to_owned(), format!("{}: {error}", file.display()));
        let is_gone = matches!(error.kind(), NotFound | IsADirectory | NotADirectory);
        if error.raw_os_error().is_none() || is_gone {
            Error::Damaged { project, cause }
        } else {
            Error::Unreadable { project, cause }
        }
    }
}

// `#[from]` would make the cause a `source` too, and so print it twice.
impl From<tantivy::TantivyError> for Error {
    fn from(error: tantivy::TantivyError) -> Error {
        Error::Search(error)
    }
}

fn suggestion(nearest: &[String]) -> String {
    if nearest.is_empty() {
        String::new()
    } else {
        format!("; did you mean `{}`?", nearest.join("`, `"))
    }
}
