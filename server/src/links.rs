//! Every address in a page comes from here, so that the same templates can fill a server or a
//! folder of static files. A [`View`] is what both can show. What only a server can is spelled by
//! its own page's module, through [`Links::server_only`].

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Serialize;
use tdgrok_store::{File, GeneratedFrom, Place, Snapshot, Symbol, SymbolKind};

use crate::assets;
use crate::manual::Topic;

use crate::pages::search::SearchParams;
use crate::pages::symbol::SymbolParams;

/// A file with more lines or bytes than these is served in windows.
const LARGEST_WHOLE_FILE: (u32, u64) = (20_000, 1 << 20);
pub(crate) const WINDOW_LINES: u32 = 500;

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const PATH: &AsciiSet = &SEGMENT.remove(b'/');

/// A way to spell destinations as URLs.
pub(crate) trait Addresses: Sync {
    fn url(&self, destination: Destination<'_>) -> String;

    /// Whether a server answers behind the pages: windows, hover cards and suggestions need one.
    fn is_live(&self) -> bool;
}

#[derive(Clone, Copy)]
pub(crate) enum Destination<'a> {
    Home,
    Help,
    Asset(&'a str),
    /// A URL from the top of the server, which a mirror can only point to.
    ServerOnly(&'a str),
    /// A search of these projects, or of all.
    Search(&'a [&'a str], &'a SearchParams),

    Project(&'a str, View<'a>),
}

/// A view of one project. A `start` is how many items of its long list are skipped.
#[derive(Clone, Copy)]
pub(crate) enum View<'a> {
    Folder(&'a str),
    File(&'a str),
    /// `windowed` if the line lies beyond the file's first window.
    Line {
        path: &'a str,
        line: u32,
        windowed: bool,
    },

    Raw(&'a str),
    Download(&'a str),
    Symbol(&'a str, &'a SymbolParams),
    /// The symbols that one identifier stands for.
    SymbolsAt {
        path: &'a str,
        line: u32,
        column: u32,
    },
    Record {
        name: &'a str,
        target: Option<&'a str>,
    },
    Targets,
    Target(&'a str),
    Unreferenced {
        target: &'a str,
        start: usize,
    },
    Diagnostics {
        start: usize,
    },

    /// A page of a target's manual.
    Manual(&'a str, &'a Topic),
}

/// The addresses within one project.
#[derive(Clone, Copy)]
pub(crate) struct Links<'a> {
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) addresses: &'a dyn Addresses,
}

impl Links<'_> {
    pub(crate) fn to(&self, view: View<'_>) -> String {
        self.addresses.url(Destination::Project(self.snapshot.project(), view))
    }

    /// `/kind/project/rest?params`, for a page that no mirror has.
    pub(crate) fn server_only<'a>(
        &self,
        kind: &str,
        rest: impl IntoIterator<Item = &'a str>,
        params: impl Serialize,
    ) -> String {
        let top = format!("/{kind}/{}", segment(self.snapshot.project()));
        let url = rest.into_iter().fold(top, |url, name| url + "/" + &segment(name));
        self.addresses.url(Destination::ServerOnly(&with(url, params)))
    }

    pub(crate) fn is_windowed(&self, file: &File) -> bool {
        let (lines, bytes) = LARGEST_WHOLE_FILE;
        self.addresses.is_live() && (file.lines > lines || file.size > bytes)
    }

    pub(crate) fn folder(&self, path: &str) -> String {
        self.to(View::Folder(path))
    }

    pub(crate) fn file(&self, path: &str) -> String {
        self.to(View::File(path))
    }

    pub(crate) fn line(&self, file: &File, line: u32) -> String {
        let windowed = line > WINDOW_LINES && self.is_windowed(file);
        self.to(View::Line { path: &file.path, line, windowed })
    }

    pub(crate) fn path_line(&self, path: &str, line: u32) -> String {
        // Only a server has windows, and a mirror has millions of these links.
        match self.addresses.is_live().then(|| self.snapshot.find_file(path)).flatten() {
            Some(file) => self.line(file, line),
            None => self.to(View::Line { path, line, windowed: false }),
        }
    }

    pub(crate) fn place(&self, place: &Place) -> String {
        self.path_line(&place.path, place.line)
    }

    /// The page of a symbol's references and relatives.
    pub(crate) fn symbol(&self, symbol: &Symbol) -> String {
        self.to(View::Symbol(&symbol.name, &SymbolParams::of(symbol)))
    }

    /// The page of whatever has this name: a class, say, that is known only by it.
    pub(crate) fn named(&self, name: &str, kind: SymbolKind) -> String {
        self.to(View::Symbol(name, &SymbolParams::of_kind(kind)))
    }

    /// The page that says most about a symbol: for a record, the record's.
    pub(crate) fn about(&self, symbol: &Symbol) -> String {
        match symbol.kind {
            SymbolKind::Def => self.record_of(symbol),
            _ => self.symbol(symbol),
        }
    }

    pub(crate) fn record_of(&self, symbol: &Symbol) -> String {
        let targets = self.snapshot.targets_of(symbol);
        let target = targets.first().map(|target| target.name.as_str());
        self.to(View::Record { name: &symbol.name, target })
    }

    /// The page of a record that a generated name comes from. Its place tells which target's it is.
    pub(crate) fn source_record(&self, source: &GeneratedFrom) -> String {
        match self.snapshot.symbol(source.symbol) {
            Ok(symbol) => self.about(&symbol),
            Err(_) => self.to(View::Record { name: &source.record, target: None }),
        }
    }

    pub(crate) fn record(&self, name: &str, target: &str) -> String {
        self.to(View::Record { name, target: Some(target) })
    }

    pub(crate) fn target(&self, target: &str) -> String {
        self.to(View::Target(target))
    }

    pub(crate) fn manual(&self, target: &str) -> String {
        self.to(View::Manual(target, &Topic::overview()))
    }

    pub(crate) fn mnemonic(&self, target: &str, name: &str) -> String {
        self.to(View::Manual(target, &Topic::mnemonic(name)))
    }

    pub(crate) fn unreferenced(&self, target: &str) -> String {
        self.to(View::Unreferenced { target, start: 0 })
    }

    pub(crate) fn diagnostics(&self) -> String {
        self.to(View::Diagnostics { start: 0 })
    }

    pub(crate) fn search(&self, query: &str) -> String {
        self.search_with(&SearchParams::full(query))
    }

    pub(crate) fn search_with(&self, params: &SearchParams) -> String {
        self.addresses.url(Destination::Search(&[self.snapshot.project()], params))
    }
}

/// The server's own URLs, below a prefix.
pub(crate) struct ServerAddresses {
    base: String,
}

impl ServerAddresses {
    /// `base` has no slash at its end: "", "/tdgrok" or "https://example.org/tdgrok".
    pub(crate) fn new(base: &str) -> ServerAddresses {
        ServerAddresses { base: base.to_owned() }
    }

    /// The URL `/kind/project/rest?query`, for another project.
    pub(crate) fn moved_to(&self, project: &str, path: &str, query: &str) -> String {
        let project = segment(project);
        let mut segments: Vec<&str> = path.split('/').collect();
        if let Some(slot) = segments.get_mut(2) {
            *slot = &project;
        }
        with_query(format!("{}{}", self.base, segments.join("/")), query)
    }

    /// The URL `path?query`, with the name `right` wherever it has `wrong`.
    pub(crate) fn corrected(&self, path: &str, query: &str, wrong: &str, right: &str) -> String {
        let segments = path.split('/').enumerate().map(|(index, it)| {
            let is_wrong = index > 1 && percent_decode_str(it).decode_utf8_lossy() == wrong;
            if is_wrong { segment(right) } else { it.into() }
        });
        let params = form_urlencoded::parse(query.as_bytes())
            .map(|(key, value)| (key, if value == wrong { right.into() } else { value }));
        let url = format!("{}{}", self.base, segments.collect::<Vec<_>>().join("/"));
        with(url, params.collect::<Vec<_>>())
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

            View::Symbol(name, params) => with(named("symbol", name), params),
            View::SymbolsAt { path, line, column } => {
                with(file("at", path), [("line", line), ("column", column)])
            }
            View::Record { name, target } => with(named("record", name), [("target", target)]),
            View::Targets => top("targets"),
            View::Target(target) => named("target", target),
            View::Unreferenced { target, start } => {
                with(named("unreferenced", target), [from(start)])
            }
            View::Diagnostics { start } => with(top("diagnostics"), [from(start)]),

            View::Manual(target, Topic { section, name, params }) => {
                let below = [section.segment(), name].into_iter().filter(|it| !it.is_empty());
                let url = below.fold(named("manual", target), |url, it| url + "/" + &segment(it));
                with(url, params)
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
                with(with(format!("{base}/search"), params), projects)
            }

            Destination::Project(project, view) => self.view(project, view),
        }
    }

    fn is_live(&self) -> bool {
        true
    }
}

/// `name` as one segment of a URL's path.
pub(crate) fn segment(name: &str) -> Cow<'_, str> {
    utf8_percent_encode(name, SEGMENT).into()
}

pub(crate) fn with(url: String, params: impl Serialize) -> String {
    let query = serde_urlencoded::to_string(params).expect("parameters are flat");
    // A slash is harmless in a query, and paths read better with it.
    with_query(url, &query.replace("%2F", "/"))
}

fn with_query(mut url: String, query: &str) -> String {
    if !query.is_empty() {
        url.push(if url.contains('?') { '&' } else { '?' });
        url.push_str(query);
    }
    url
}
