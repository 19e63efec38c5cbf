//! What surrounds every page: the head, the project switch and the search box.

use askama::Template;
use tdgrok_store::Snapshot;

use crate::error::Result;
use crate::links::{self, Addresses, Destination, Links, View};
use crate::markup::Markup;
use crate::pages::card;
use crate::pages::search::SearchParams;
use crate::pages::workbench::{self, WorkbenchParams};
use crate::parts::LabelledLink;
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

pub(crate) struct Frame<'a> {
    pub(crate) addresses: &'a dyn Addresses,
    pub(crate) project: Option<&'a Snapshot>,
    /// The other projects, each with the address of the same view there.
    pub(crate) others: Vec<LabelledLink>,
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
            .map(|name| LabelledLink { label: name.to_owned(), url: switch(name) });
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
        let project = self.frame.project.map(Snapshot::project);
        // The script appends the word.
        let params = [("projects", project), ("field", Some("full")), ("full", Some(""))];
        self.url(Destination::ServerOnly(&links::with("/api/v1/suggest".to_owned(), params)))
    }

    fn card_url(&self) -> Option<String> {
        self.links.filter(|links| links.addresses.is_live()).map(card::url)
    }

    fn workbench_url(&self) -> Option<String> {
        let links = self.links?;
        let can_encode = links.snapshot.targets().iter().any(workbench::can_encode);
        can_encode.then(|| WorkbenchParams::default().url(links))
    }
}
