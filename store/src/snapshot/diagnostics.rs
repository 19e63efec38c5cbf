use serde::Serialize;

use crate::error::Result;
use crate::model::{FileId, Place, Severity};
use crate::omissions::{Omission, is_about_omission};
use crate::paging::{Page, Paging};
use crate::snapshot::Snapshot;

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

impl Snapshot {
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
