//! Every symbol's name, for wildcards and near misses.

use crate::error::{Error, Result};
use crate::nearest::nearest;
use crate::snapshot::Snapshot;

impl Snapshot {
    /// The few names most like one that was not found, best first.
    pub fn nearest_names(&self, name: &str) -> Result<Vec<String>> {
        Ok(nearest(name, self.names()?.lines().filter(|&known| known != name)))
    }

    /// The error for a name that was not found, with the nearest ones.
    pub fn unknown_name(&self, what: &'static str, name: &str) -> Error {
        match self.nearest_names(name) {
            Ok(nearest) => Error::UnknownName { what, name: name.to_owned(), nearest },
            Err(error) => error,
        }
    }

    /// The distinct names in order, a line each, so that one pass of a regex can search them.
    pub(crate) fn names(&self) -> Result<&str> {
        let sql = "
            SELECT coalesce(group_concat(name || char(10), ''), '')
            FROM (SELECT DISTINCT name FROM symbols WHERE name <> '' ORDER BY name)";
        let load = || self.row(sqlx::query(sql)).map(|(names,): (String,)| names);
        Ok(self.names.get_or_try_init(load)?)
    }
}
