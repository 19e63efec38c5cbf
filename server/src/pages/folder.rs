//! `/xref/<folder>`: what a folder holds.

use askama::Template;
use tdgrok_store::{FileKind, FolderEntry};

use crate::addresses::{Links, SearchParams};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::parts::{LabelledLink, crumbs};

#[derive(Template)]
#[template(path = "folder.html")]
struct FolderPage<'a> {
    links: Links<'a>,
    name: &'a str,
    path: &'a str,
    crumbs: Vec<LabelledLink>,
    entries: Vec<Entry>,
}

struct Entry {
    /// A folder's label ends in a slash, and goes on through folders that hold only the next one.
    label: String,
    url: String,
    is_generated: bool,
    /// The targets whose root this file is.
    targets: Vec<String>,
    totals: FolderEntry,
}

/// Gives `None` if there is no such folder.
pub(crate) fn render(links: Links<'_>, path: &str) -> Result<Option<Page>> {
    let Some(entries) = links.snapshot.sources().folder(path) else { return Ok(None) };
    let name = if path.is_empty() { links.snapshot.project() } else { format::file_name(path) };
    let entries = entries.into_iter().map(|totals| entry(links, path, totals)).collect();
    let page = FolderPage { links, name, path, crumbs: crumbs(links, path), entries };
    Page::new(format!("{name}/"), &page).map(Some)
}

fn entry(links: Links<'_>, parent: &str, totals: FolderEntry) -> Entry {
    let snapshot = links.snapshot;
    if let Some(file) = totals.file.map(|id| snapshot.sources().file_by_id(id)) {
        let rooted =
            snapshot.roots().all().iter().filter(|it| it.isa.is_some() && *it.path == *file.path);
        return Entry {
            label: totals.name.to_string(),
            url: links.file(&file.path),
            is_generated: file.kind == FileKind::Generated,
            targets: rooted.map(|target| target.name.clone()).collect(),
            totals,
        };
    }
    let prefix = if parent.is_empty() { String::new() } else { format!("{parent}/") };
    let mut path = format!("{prefix}{}", totals.name);
    while let Some([only]) = snapshot.sources().folder(&path).as_deref()
        && only.file.is_none()
    {
        path = format!("{path}/{}", only.name);
    }
    Entry {
        label: format!("{}/", &path[prefix.len()..]),
        url: links.folder(&path),
        is_generated: false,
        targets: Vec::new(),
        totals,
    }
}

impl FolderPage<'_> {
    fn search_url(&self) -> String {
        self.links.search_with(&SearchParams::within(self.path))
    }
}
