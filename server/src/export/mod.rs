//! The mirror: one project as static files, drawn by the server's own templates.
//!
//! `scope` decides what is in it, `paths` names its files, and `site_map` spells links to them.
//! Source and the manual are a file for each page. Records, symbols, registers and nodes are too
//! many for that, so `shard` packs their pages for assets/mirror.js to unpack. `destination` puts the finished
//! folder in place, and `check` reads one back.

mod check;
mod destination;
mod manual;
mod manual_paths;
mod names;
mod options;
mod packer;
mod pages;
mod paths;
mod records;
mod records_by_line;
mod scope;
mod sections;
mod shard;
mod site_map;
mod sources;
mod symbols;
mod writer;

use std::path::Path;
use std::sync::Arc;

use tdgrok_store::{Progress, Snapshot};

pub use self::check::{LinkReport, check};
use self::destination::StagingFolder;
pub use self::destination::Totals;
pub use self::options::{Options, ServerUrl};
use self::site_map::SiteMap;
use self::sources::Sources;
use self::writer::MirrorWriter;
use crate::error::Result;

/// Writes the mirror to `folder`, which must be new, empty, or an earlier export. If this fails,
/// the folder is as it was.
pub fn export(
    snapshot: &Arc<Snapshot>,
    folder: &Path,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Totals> {
    let targets = scope::targets(snapshot, &options.only)?;
    let staging = StagingFolder::beside(folder)?;
    progress.stage("Reading the index", 0);
    let site = &SiteMap::new(snapshot, targets, options)?;
    let sources = Sources::read(&site.scope)?;

    let writer = MirrorWriter { site, staging: &staging, progress };
    pages::write(&writer)?;
    manual::write(&writer)?;
    let records_by_line = records::write(&writer, &sources)?;
    symbols::write(&writer, &sources, &records_by_line)?;
    // This follows the other pages, since it writes the lists that they link to.
    symbols::write_choices(&writer)?;
    names::write(&writer)?;
    staging.publish()
}
