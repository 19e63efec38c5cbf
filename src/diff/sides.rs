//! What `tdgrok diff` compares: two projects, or two revisions that it indexes for the purpose.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use tdgrok_indexer::{Error, IndexOptions};
use tdgrok_store::{Catalog, Snapshot};
use tempfile::TempDir;

use crate::options::{Data, open};
use crate::progress::TerminalProgress;

#[derive(clap::Args)]
pub(super) struct Sides {
    /// The project or the revision of git to compare from; also OLD..NEW [default: HEAD]
    old: Option<String>,
    /// The project or the revision to compare to [default: the working tree]
    new: Option<String>,
    /// Compare revisions of this repository, or of this folder of one [default: the current folder]
    #[arg(long, short = 'C', value_name = "DIR")]
    repository: Option<PathBuf>,
    /// For revisions, also look for included files here
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    #[command(flatten)]
    data: Data,
}

/// Snapshots of revisions last as long as the folder that comes with them.
type Opened = (Option<TempDir>, [Arc<Snapshot>; 2]);

impl Sides {
    /// It gives none for revisions in which every root reads the same.
    pub(super) fn open(&self, target: Option<&str>) -> anyhow::Result<Option<Opened>> {
        let names = self.old.as_ref().zip(self.new.as_ref()).filter(|_| self.repository.is_none());
        let Some((old, new)) = names else { return self.of_revisions(target) };
        let catalog = self.data.catalog()?;
        match open(&catalog, old).and_then(|old| Ok([old, open(&catalog, new)?])) {
            Ok(projects) => Ok(Some((None, projects))),
            Err(
                unknown @ (tdgrok_store::Error::UnknownName { .. }
                | tdgrok_store::Error::NoProjects(_)
                | tdgrok_store::Error::Invalid(_)),
            ) => self.of_revisions(target).map_err(|error| match error.downcast_ref() {
                Some(Error::Git { cause, .. }) => {
                    anyhow::anyhow!("{unknown}\nnote: they are no revisions either: {cause}")
                }
                _ => error,
            }),
            Err(error) => Err(error.into()),
        }
    }

    fn of_revisions(&self, target: Option<&str>) -> anyhow::Result<Option<Opened>> {
        let (old, new) = (self.old.as_deref().unwrap_or_default(), self.new.as_deref());
        let (old, new) = old
            .split_once("..")
            .filter(|_| new.is_none())
            .map_or((old, new), |it| (it.0, Some(it.1)));
        let names = ["old", "new"];
        let sides = [(names[0], Some(old)), (names[1], new)].map(|(name, revision)| {
            let mut options =
                IndexOptions::new(self.repository.clone().unwrap_or_else(|| ".".into()));
            options.name = Some(name.to_owned());
            options.revision =
                revision.map(|it| if it.is_empty() { "HEAD" } else { it }.to_owned());
            options.include_dirs.clone_from(&self.include_dirs);
            options.only = target.map(str::to_owned).into_iter().collect();
            options
        });
        let folder =
            TempDir::with_prefix("tdgrok-diff-").context("cannot make a temporary folder")?;
        let catalog = Catalog::new(folder.path());
        if !tdgrok_indexer::index_differing_roots(&catalog, sides, &TerminalProgress::new())? {
            return Ok(None);
        }
        Ok(Some((Some(folder), [catalog.snapshot(names[0])?, catalog.snapshot(names[1])?])))
    }
}
