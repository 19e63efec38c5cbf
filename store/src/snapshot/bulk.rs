//! Queries for a reader of a whole project, who keeps what it reads in memory.

use crate::database::json_list;
use crate::error::Result;
use crate::excerpt::{Excerpt, byte_offset};
use crate::model::{FileId, Place, SymbolId};
use crate::snapshot::{Occurrence, Reference, Snapshot};

impl Snapshot {
    /// Every symbol that these files define, in order of id.
    pub fn symbols_in(&self, files: &[FileId]) -> Result<Vec<SymbolId>> {
        let sql = "SELECT json_group_array(id ORDER BY id) FROM symbols
                   WHERE file IN (SELECT value FROM json_each(?)) AND kind <> 'unknown'";
        self.ids(sqlx::query(sql).bind(json_list(files)))
    }

    /// An occurrence, given the text of its line.
    pub fn reference(&self, occurrence: &Occurrence, text: &str) -> Reference {
        let Occurrence { file, line, column, length, role, symbol } = *occurrence;
        let start = byte_offset(text, column.saturating_sub(1));
        let excerpt = Excerpt::around(text, start..start + byte_offset(&text[start..], length));
        let place = Place { path: self.file_by_id(file).path.clone(), line, column };
        Reference { place, file, role, symbol, excerpt }
    }
}
