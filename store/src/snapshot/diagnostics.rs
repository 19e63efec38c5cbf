use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::error::Result;
use crate::model::{FileId, Place, Severity};
use crate::omissions::{Omission, is_about_omission};
use crate::paging::{Page, Paging};
use crate::snapshot::{RecordView, Snapshot, Target};

/// An error, a warning or a note, at its place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub place: Place,
    /// This counts characters.
    pub length: u32,
    pub hint: Option<String>,
    /// What was being instantiated, innermost first.
    pub stack: Vec<(Place, String)>,
}

/// The lines that have a diagnostic. A mirror asks about every record, and hardly any has one.
struct DiagnosedLines(FxHashSet<(FileId, u32)>);

impl Snapshot {
    /// The diagnostics that are about one record, and not about others from the same `def`.
    pub fn diagnostics_of(&self, record: &RecordView) -> Result<Vec<Diagnostic>> {
        let (Some(own), Some(outermost)) = (record.origin.first(), record.origin.last()) else {
            return Ok(Vec::new());
        };
        let file = self.sources().file(&own.place.path)?.id;
        if !self.diagnosed_lines()?.0.contains(&(file, own.place.line)) {
            return Ok(Vec::new());
        }
        let mut found = self.diagnostics(Some(file), Paging::ALL)?.items;
        found.retain(|it| {
            let is_made_there = || {
                it.place == outermost.place
                    || it.stack.iter().any(|frame| frame.0 == outermost.place)
            };
            let is_named = it.message.contains(&format!("`{}`", record.name));
            it.place == own.place
                && (is_named || record.name.starts_with("anonymous_") && is_made_there())
        });
        Ok(found)
    }

    fn diagnosed_lines(&self) -> Result<Arc<DiagnosedLines>> {
        self.cached(|| {
            let query = sqlx::query("SELECT DISTINCT file, line FROM diagnostics");
            let lines: Vec<(FileId, u32)> = self.database.rows(query)?;
            let bytes = 2 * size_of_val(&lines[..]);
            Ok((DiagnosedLines(lines.into_iter().collect()), bytes))
        })
    }

    /// The errors in a root's files that only this snapshot has, or only `new`.
    pub(super) fn errors_not_shared_with(
        &self,
        new: &Snapshot,
        roots: [&Target; 2],
    ) -> Result<Vec<Diagnostic>> {
        let errors = |side: usize, snapshot: &Snapshot| -> Result<Vec<Diagnostic>> {
            let files = roots[side].files();
            let is_reached = |it: &Diagnostic| {
                snapshot
                    .sources()
                    .find_file(&it.place.path)
                    .is_some_and(|it| files.contains(&it.id))
            };
            let all = snapshot.diagnostics(None, Paging::ALL)?.items.into_iter();
            Ok(all.filter(|it| it.severity == Severity::Error && is_reached(it)).collect())
        };
        let [old, new] = [errors(0, self)?, errors(1, new)?];
        let only = |own: &[Diagnostic], other: &[Diagnostic]| {
            let known: FxHashSet<_> =
                other.iter().map(|it| (&it.place.path, &it.message)).collect();
            Vec::from_iter(
                own.iter().filter(|it| !known.contains(&(&it.place.path, &it.message))).cloned(),
            )
        };
        Ok([only(&new, &old), only(&old, &new)].concat())
    }

    /// All that the index lacks, in order of cause. The summary's notes sum this up.
    pub fn omissions(&self, paging: Paging) -> Result<Page<Omission>> {
        let sql = "SELECT cause, what FROM omissions ORDER BY rowid";
        Ok(paging.of(self.database.rows(sqlx::query(sql))?))
    }

    /// The summary's notes: those that warn of something, and those that sum up the omissions.
    pub fn notes(&self) -> (Vec<&str>, Vec<&str>) {
        self.summary().notes.iter().map(String::as_str).partition(|it| !is_about_omission(it))
    }

    /// Lists the diagnostics of one file or of all, with errors first and then in order of place.
    pub fn diagnostics(&self, file: Option<FileId>, paging: Paging) -> Result<Page<Diagnostic>> {
        type Row = (Severity, String, FileId, u32, u32, u32, Option<String>, String);
        let count = sqlx::query("SELECT count(*) FROM diagnostics WHERE ?1 IS NULL OR file = ?1");
        let (total,): (u64,) = self.database.row(count.bind(file))?;
        let sql = "
            SELECT severity, message, file, line, column, length, hint, stack FROM diagnostics
            WHERE ?1 IS NULL OR file = ?1 ORDER BY severity <> 'error', id LIMIT ?2 OFFSET ?3";
        let [limit, offset] = [paging.limit, paging.offset].map(|it| (it as u64).min(total) as i64);
        let rows =
            self.database.rows::<Row>(sqlx::query(sql).bind(file).bind(limit).bind(offset))?;
        let mut items = Vec::with_capacity(rows.len());
        for (severity, message, file, line, column, length, hint, stack) in rows {
            let stack = (self
                .database
                .parse_json::<Vec<(FileId, u32, u32, String)>>(&stack)?
                .into_iter())
            .map(|(file, line, column, text)| Ok((self.sources().place(file, line, column)?, text)))
            .collect::<Result<_>>()?;
            let place = self.sources().place(file, line, column)?;
            items.push(Diagnostic { severity, message, place, length, hint, stack });
        }
        Ok(paging.page(items, total as usize))
    }
}
