//! One module for each kind of page: its template's struct, a `render` that needs no request, and
//! the handler that calls it.

pub(crate) mod bits;
pub(crate) mod card;
pub(crate) mod diagnostics;
pub(crate) mod error;
pub(crate) mod fields;
pub(crate) mod file;
pub(crate) mod folder;
pub(crate) mod format;
pub(crate) mod hits;
pub(crate) mod home;
pub(crate) mod matching;
pub(crate) mod outline;
pub(crate) mod record;
pub(crate) mod reference;
pub(crate) mod relatives;
pub(crate) mod search;
pub(crate) mod symbol;
pub(crate) mod target;
pub(crate) mod workbench;

use askama::Template;
use serde::Deserialize;
use tdgrok_store::{Diagnostic, Paging, Snapshot};

use self::search::SearchParams;
use self::workbench::WorkbenchParams;
use crate::error::Result;
use crate::links::{Addresses, Destination, Links, View};
use crate::markup::Markup;
use crate::projects::Projects;

/// What a page puts in the frame.
pub(crate) struct Page {
    pub(crate) title: String,
    pub(crate) body: Markup,
    /// Assets to run, besides those of every page.
    pub(crate) scripts: &'static [&'static str],
    /// What the search box holds.
    pub(crate) query: String,
}

/// What surrounds every page: the head, the project switch and the search box.
pub(crate) struct Frame<'a> {
    pub(crate) addresses: &'a dyn Addresses,
    pub(crate) project: Option<&'a Snapshot>,
    /// The other projects, each with the address of the same view there.
    pub(crate) others: Vec<Crumb>,
}

/// A labelled link.
pub(crate) struct Crumb {
    pub(crate) label: String,
    pub(crate) url: String,
}

/// The links between the pages of a long list. It draws nothing for a list that fits on one.
#[derive(Template, Default)]
#[template(path = "pager.html")]
pub(crate) struct Pager {
    first: usize,
    last: usize,
    total: usize,
    previous: Option<String>,
    next: Option<String>,
}

/// The query of a page that is one long list.
#[derive(Deserialize)]
pub(crate) struct Start {
    #[serde(default)]
    pub(crate) start: usize,
}

#[derive(Template)]
#[template(path = "diagnostic.html")]
pub(crate) struct DiagnosticNotice<'a> {
    pub(crate) links: Links<'a>,
    pub(crate) diagnostic: &'a Diagnostic,
}

#[derive(Template)]
#[template(path = "frame.html")]
struct Framed<'a> {
    frame: &'a Frame<'a>,
    page: &'a Page,
    links: Option<Links<'a>>,
}

impl Page {
    pub(crate) fn new(title: impl Into<String>, body: &impl Template) -> Result<Page> {
        Ok(Page {
            title: title.into(),
            body: Markup::of(body)?,
            scripts: &[],
            query: String::new(),
        })
    }
}

impl<'a> Frame<'a> {
    /// A frame whose switch lists the other readable `projects`, at the addresses that `switch` gives.
    pub(crate) fn listing(
        addresses: &'a dyn Addresses,
        projects: &Projects,
        project: Option<&'a Snapshot>,
        switch: impl Fn(&str) -> String,
    ) -> Frame<'a> {
        let others = projects
            .readable()
            .map(|snapshot| snapshot.project())
            .filter(|&name| Some(name) != project.map(Snapshot::project))
            .map(|name| Crumb { label: name.to_owned(), url: switch(name) });
        Frame { addresses, project, others: others.collect() }
    }

    pub(crate) fn wrap(&self, page: &Page) -> Result<String> {
        let links = self.project.map(|snapshot| Links { snapshot, addresses: self.addresses });
        Ok(Framed { frame: self, page, links }.render()?)
    }
}

impl Framed<'_> {
    fn url(&self, destination: Destination<'_>) -> String {
        self.frame.addresses.url(destination)
    }

    fn asset(&self, name: &str) -> String {
        self.url(Destination::Asset(name))
    }

    fn search_url(&self) -> String {
        self.url(Destination::Search(&[], &SearchParams::default()))
    }

    fn suggest_url(&self) -> String {
        self.url(Destination::Suggest(self.frame.project.map(Snapshot::project)))
    }

    fn card_url(&self) -> Option<String> {
        let links = self.links.filter(|links| links.addresses.is_live())?;
        Some(links.to(View::Cards { snapshot: links.snapshot.fingerprint() }))
    }

    fn workbench_url(&self) -> Option<String> {
        let links = self.links?;
        let can_encode = links.snapshot.targets().iter().any(workbench::can_encode);
        can_encode.then(|| links.to(View::Workbench(&WorkbenchParams::default())))
    }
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

/// The links from the top of the project down to the folder that holds `path`.
pub(crate) fn crumbs(links: Links<'_>, path: &str) -> Vec<Crumb> {
    let top = Crumb { label: links.snapshot.project().to_owned(), url: links.folder("") };
    let folders = path.match_indices('/').map(|(end, _)| &path[..end]).map(|folder| Crumb {
        label: format::file_name(folder).to_owned(),
        url: links.folder(folder),
    });
    (!path.is_empty()).then_some(top).into_iter().chain(folders).collect()
}
