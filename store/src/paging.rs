//! Long lists, a page at a time.

use serde::Serialize;

/// Which part of a list is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Paging {
    pub offset: usize,
    pub limit: usize,
}

/// A part of a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub total: usize,
    /// The offset of the next page, if there is one.
    pub next: Option<usize>,
}

impl Paging {
    pub const ALL: Paging = Paging::first(usize::MAX);

    pub const fn first(limit: usize) -> Paging {
        Paging { offset: 0, limit }
    }

    /// Cuts this page out of a whole list.
    pub fn of<T>(self, all: Vec<T>) -> Page<T> {
        let total = all.len();
        self.page(all.into_iter().skip(self.offset).take(self.limit).collect(), total)
    }

    /// Wraps items that are already cut out of `total`.
    pub(crate) fn page<T>(self, items: Vec<T>, total: usize) -> Page<T> {
        let end = self.offset.saturating_add(self.limit);
        Page { items, total, next: (end < total).then_some(end) }
    }
}
