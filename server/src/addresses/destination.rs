//! The places that a link can lead to, whoever spells their URLs.

use super::manual::Topic;
use super::search::SearchParams;
use super::symbol::SymbolParams;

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
    /// It searches the listed projects, or all if the list is empty.
    Search(&'a [&'a str], &'a SearchParams),
    Project(&'a str, View<'a>),
}

/// A page of one project. A `start` is how many items of its long list are skipped.
#[derive(Clone, Copy)]
pub(crate) enum View<'a> {
    Folder(&'a str),
    File(&'a str),
    /// `windowed` is set if the line lies beyond the file's first window.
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
    /// All that the index lacks.
    LeftOut {
        start: usize,
    },
    /// The reference of one of MLIR's dialects.
    Dialect(&'a str),
    /// A page of a target's manual.
    Manual(&'a str, &'a Topic),
}
