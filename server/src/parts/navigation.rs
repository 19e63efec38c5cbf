//! Small links that many pages have.

use crate::addresses::Links;
use crate::format;
use crate::markup::Markup;

pub(crate) struct LabelledLink {
    pub(crate) label: String,
    pub(crate) url: String,
}

/// Draws `File.td:12` as a link. The `place` macro does too, and adds the whole path as a title.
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
