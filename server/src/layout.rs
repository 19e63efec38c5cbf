//! What surrounds every page: the head, the project switch and the search box.

use askama::Template;
use tdgrok_store::{Snapshot, Target};

use crate::addresses::{
    Addresses, Destination, Links, SearchParams, View, WorkbenchParams, with_params,
};
use crate::error::Result;
use crate::markup::Markup;
use crate::parts::LabelledLink;
use crate::projects::Projects;
use crate::queries::targets;

/// What a page puts in the layout.
pub(crate) struct Page {
    pub(crate) title: String,
    pub(crate) body: Markup,
    /// These assets run after the scripts that every page has.
    pub(crate) scripts: &'static [&'static str],
    /// The search box starts with this text.
    pub(crate) query: String,
    /// The search box, the hover cards and the workbench's link keep this target.
    pub(crate) target: Option<String>,
}

pub(crate) struct Layout<'a> {
    pub(crate) addresses: &'a dyn Addresses,
    pub(crate) project: Option<&'a Snapshot>,
    /// The other projects, each with the address of the same view there.
    pub(crate) others: Vec<LabelledLink>,
}

#[derive(Template)]
#[template(path = "layout.html")]
struct Document<'a> {
    layout: &'a Layout<'a>,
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
            target: None,
        })
    }

    pub(crate) fn within<'t>(self, target: impl Into<Option<&'t Target>>) -> Page {
        Page { target: target.into().map(|target| target.name.clone()), ..self }
    }
}

impl<'a> Layout<'a> {
    /// A layout whose switch lists the other readable `projects`, at the addresses that `switch` gives.
    pub(crate) fn listing(
        addresses: &'a dyn Addresses,
        projects: &Projects,
        project: Option<&'a Snapshot>,
        switch: impl Fn(&str) -> String,
    ) -> Layout<'a> {
        let others = projects
            .readable()
            .map(|snapshot| snapshot.project())
            .filter(|&name| Some(name) != project.map(Snapshot::project))
            .map(|name| LabelledLink { label: name.to_owned(), url: switch(name) });
        Layout { addresses, project, others: others.collect() }
    }

    pub(crate) fn wrap(&self, page: &Page) -> Result<String> {
        let links = self.project.map(|snapshot| {
            let name = page.target.as_ref().filter(|_| self.addresses.is_live());
            let target = name.and_then(|name| snapshot.roots().named(name).ok());
            Links { snapshot, addresses: self.addresses, target }
        });
        Ok(Document { layout: self, page, links }.render()?)
    }
}

impl Document<'_> {
    fn url(&self, destination: Destination<'_>) -> String {
        self.layout.addresses.url(destination)
    }

    fn asset(&self, name: &str) -> String {
        self.url(Destination::Asset(name))
    }

    fn search_url(&self) -> String {
        self.url(Destination::Search(&[], &SearchParams::default()))
    }

    fn suggest_url(&self) -> String {
        let project = self.layout.project.map(Snapshot::project);
        // The script appends the text and the caret.
        let params = [("projects", project), ("field", Some("full"))];
        self.url(Destination::ServerOnly(&with_params("/api/v1/suggest".to_owned(), params)))
    }

    /// A target is worth keeping only where there is another.
    fn kept_target(&self) -> Option<&Target> {
        self.links.filter(|links| links.snapshot.roots().all().len() > 1)?.target
    }

    fn card_url(&self) -> Option<String> {
        self.links.filter(|links| links.addresses.is_live()).map(|links| links.hover_cards())
    }

    fn workbench_url(&self) -> Option<String> {
        let links = self.links?;
        let can_encode = links.snapshot.roots().all().iter().any(targets::can_encode);
        let target = links.target.filter(|it| targets::can_encode(it)).map_or("", |it| &it.name);
        can_encode.then(|| links.workbench(&WorkbenchParams::on(target, "")))
    }
}
