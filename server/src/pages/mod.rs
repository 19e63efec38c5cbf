//! One module for each kind of page, with its `routes`, its handler and its template's struct.
//!
//! To add a page, give it a method of `Links` in `addresses`, with a type for its parameters. Then
//! write its module and its template, and list it below; `outline` is a small one to copy. The
//! browser tests find it by following links. A page that the mirror should have as well needs a
//! `View` in place of the method, and a `render` that takes no request.

mod api_reference;
mod commit;
pub(crate) mod diagnostics;
mod diff;
pub(crate) mod error;
mod explain;
pub(crate) mod file;
pub(crate) mod folder;
mod help;
mod history;
mod home;
mod hover_card;
pub(crate) mod left_out;
mod matching_lines;
mod outline;
mod raw;
pub(crate) mod record;
mod revision;
mod search;
pub(crate) mod symbol;
pub(crate) mod target;
mod workbench;

use crate::request::Routes;

pub(crate) fn routes() -> Routes {
    Routes::new()
        .merge(api_reference::routes())
        .merge(commit::routes())
        .merge(diagnostics::routes())
        .merge(diff::routes())
        .merge(explain::routes())
        .merge(file::routes())
        .merge(help::routes())
        .merge(history::routes())
        .merge(home::routes())
        .merge(hover_card::routes())
        .merge(left_out::routes())
        .merge(matching_lines::routes())
        .merge(outline::routes())
        .merge(raw::routes())
        .merge(record::routes())
        .merge(search::routes())
        .merge(symbol::routes())
        .merge(target::routes())
        .merge(workbench::routes())
}
