//! Pieces that several pages show. Their templates are in templates/parts/.

pub(crate) mod bit_grid;
pub(crate) mod bits;
pub(crate) mod fields;
pub(crate) mod hits;
pub(crate) mod lists;
mod pager;

use askama::Template;
use tdgrok_store::Diagnostic;

pub(crate) use self::pager::{Pager, Start};
use crate::format;
use crate::links::Links;
use crate::markup::Markup;

pub(crate) struct LabelledLink {
    pub(crate) label: String,
    pub(crate) url: String,
}

#[derive(Template)]
#[template(path = "parts/diagnostic.html")]
pub(crate) struct DiagnosticNotice<'a> {
    pub(crate) links: Links<'a>,
    pub(crate) diagnostic: &'a Diagnostic,
}

/// `File.td:12`, as a link. The `place` macro is the same with the whole path as its title.
pub(crate) fn place_link(links: Links<'_>, path: &str, line: u32) -> Markup {
    let mut markup = Markup::default();
    markup.tag("<a class=\"place\" href=\"").text(&links.path_line(path, line)).tag("\">");
    markup.text(format::file_name(path)).tag(":").number(line).tag("</a>");
    markup
}

/// The links from the top of the project down to the folder that holds `path`.
pub(crate) fn crumbs(links: Links<'_>, path: &str) -> Vec<LabelledLink> {
    let top = LabelledLink { label: links.snapshot.project().to_owned(), url: links.folder("") };
    let folders = path.match_indices('/').map(|(end, _)| &path[..end]).map(|folder| LabelledLink {
        label: format::file_name(folder).to_owned(),
        url: links.folder(folder),
    });
    (!path.is_empty()).then_some(top).into_iter().chain(folders).collect()
}
