//! What every stage of an export writes through.

use rayon::prelude::*;
use tdgrok_store::Progress;

use super::destination::StagingFolder;
use super::site_map::SiteMap;
use crate::addresses::Links;
use crate::error::Result;
use crate::layout::{Layout, Page};

/// An export that is under way.
pub(super) struct MirrorWriter<'a> {
    pub(super) site: &'a SiteMap<'a>,
    pub(super) staging: &'a StagingFolder,
    pub(super) progress: &'a dyn Progress,
}

impl MirrorWriter<'_> {
    /// Does `work` for each of `items` on all threads, as steps of the current stage.
    pub(super) fn each<T: Sync>(
        &self,
        items: &[T],
        work: impl Fn(usize, &T) -> Result<()> + Sync,
    ) -> Result<()> {
        // Items differ too much in cost to be handed out in runs.
        let items = items.par_iter().with_max_len(1).enumerate();
        items.try_for_each(|(index, item)| work(index, item).map(|()| self.progress.step("")))
    }

    pub(super) fn write_page(
        &self,
        path: &str,
        render: impl FnOnce(Links<'_>) -> Result<Page>,
    ) -> Result<()> {
        let addresses = self.site.addresses(path);
        let links = addresses.links();
        let layout =
            Layout { addresses: &addresses, project: Some(links.snapshot), others: Vec::new() };
        self.staging.write(path, layout.wrap(&render(links)?)?)
    }
}
