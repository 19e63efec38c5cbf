//! A project's instruction set, without the rest of its snapshot.
//!
//! Opening a snapshot reads a row for every file, which takes longer than encoding an instruction.

use std::sync::Arc;

use tdgrok_isa::Isa;

use super::Catalog;
use crate::blob::BlobId;
use crate::database::Database;
use crate::error::Result;
use crate::model::RootId;
use crate::progress::Progress;
use crate::root_names::{self, Candidate};
use crate::snapshot_folder::SnapshotFolder;

impl Catalog {
    /// Gives what [`Evaluations::isa`](crate::Evaluations::isa) does for the named target of the
    /// published snapshot. It is quicker for a process that asks once, and caches nothing.
    pub fn isa(&self, project: &str, target: &str, progress: &dyn Progress) -> Result<Arc<Isa>> {
        if let Some(isa) = self.isa_alone(project, target) {
            return Ok(Arc::new(isa));
        }
        let snapshot = self.snapshot_with_progress(project, progress)?;
        snapshot.evaluations().isa(snapshot.roots().named(target)?)
    }

    /// It leaves every error and rebuild to the usual way, and so too a root that extends another.
    fn isa_alone(&self, project: &str, target: &str) -> Option<Isa> {
        let project = self.published(project).ok()?;
        let folder = SnapshotFolder::open(&project, &project.current().ok()??).ok()?;
        if !self.is_own_version(&folder.manifest) {
            return None;
        }
        let database = Database::new(&folder.project, &folder.path);
        let sql = "SELECT json_group_array(json_array(roots.id, path, target, records, isa_blob))
            FROM roots JOIN files ON files.id = roots.file";
        let (json,): (String,) = database.row(sqlx::query(sql)).ok()?;
        type Row = (u32, String, Option<String>, usize, Option<BlobId>);
        let rows: Vec<Row> = database.parse_json(&json).ok()?;

        let candidates = rows.iter().map(|(id, path, record, records, _)| Candidate {
            id: RootId(*id),
            path,
            target_record: record.as_deref(),
            records: *records,
        });
        let candidates: Vec<_> = candidates.collect();
        let [root] = root_names::choose(target, &candidates)[..] else { return None };
        let (.., blob) = &rows[candidates.iter().position(|it| it.id == root.id)?];
        Isa::from_owned_bytes(blob.as_ref()?.map(&folder.path).ok()?).ok()
    }
}
