//! The server's own URLs.

use percent_encoding::{percent_decode_str, utf8_percent_encode};

use super::destination::{Addresses, Destination, View};
use super::escape::{PATH, segment, with_params, with_query};
use super::manual::Topic;
use crate::assets;

/// Spells every URL below one prefix.
pub(crate) struct ServerAddresses {
    base: String,
}

impl ServerAddresses {
    /// `base` has no slash at its end: "", "/tdgrok" or "https://example.org/tdgrok".
    pub(crate) fn new(base: &str) -> ServerAddresses {
        ServerAddresses { base: base.to_owned() }
    }

    /// Puts another project into the URL `/kind/project/rest?query`.
    pub(crate) fn moved_to(&self, project: &str, path: &str, query: &str) -> String {
        let project = segment(project);
        let mut segments: Vec<&str> = path.split('/').collect();
        if let Some(slot) = segments.get_mut(2) {
            *slot = &project;
        }
        with_query(format!("{}{}", self.base, segments.join("/")), query)
    }

    /// Puts the name `right` wherever the URL `path?query` has `wrong`.
    pub(crate) fn corrected(&self, path: &str, query: &str, wrong: &str, right: &str) -> String {
        let segments = path.split('/').enumerate().map(|(index, it)| {
            let is_wrong = index > 1 && percent_decode_str(it).decode_utf8_lossy() == wrong;
            if is_wrong { segment(right) } else { it.into() }
        });
        let params = form_urlencoded::parse(query.as_bytes())
            .map(|(key, value)| (key, if value == wrong { right.into() } else { value }));
        let url = format!("{}{}", self.base, segments.collect::<Vec<_>>().join("/"));
        with_params(url, params.collect::<Vec<_>>())
    }

    fn view(&self, project: &str, view: View<'_>) -> String {
        let (base, project) = (&self.base, segment(project));
        let top = |kind: &str| format!("{base}/{kind}/{project}");
        let file = |kind: &str, path: &str| {
            format!("{base}/{kind}/{project}/{}", utf8_percent_encode(path, PATH))
        };
        let named = |kind: &str, name: &str| format!("{base}/{kind}/{project}/{}", segment(name));
        let from = |start: usize| ("start", (start > 0).then(|| start.to_string()));
        match view {
            View::Folder("") => file("xref", ""),
            View::Folder(path) => file("xref", path) + "/",
            View::File(path) => file("xref", path),
            View::Line { path, line, windowed: false } => format!("{}#{line}", file("xref", path)),
            View::Line { path, line, windowed: true } => {
                format!("{}?line={line}#{line}", file("xref", path))
            }
            View::Raw(path) => file("raw", path),
            View::Download(path) => file("download", path),
            View::Symbol(name, params) => with_params(named("symbol", name), params),
            View::SymbolsAt { path, line, column } => {
                with_params(file("at", path), [("line", line), ("column", column)])
            }
            View::Record { name, target } => {
                with_params(named("record", name), [("target", target)])
            }
            View::Targets => top("targets"),
            View::Target(target) => named("target", target),
            View::Unreferenced { target, start } => {
                with_params(named("unreferenced", target), [from(start)])
            }
            View::Diagnostics { start } => with_params(top("diagnostics"), [from(start)]),
            View::LeftOut { start } => with_params(top("left-out"), [from(start)]),
            View::Dialect(name) => format!("{}/dialects/{}", top("manual"), segment(name)),
            View::Manual(target, Topic { section, name, params }) => {
                let below = [section.segment(), name].into_iter().filter(|it| !it.is_empty());
                let url = below.fold(named("manual", target), |url, it| url + "/" + &segment(it));
                with_params(url, params)
            }
        }
    }
}

impl Addresses for ServerAddresses {
    fn url(&self, destination: Destination<'_>) -> String {
        let base = &self.base;
        match destination {
            Destination::Home => format!("{base}/"),
            Destination::Help => format!("{base}/help"),
            Destination::Asset(name) => format!("{base}/assets/{name}?v={}", *assets::VERSION),
            Destination::ServerOnly(url) => format!("{base}{url}"),
            Destination::Search(projects, params) => {
                let projects: Vec<_> = projects.iter().map(|name| ("project", name)).collect();
                with_params(with_params(format!("{base}/search"), params), projects)
            }
            Destination::Project(project, view) => self.view(project, view),
        }
    }

    fn is_live(&self) -> bool {
        true
    }
}
