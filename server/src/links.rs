//! Every address in a page comes from here, so that the same templates can fill a server or a
//! folder of static files.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Serialize;
use tdgrok_store::{File, GeneratedFrom, Place, Snapshot, Symbol, SymbolKind};

use crate::assets;
use crate::manual::Topic;
use crate::manual::diff::DiffParams;
use crate::pages::search::SearchParams;
use crate::pages::symbol::SymbolParams;
use crate::pages::workbench::WorkbenchParams;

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
    ApiReference,
    OpenApi,
    /// A search of these projects, or of all.
    Search(&'a [&'a str], &'a SearchParams),
    /// Where the search box asks for suggestions; it appends the word.
    Suggest(Option<&'a str>),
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
    Outline(&'a str),
    Raw(&'a str),
    Download(&'a str),
    /// Where a script fetches further windows of a file; it appends the line.
    Windows {
        path: &'a str,
        snapshot: &'a str,
    },
    /// Where a script fetches hover cards; it appends the symbol.
    Cards {
        snapshot: &'a str,
    },
    MatchingLines(&'a str, &'a SearchParams),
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
    RecordUsers {
        name: &'a str,
        target: &'a str,
        start: usize,
    },
    RecordJson {
        name: &'a str,
        target: &'a str,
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
    Workbench(&'a WorkbenchParams),
    /// A page of a target's manual.
    Manual(&'a str, &'a Topic),
    Diff(&'a DiffParams),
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

    /// What changed since another project.
    pub(crate) fn diff(&self) -> String {
        self.to(View::Diff(&DiffParams::default()))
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

    pub(crate) fn workbench(&self, target: &str, cpu: &str) -> String {
        self.to(View::Workbench(&WorkbenchParams::on(target, cpu)))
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
            View::Outline(path) => file("outline", path),
            View::Raw(path) => file("raw", path),
            View::Download(path) => file("download", path),
            View::Windows { path, snapshot } => {
                with(file("window", path), [("snapshot", snapshot)])
            }
            View::Cards { snapshot } => with(top("card"), [("snapshot", snapshot)]),
            View::MatchingLines(path, params) => with(file("more", path), params),
            View::Symbol(name, params) => with(named("symbol", name), params),
            View::SymbolsAt { path, line, column } => {
                with(file("at", path), [("line", line), ("column", column)])
            }
            View::Record { name, target } => with(named("record", name), [("target", target)]),
            View::RecordUsers { name, target, start } => {
                with(named("users", name), [("target", Some(target.to_owned())), from(start)])
            }
            View::RecordJson { name, target } => {
                let url = format!("{}/records/{}", top("api/v1/projects"), segment(name));
                with(url, [("target", target)])
            }
            View::Targets => top("targets"),
            View::Target(target) => named("target", target),
            View::Unreferenced { target, start } => {
                with(named("unreferenced", target), [from(start)])
            }
            View::Diagnostics { start } => with(top("diagnostics"), [from(start)]),
            View::Workbench(params) => with(top("workbench"), params),
            View::Manual(target, Topic { section, name, params }) => {
                let below = [section.segment(), name].into_iter().filter(|it| !it.is_empty());
                let url = below.fold(named("manual", target), |url, it| url + "/" + &segment(it));
                with(url, params)
            }
            View::Diff(params) => with(top("diff"), params),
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
            Destination::ApiReference => format!("{base}/api"),
            Destination::OpenApi => format!("{base}/api/openapi.json"),
            Destination::Search(projects, params) => {
                let projects: Vec<_> = projects.iter().map(|name| ("project", name)).collect();
                with(with(format!("{base}/search"), params), projects)
            }
            Destination::Suggest(project) => {
                let params = [("projects", project), ("field", Some("full")), ("full", Some(""))];
                with(format!("{base}/api/v1/suggest"), params)
            }
            Destination::Project(project, view) => self.view(project, view),
        }
    }

    fn is_live(&self) -> bool {
        true
    }
}

fn segment(name: &str) -> Cow<'_, str> {
    utf8_percent_encode(name, SEGMENT).into()
}

fn with(url: String, params: impl Serialize) -> String {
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
