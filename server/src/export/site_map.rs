//! Where each link leads in a mirror: to a file, to a packed page, or to the page that says that
//! it needs the server.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use tdgrok_store::{DialectListing, FileId, Snapshot, Target};
use xxhash_rust::xxh3::xxh3_64;

use super::manual_paths::ManualPaths;
use super::options::{Options, ServerUrl};
use super::paths::{self, PathAllocator};
use super::scope::{ExportedSymbol, Scope};
use super::shard::PageKind;
use crate::addresses::{Addresses, Destination, Links, ServerAddresses, SymbolParams, View};
use crate::assets;
use crate::error::Result;

const QUERY: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b':').remove(b'/');

/// A mirror's scope, and the path of each of its pages.
pub(super) struct SiteMap<'a> {
    pub(super) scope: Scope<'a>,
    pub(super) server: Option<&'a ServerUrl>,
    /// Changes whenever the packed data does, so that a browser never mixes two exports.
    pub(super) version: String,
    /// The page of each folder, by its path in the project.
    pub(super) folders: BTreeMap<&'a str, String>,
    pub(super) files: FxHashMap<&'a str, FilePaths>,
    pub(super) targets: FxHashMap<&'a str, TargetPaths>,
    pub(super) manuals: Vec<ManualPaths<'a>>,
    /// Each dialect whose record is in the mirror, with its page.
    pub(super) dialects: Vec<(&'a DialectListing, String)>,
    /// The lists that links have led to so far.
    choices: Mutex<BTreeSet<NamesakeList>>,
}

pub(super) struct FilePaths {
    pub(super) page: String,
    pub(super) raw: String,
    lines: u32,
}

pub(super) struct TargetPaths {
    pub(super) page: String,
    pub(super) unreferenced: String,
}

/// A list of symbols to choose from.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NamesakeList {
    Named(String),
    At { file: FileId, line: u32, column: u32 },
}

/// The addresses as one page spells them.
pub(super) struct RelativeAddresses<'a> {
    site: &'a SiteMap<'a>,
    path_to_top: String,
}

impl<'a> SiteMap<'a> {
    pub(super) fn new(
        snapshot: &'a Arc<Snapshot>,
        targets: Vec<&'a Target>,
        options: &'a Options,
    ) -> Result<SiteMap<'a>> {
        let scope = Scope::new(snapshot, targets, options)?;
        let mut paths = PathAllocator::default();
        let (folders, files) = source_paths(&scope, &mut paths);
        let targets = scope.targets.iter().map(|target| {
            let (folder, page) = paths.claim_folder("targets", &target.name);
            let unreferenced = paths.claim(&folder, "unreferenced", ".html");
            (target.name.as_str(), TargetPaths { page, unreferenced })
        });
        let targets = targets.collect();
        let manuals = ManualPaths::all(&scope, &mut paths)?;
        let dialects =
            snapshot.dialects().all()?.iter().filter(|it| scope.member(it.record).is_some());
        let dialects =
            dialects.map(|it| (it, paths.claim(paths::DIALECTS, &it.name, ".html"))).collect();
        let roots: Vec<_> = scope.targets.iter().map(|target| target.id).collect();
        let Options { generated, cpp, server, .. } = options;
        let inputs =
            (env!("CARGO_PKG_VERSION"), snapshot.fingerprint(), roots, generated, cpp, server);
        let version = format!("{:08x}", xxh3_64(format!("{inputs:?}").as_bytes()) as u32);
        let (server, choices) = (server.as_ref(), Mutex::default());
        Ok(SiteMap { scope, server, version, folders, files, targets, manuals, dialects, choices })
    }

    /// Links are relative, so each page needs addresses of its own.
    pub(super) fn addresses(&self, path: &str) -> RelativeAddresses<'_> {
        RelativeAddresses { site: self, path_to_top: paths::path_to_top(path) }
    }

    pub(super) fn take_choices(&self) -> BTreeSet<NamesakeList> {
        std::mem::take(&mut self.choices.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Spells a URL from the top of the mirror, or gives `None` for what the mirror does not hold.
    fn url(&self, destination: Destination<'_>) -> Option<String> {
        Some(match destination {
            Destination::Home => paths::HOME.to_owned(),
            Destination::Help => format!("{}#mirror-help", paths::HOME),
            Destination::Asset(name) => format!("{}?v={}", paths::asset(name), *assets::VERSION),
            // Only the search box leads here. A link to a search of the project asks for more than
            // names.
            Destination::Search([], _) => paths::SEARCH.to_owned(),
            Destination::Project(_, view) => return self.view(view),
            Destination::Search(..) | Destination::ServerOnly(_) => return None,
        })
    }

    fn view(&self, view: View<'_>) -> Option<String> {
        Some(match view {
            View::Folder(path) => self.folders.get(path)?.clone(),
            View::File(path) => self.files.get(path)?.page.clone(),
            View::Line { path, line, .. } => {
                let FilePaths { page, lines, .. } = self.files.get(path)?;
                // An error at the end of a file can lie one line past its last.
                match line.min(*lines) {
                    0 => page.clone(),
                    line => format!("{page}#{line}"),
                }
            }
            View::Raw(path) | View::Download(path) => self.files.get(path)?.raw.clone(),
            View::Symbol(name, params) => self.symbol(name, params)?,
            View::SymbolsAt { path, line, column } => self.choice(NamesakeList::At {
                file: self.scope.snapshot.sources().find_file(path)?.id,
                line,
                column,
            }),
            View::Record { name, target } => record_url(self.scope.record(name, target)?, target)?,
            View::Manual(target, topic) => {
                let manual = self.manuals.iter().find(|it| it.target.name == target)?;
                let packed = || {
                    manual.packed.get(topic).map(|it| detail_url(PageKind::Topic, &manual.key(it)))
                };
                manual.path(topic).cloned().or_else(packed)?
            }
            View::Dialect(name) => self.dialects.iter().find(|it| it.0.name == name)?.1.clone(),
            View::LeftOut { .. } => paths::LEFT_OUT.to_owned(),
            View::Targets => paths::TARGETS.to_owned(),
            View::Target(name) => self.targets.get(name)?.page.clone(),
            View::Unreferenced { target, .. } => self.targets.get(target)?.unreferenced.clone(),
            View::Diagnostics { .. } => paths::DIAGNOSTICS.to_owned(),
        })
    }

    fn symbol(&self, name: &str, params: &SymbolParams) -> Option<String> {
        let SymbolParams { scope, path, nth, kind, list: None, .. } = params else { return None };
        let is_in_file =
            |it: &&ExportedSymbol<'_>| path.as_deref() == Some(&*it.symbol.definition.path);
        let mut members: Vec<&ExportedSymbol<'_>> = self.scope.named(name).collect();
        if let Some(kind) = kind {
            members.retain(|member| member.symbol.kind.as_str() == kind);
            if members.iter().any(is_in_file) {
                members.retain(is_in_file);
            }
        } else if path.is_some() {
            members.retain(is_in_file);
            members.retain(|it| it.symbol.scope == *scope && it.symbol.ordinal == nth.unwrap_or(0));
        }
        match members[..] {
            [] => None,
            [member] if member.is_record() => record_url(member, None),
            [member] => Some(detail_url(PageKind::Symbol, &symbol_key(member))),
            _ => Some(self.choice(NamesakeList::Named(name.to_owned()))),
        }
    }

    fn choice(&self, choice: NamesakeList) -> String {
        let url = detail_url(PageKind::Choice, &choice.key(self.scope.snapshot));
        self.choices.lock().unwrap_or_else(PoisonError::into_inner).insert(choice);
        url
    }

    fn needs_server(&self, destination: Destination<'_>) -> String {
        match self.server {
            Some(_) => {
                let there = ServerAddresses::new("").url(destination);
                format!("{}?page={}", paths::NEEDS_SERVER, utf8_percent_encode(&there, QUERY))
            }
            None => paths::NEEDS_SERVER.to_owned(),
        }
    }
}

impl RelativeAddresses<'_> {
    pub(super) fn links(&self) -> Links<'_> {
        Links { snapshot: self.site.scope.snapshot, addresses: self, target: None }
    }
}

impl Addresses for RelativeAddresses<'_> {
    fn url(&self, destination: Destination<'_>) -> String {
        let mut url =
            self.site.url(destination).unwrap_or_else(|| self.site.needs_server(destination));
        url.insert_str(0, &self.path_to_top);
        url
    }

    fn is_live(&self) -> bool {
        false
    }
}

impl NamesakeList {
    pub(super) fn key(&self, snapshot: &Snapshot) -> String {
        match self {
            NamesakeList::Named(name) => name.clone(),
            NamesakeList::At { file, line, column } => {
                format!("{}:{line}:{column}", snapshot.sources().file_by_id(*file).path)
            }
        }
    }
}

pub(super) fn record_key(target: &Target, name: &str) -> String {
    format!("{}::{name}", target.name)
}

pub(super) fn symbol_key(ExportedSymbol { symbol, .. }: &ExportedSymbol<'_>) -> String {
    let key = format!("{}:{}", symbol.definition.path, symbol.qualified_name());
    if symbol.ordinal == 0 { key } else { format!("{key}:{}", symbol.ordinal + 1) }
}

pub(super) fn detail_url(kind: PageKind, key: &str) -> String {
    format!("{}?{}={}", paths::DETAIL, kind.name(), utf8_percent_encode(key, QUERY))
}

fn record_url(record: &ExportedSymbol<'_>, target: Option<&str>) -> Option<String> {
    let wanted = record.page_targets().find(|it| target == Some(&it.name));
    let target = wanted.or(record.targets.first().copied())?;
    Some(detail_url(PageKind::Record, &record_key(target, &record.symbol.name)))
}

fn source_paths<'a>(
    scope: &Scope<'a>,
    paths: &mut PathAllocator,
) -> (BTreeMap<&'a str, String>, FxHashMap<&'a str, FilePaths>) {
    let top = ("source".to_owned(), paths.claim("source", "index", ".html"));
    let mut folders = BTreeMap::from([("", top)]);
    let mut files = FxHashMap::default();
    for &file in &scope.files {
        let path: &str = &file.path;
        let (mut parent, mut start) = ("", 0);
        for (end, _) in path.match_indices('/') {
            if !folders.contains_key(&path[..end]) {
                let claimed = paths.claim_folder(&folders[parent].0, &path[start..end]);
                folders.insert(&path[..end], claimed);
            }
            (parent, start) = (&path[..end], end + 1);
        }
        let [page, raw] =
            [".html", ".txt"].map(|ending| paths.claim(&folders[parent].0, &path[start..], ending));
        files.insert(path, FilePaths { page, raw, lines: file.lines });
    }
    (folders.into_iter().map(|(path, (_, page))| (path, page)).collect(), files)
}
