//! How a list is cut into pages, by `limit` and `cursor`.

use serde::{Deserialize, Serialize};
use tdgrok_store::Paging;
use utoipa::{IntoParams, ToSchema};

use crate::error::{Error, Result};

const DEFAULT_LIMIT: usize = 100;
pub(super) const LARGEST_LIMIT: usize = 10_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct PageParams {
    /// How many items to give: 100 unless told, and at most 10,000.
    #[param(minimum = 1, maximum = 10_000)]
    limit: Option<usize>,
    /// The `next` of the page before.
    #[param(pattern = r"^(\+?[0-9]+(\.\+?[0-9]+)?)?$")]
    cursor: Option<String>,
}

/// Where a page lies in its list.
#[derive(Serialize, ToSchema)]
pub(super) struct Extent {
    /// How many items all the pages have.
    total: usize,
    /// The `cursor` of the next page; null on the last.
    next: Option<String>,
}

impl PageParams {
    pub(super) fn paging(&self) -> Result<Paging> {
        self.paging_by_default(DEFAULT_LIMIT)
    }

    /// For a reply of two lists. The cursor is `first` or, while the second goes on, `first.second`.
    pub(super) fn paging_of_two(&self) -> Result<(Paging, Option<usize>)> {
        let Some((first, second)) = self.cursor.as_deref().and_then(|it| it.split_once('.')) else {
            return self.paging().map(|paging| (paging, (paging.offset == 0).then_some(0)));
        };
        let part = |cursor: &str| {
            PageParams { limit: self.limit, cursor: Some(cursor.to_owned()) }.paging()
        };
        Ok((part(first)?, Some(part(second)?.offset)))
    }

    pub(super) fn paging_by_default(&self, default_limit: usize) -> Result<Paging> {
        let limit = self.limit.unwrap_or(default_limit);
        if !(1..=LARGEST_LIMIT).contains(&limit) {
            return Err(Error::malformed(format!("`limit` must be from 1 to {LARGEST_LIMIT}")));
        }
        let offset = self.cursor.as_deref().map_or(Ok(0), str::parse::<u32>);
        let offset =
            offset.map_err(|_| Error::malformed("`cursor` must be an earlier reply's `next`"))?;
        Ok(Paging { offset: offset as usize, limit })
    }
}

impl Extent {
    pub(super) fn new(total: usize, next: Option<usize>) -> Extent {
        Extent { total, next: next.map(|offset| offset.to_string()) }
    }

    pub(super) fn at(paging: Paging, total: usize) -> Extent {
        Extent::new(total, Some(paging.offset + paging.limit).filter(|&end| end < total))
    }

    /// Gives a cursor that is more than an offset.
    pub(super) fn continued(total: usize, next: Option<String>) -> Extent {
        Extent { total, next }
    }

    pub(super) fn of<T>(page: &tdgrok_store::Page<T>) -> Extent {
        Extent::new(page.total, page.next)
    }
}
