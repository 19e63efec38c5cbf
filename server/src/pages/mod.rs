//! One module for each kind of page, with all that the page is: its `routes`, its template's struct,
//! its handler, and the function that spells its URL.
//!
//! To add a page, write such a module and its template, and list it below; `outline` is a small one
//! to copy. The browser tests find it by following links. A page that the mirror should have as well
//! needs a `View` in `links` instead of a URL function, and a `render` that takes no request.

pub(crate) mod card;
pub(crate) mod diagnostics;
pub(crate) mod diff;
pub(crate) mod error;
pub(crate) mod file;
pub(crate) mod folder;
mod home;
mod matching;
mod outline;
pub(crate) mod raw;
pub(crate) mod record;
mod reference;
pub(crate) mod search;
pub(crate) mod symbol;
pub(crate) mod target;
pub(crate) mod workbench;

use crate::call::Routes;

pub(crate) fn routes() -> Routes {
    Routes::new()
        .merge(card::routes())
        .merge(diagnostics::routes())
        .merge(diff::routes())
        .merge(file::routes())
        .merge(home::routes())
        .merge(matching::routes())
        .merge(outline::routes())
        .merge(raw::routes())
        .merge(record::routes())
        .merge(reference::routes())
        .merge(search::routes())
        .merge(symbol::routes())
        .merge(target::routes())
        .merge(workbench::routes())
}
