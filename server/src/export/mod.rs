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

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use axum::http::Uri;
use rayon::prelude::*;
use tdgrok_store::{Progress, Snapshot};

use self::addresses::Site;
pub use self::check::{LinkReport, check};
use self::destination::Draft;
use self::sources::Sources;
use crate::error::{Error, Result};

/// What a mirror holds.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The targets to export; if there are none, every root.
    pub only: Vec<String>,
    /// Whether to include generated files, each of which becomes one page.
    pub generated: bool,
    /// Whether to include hand-written C++.
    pub cpp: bool,
    /// Where to send a reader for what the mirror does not hold.
    pub server: Option<ServerUrl>,
}

/// The address of a server's front page, without a slash at its end.
#[derive(Clone, Debug)]
pub struct ServerUrl(String);

/// What was written.
#[derive(Clone, Copy, Debug)]
pub struct Totals {
    pub files: usize,
    pub bytes: u64,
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
        items.try_for_each(|(index, item)| work(index, item).map(|()| self.progress.step("")))
    }
}

impl FromStr for ServerUrl {
    type Err = Error;

    fn from_str(url: &str) -> Result<ServerUrl> {
        let url = url.trim();
        let is_web = |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https"));
        // A password in it would be published.
        if !url.parse().is_ok_and(is_web) || url.contains(['?', '#', '@']) {
            return Err(Error::malformed(
                "expected the address of a server's front page, such as https://example.org/tdgrok",
            ));
        }
        Ok(ServerUrl(url.trim_end_matches('/').into()))
    }
}
