//! Every symbol's name and alias, for wildcards and near misses.

use std::sync::Arc;

use tdgrok_tablegen::nearest_names;

use super::SymbolTable;
use crate::error::{Error, Result};

impl SymbolTable<'_> {
    /// The few names most like one that was not found, best first.
    pub fn nearest_names(self, name: &str) -> Result<Vec<String>> {
        let names = self.names()?;
        let others = names.lines().filter(|&known| known != name);
        Ok(nearest_names(name, others).into_iter().map(str::to_owned).collect())
    }

    /// The error for a name that was not found, with the nearest ones.
    pub fn unknown_name(self, what: &'static str, name: &str) -> Error {
        match self.nearest_names(name) {
            Ok(nearest) => Error::UnknownName { what, name: name.to_owned(), nearest },
            Err(error) => error,
        }
    }

    /// The distinct names in order, a line each, so that one pass of a regex can search them.
    pub(crate) fn names(self) -> Result<Arc<String>> {
        let sql = "
            SELECT coalesce(group_concat(name || char(10), ''), '')
            FROM (SELECT name FROM symbols WHERE name <> ''
                  UNION SELECT name FROM aliases WHERE kind NOT IN ('word', 'helper') ORDER BY name)";
        self.snapshot.cached(|| {
            let (names,): (String,) = self.snapshot.database.row(sqlx::query(sql))?;
            let size = names.len();
            Ok((names, size))
        })
    }

    /// The ways in which known names start with `text`, in any letter case. It walks down the
    /// index of names a character at a time, and so needs no second index that ignores case.
    pub(crate) fn spellings(self, text: &str) -> Result<Vec<String>> {
        let sql = "
            WITH RECURSIVE spellings (prefix) AS (
                SELECT ''
                UNION
                SELECT prefix || substr(value, length(prefix) + 1, 1) AS longer
                FROM spellings, json_each(json_array(lower(?1), upper(?1)))
                WHERE length(prefix) < length(?1) AND EXISTS
                    (SELECT 1 FROM symbols WHERE name >= longer AND name < longer || char(0x10ffff)
                     UNION ALL
                     SELECT 1 FROM aliases WHERE name >= longer AND name < longer || char(0x10ffff))
            )
            SELECT prefix FROM spellings WHERE length(prefix) = length(?1)";
        Ok(self
            .snapshot
            .database
            .rows(sqlx::query(sql).bind(text))?
            .into_iter()
            .map(|(prefix,)| prefix)
            .collect())
    }
}
