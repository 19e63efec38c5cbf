//! The mirror: one project as static files, drawn by the server's own templates.
//!
//! `scope` decides what is in it, `layout` names its files, and `addresses` spells links to them.
//! Source and the manual are a file for each page. Records and symbols are too many for that, so
//! `shard` packs their pages for assets/mirror.js to unpack. `destination` puts the finished
//! folder in place, and `check` reads one back.

mod addresses;
mod check;
mod destination;
mod layout;
mod manual;
mod names;
mod pages;
mod records;
mod scope;
mod shard;
mod sources;
mod symbols;

use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use rayon::prelude::*;
use tdgrok_store::Snapshot;

use self::addresses::Site;
pub use self::check::{LinkReport, check};
use self::destination::Draft;
use self::sources::Sources;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The targets to export; if there are none, every root.
    pub only: Vec<String>,
    pub generated: bool,
    pub cpp: bool,
    /// Where to send a reader for what the mirror does not hold.
    pub server: Option<ServerUrl>,
}

/// The address of a server's front page, without a slash at its end.
#[derive(Clone, Debug)]
pub struct ServerUrl(String);

#[derive(Debug, thiserror::Error)]
#[error("expected the address of a server's front page, such as https://example.org/tdgrok")]
pub struct BadServerUrl;

/// Hears how far an export has got. Steps are reported from any thread.
pub trait Progress: Sync {
    fn stage(&self, name: &str, steps: usize);
    fn step(&self);
}

/// What was written.
#[derive(Clone, Copy, Debug)]
pub struct Totals {
    pub files: usize,
    pub bytes: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] tdgrok_store::Error),
    #[error("cannot draw a page: {0}")]
    Page(String),
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error(
        "{} holds `{entry}`, which no export wrote; name a new or empty folder, or move that away",
        folder.display()
    )]
    Foreign { folder: PathBuf, entry: String },
    #[error("another export is writing to {}", .0.display())]
    Busy(PathBuf),
    #[error("{} is not a mirror: it has no {}", .0.display(), layout::MANIFEST)]
    NoMirror(PathBuf),
}

/// An export that is under way.
struct Export<'a> {
    site: &'a Site<'a>,
    draft: &'a Draft,
    progress: &'a dyn Progress,
}

/// Writes the mirror to `folder`, which must be new, empty, or an earlier export. If this fails,
/// the folder is as it was.
pub fn export(
    snapshot: &Arc<Snapshot>,
    folder: &Path,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Totals> {
    let targets = scope::targets(snapshot, &options.only)?;
    let draft = Draft::beside(folder)?;
    progress.stage("Reading the index", 0);
    let site = &Site::new(snapshot, targets, options)?;
    let sources = Sources::read(&site.scope)?;

    let export = Export { site, draft: &draft, progress };
    pages::write(&export)?;
    manual::write(&export)?;
    let makers = records::write(&export, &sources)?;
    symbols::write(&export, &sources, &makers)?;
    // Last, since it writes the lists that the other pages asked for.
    symbols::write_choices(&export)?;
    names::write(&export)?;
    draft.publish()
}

impl Export<'_> {
    /// Does `work` for each of `items` on all threads, as steps of the current stage.
    fn each<T: Sync>(
        &self,
        items: &[T],
        work: impl Fn(usize, &T) -> Result<()> + Sync,
    ) -> Result<()> {
        // Items differ too much in cost to be handed out in runs.
        let items = items.par_iter().with_max_len(1).enumerate();
        items.try_for_each(|(index, item)| work(index, item).map(|()| self.progress.step()))
    }
}

impl FromStr for ServerUrl {
    type Err = BadServerUrl;

    fn from_str(url: &str) -> Result<ServerUrl, BadServerUrl> {
        let url = url.trim();
        let uri: axum::http::Uri = url.parse().map_err(|_| BadServerUrl)?;
        let is_web = matches!(uri.scheme_str(), Some("http" | "https"));
        // A password in it would be published.
        let is_plain = !url.contains(['?', '#', '@']);
        (is_web && is_plain)
            .then(|| ServerUrl(url.trim_end_matches('/').into()))
            .ok_or(BadServerUrl)
    }
}

impl Error {
    /// For `map_err`.
    fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Io { action, path: path.to_owned(), cause }
    }
}

impl From<crate::error::Error> for Error {
    fn from(error: crate::error::Error) -> Error {
        Error::Page(error.to_string())
    }
}

impl From<askama::Error> for Error {
    fn from(error: askama::Error) -> Error {
        Error::Page(error.to_string())
    }
}
