//! Every symbol's name, for completions, wildcards and near misses.

use crate::error::{Error, Result};
use crate::nearest::nearest;
use crate::snapshot::Snapshot;

/// Distinct names, sorted by their bytes.
pub struct NameList {
    text: String,
    /// Where each name starts and ends in `text`.
    bounds: Vec<(u32, u32)>,
}

impl NameList {
    /// All names, each followed by a newline, so that one regex pass can search them.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.bounds.iter().map(|&bounds| self.name(bounds))
    }

    pub fn with_prefix<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let first = self.bounds.partition_point(|&bounds| self.name(bounds) < prefix);
        let names = self.bounds[first..].iter().map(|&bounds| self.name(bounds));
        names.take_while(move |name| name.starts_with(prefix))
    }

    fn name(&self, (start, end): (u32, u32)) -> &str {
        &self.text[start as usize..end as usize]
    }
}

impl Snapshot {
    pub fn names(&self) -> Result<&NameList> {
        self.names.get_or_try_init(|| {
            let sql = "
                SELECT coalesce(group_concat(name || char(10), ''), '')
                FROM (SELECT DISTINCT name FROM symbols WHERE name <> '' ORDER BY name)";
            let (text,): (String,) = self.row(sqlx::query(sql))?;
            let mut start = 0;
            let bounds = memchr::memchr_iter(b'\n', text.as_bytes())
                .map(|end| (std::mem::replace(&mut start, end as u32 + 1), end as u32))
                .collect();
            Ok(NameList { text, bounds })
        })
    }

    /// The few names most like one that was not found, best first.
    pub fn nearest_names(&self, name: &str) -> Result<Vec<String>> {
        Ok(nearest(name, self.names()?.iter().filter(|&known| known != name)))
    }

    /// The error for a name that was not found, with the nearest ones.
    pub fn unknown_name(&self, what: &'static str, name: &str) -> Error {
        match self.nearest_names(name) {
            Ok(nearest) => Error::UnknownName { what, name: name.to_owned(), nearest },
            Err(error) => error,
        }
    }
}
