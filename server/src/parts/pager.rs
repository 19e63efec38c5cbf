//! The links between the pages of a long list.

use askama::Template;
use tdgrok_store::Paging;

use crate::format;

/// It draws nothing for a list that fits on one page.
#[derive(Template, Default)]
#[template(path = "parts/pager.html")]
pub(crate) struct Pager {
    first: usize,
    last: usize,
    total: usize,
    previous: Option<String>,
    next: Option<String>,
}

impl Pager {
    /// `url` gives the address of the page that starts at an offset.
    pub(crate) fn new(paging: Paging, total: usize, url: impl Fn(usize) -> String) -> Pager {
        let end = paging.offset.saturating_add(paging.limit);
        let start = paging.offset.min(total);
        Pager {
            first: (start + 1).min(total),
            last: end.min(total),
            total,
            previous: (start > 0).then(|| url(start.saturating_sub(paging.limit))),
            next: (end < total).then(|| url(end)),
        }
    }
}
