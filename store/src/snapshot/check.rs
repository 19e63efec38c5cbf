//! Proves a snapshot whole.

use rayon::prelude::*;

use crate::error::Result;
use crate::snapshot::Snapshot;

impl Snapshot {
    /// Verifies every file's checksum and SQLite's own structure, then decodes every part.
    pub fn check(&self) -> Result<()> {
        self.check_checksums()?;
        let (verdict,): (String,) = self.database.row(sqlx::query("PRAGMA integrity_check(1)"))?;
        if verdict != "ok" {
            return Err(self.database.damaged(verdict));
        }
        self.sources().files().par_iter().try_for_each(|file| {
            let mut line = 1;
            while line <= file.lines {
                let window = self.sources().window(file.id, line..u32::MAX)?;
                let last = window.lines.last();
                line = last.ok_or_else(|| self.database.damaged("a file ends early"))?.number + 1;
            }
            Ok::<_, crate::Error>(())
        })?;
        for target in self.roots().all() {
            self.evaluations().records(target)?;
            target.isa.as_ref().map(|_| self.evaluations().isa(target)).transpose()?;
        }
        self.cross_references().hierarchy()?;
        self.search_index()?;
        self.history()?;
        Ok(())
    }

    pub(crate) fn check_checksums(&self) -> Result<()> {
        self.folder.check_contents(|_| true)
    }

    /// Why a read of it failed, from then until [`crate::Catalog::release_replaced`] finds it whole.
    pub fn fault(&self) -> Option<String> {
        self.database.health.fault()
    }

    pub(crate) fn review_fault(&self) {
        self.database.health.review(|| self.check_checksums());
    }
}
