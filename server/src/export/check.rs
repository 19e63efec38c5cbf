//! Following every link and anchor of a mirror, those of its packed pages and its search too.
//!
//! It reads the folder as a browser would, and knows nothing of the snapshot. Text in a page is
//! always escaped, so ` href="` can only start an attribute.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;

use super::names::NameGroup;
use super::shard::{PageKind, Piece, PieceId, Shard, from_script, script_order};
use super::{destination, paths};
use crate::error::{Error, Result};
use crate::markdown;
use tdgrok_store::paths::is_below;

const LINK_ATTRIBUTES: [&str; 3] = [" href=\"", " src=\"", " action=\""];
const ID_ATTRIBUTE: &str = " id=\"";

/// What [`check`] found.
#[derive(Debug)]
pub struct LinkReport {
    /// This counts files and packed pages.
    pub pages: usize,
    /// The distinct places that links lead to.
    pub destinations: usize,
    /// A line for each thing that is wrong.
    pub faults: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Document {
    File(String),
    Packed(PageKind, String),
}

/// What some documents have, and what they lead to.
#[derive(Default)]
struct LinkGraph {
    documents: BTreeSet<Document>,
    /// For each document, the anchors that are wanted in it, with a file that wants each.
    wanted: BTreeMap<Document, BTreeMap<String, String>>,
    faults: BTreeSet<String>,
}

/// A file that holds pages.
enum PageFile<'a> {
    Html(&'a str),
    /// `first` and `next` are the keys that the index gives to this shard and to the next one.
    Shard {
        kind: PageKind,
        path: String,
        first: String,
        next: Option<String>,
    },
}

/// Follows every link and anchor of the mirror in `folder`. A broken one is a fault, not an error.
pub fn check(folder: &Path) -> Result<LinkReport> {
    let files = destination::manifest(folder).ok_or_else(|| {
        Error::not_found(format!(
            "{} is not a mirror: it has no {}",
            folder.display(),
            paths::MANIFEST
        ))
    })?;
    let mut page_files: Vec<PageFile<'_>> =
        files.iter().filter(|path| path.ends_with(".html")).map(|it| PageFile::Html(it)).collect();
    for kind in PageKind::ALL {
        let keys: Vec<String> = read_data(folder, &kind.index_path())?;
        page_files.extend(keys.iter().enumerate().map(|(number, first)| PageFile::Shard {
            kind,
            path: kind.shard_path(number),
            first: first.clone(),
            next: keys.get(number + 1).cloned(),
        }));
    }
    let graphs = page_files.par_iter().map(|file| file.links(folder));
    let mut graph = graphs.try_reduce(LinkGraph::default, |left, right| Ok(left.merge(right)))?;
    let pages = graph.documents.len();
    for group in read_data::<Vec<NameGroup>>(folder, paths::NAMES)? {
        group.urls().for_each(|url| graph.follow(paths::SEARCH, paths::NAMES, &url));
    }
    graph.add_files(folder, &files);

    let anchors = page_files.par_iter().map(|file| file.missing_anchors(folder, &graph));
    let missing_anchors = anchors.collect::<Result<Vec<_>>>()?.concat();
    let missing = graph.wanted.iter().filter(|(document, _)| !graph.documents.contains(document));
    let missing = missing.flat_map(|(document, anchors)| {
        anchors.values().take(1).map(move |from| format!("{from}: there is no {document}"))
    });
    Ok(LinkReport {
        pages,
        destinations: graph.wanted.values().map(BTreeMap::len).sum(),
        faults: graph.faults.iter().cloned().chain(missing).chain(missing_anchors).collect(),
    })
}

impl PageFile<'_> {
    fn links(&self, folder: &Path) -> Result<LinkGraph> {
        let mut graph = LinkGraph::default();
        match self {
            PageFile::Html(path) if !folder.join(path).is_file() => {}
            PageFile::Html(path) => {
                graph.documents.insert(Document::File((*path).to_owned()));
                let html = read(folder, path)?;
                let urls: FxHashSet<&str> = links(&html).collect();
                urls.into_iter().for_each(|url| graph.follow(path, path, url));
            }
            PageFile::Shard { kind, path, first, next } => {
                let shard: Shard = read_data(folder, path)?;
                let lines = shard.pieces.iter().filter_map(Piece::html);
                let urls: FxHashSet<&str> = lines.flat_map(links).collect();
                for url in urls.into_iter().filter(|url| !url.starts_with('#')) {
                    graph.follow(paths::DETAIL, path, url);
                }
                let is_indexed = |key: &&String| {
                    script_order(first, key).is_le()
                        && next.as_ref().is_none_or(|next| script_order(key, next).is_lt())
                };
                let keys = shard.pages.keys().filter(is_indexed);
                graph.documents.extend(keys.map(|key| Document::Packed(*kind, key.clone())));
            }
        }
        Ok(graph)
    }

    fn missing_anchors(&self, folder: &Path, graph: &LinkGraph) -> Result<Vec<String>> {
        let (kind, path) = match self {
            PageFile::Html(path) if !folder.join(path).is_file() => return Ok(Vec::new()),
            PageFile::Html(path) => {
                let (html, document) = (read(folder, path)?, Document::File((*path).to_owned()));
                let ids = attributes(&html, ID_ATTRIBUTE).collect();
                return Ok(graph.missing_anchors(&document, &ids).collect());
            }
            PageFile::Shard { kind, path, .. } => (*kind, path),
        };
        let shard: Shard = read_data(folder, path)?;
        let html = shard.pieces.iter().map(|piece| piece.html().unwrap_or_default());
        let marks: Vec<[Vec<&str>; 2]> = html
            .map(|html| [ID_ATTRIBUTE, " href=\"#"].map(|it| attributes(html, it).collect()))
            .collect();
        let mut faults = Vec::new();
        for (key, &(_, content)) in &shard.pages {
            let (document, pieces) = (Document::Packed(kind, key.clone()), leaves(&shard, content));
            let ids: FxHashSet<&str> =
                pieces.iter().flat_map(|&it| &marks[it][0]).copied().collect();
            let own = pieces.iter().flat_map(|&it| &marks[it][1]).filter(|it| !ids.contains(*it));
            faults.extend(own.map(|anchor| format!("{path}: {document} has no #{anchor}")));
            faults.extend(graph.missing_anchors(&document, &ids));
        }
        Ok(faults)
    }
}

impl LinkGraph {
    /// Notes a link that is in the file `from`, and is shown in the page at `base`.
    fn follow(&mut self, base: &str, from: &str, url: &str) {
        // Only the server that the mirror's maker named, and a dialect's own prose, lead out of it.
        let may_leave = leaves_for_server(base) || is_below(base, paths::DIALECTS);
        if may_leave && markdown::is_outside_link(url) {
            return;
        }
        let url = url.replace("&#38;", "&").replace("&amp;", "&");
        let (address, anchor) = url.split_once('#').unwrap_or((&url, ""));
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        let Some(path) = resolve(base, path) else {
            self.faults.insert(format!("{from}: {url} leads out of the mirror"));
            return;
        };
        let parameters: FxHashMap<_, _> = form_urlencoded::parse(query.as_bytes()).collect();
        let packed = PageKind::ALL.into_iter().filter(|_| path == paths::DETAIL).find_map(|kind| {
            Some(Document::Packed(kind, parameters.get(kind.name())?.to_string()))
        });
        let anchors = self.wanted.entry(packed.unwrap_or(Document::File(path))).or_default();
        let anchor = percent_decode_str(anchor).decode_utf8_lossy().into_owned();
        anchors.entry(anchor).or_insert_with(|| from.to_owned());
    }

    fn add_files(&mut self, folder: &Path, files: &BTreeSet<String>) {
        let mut by_folded_case = FxHashMap::default();
        for path in files {
            if folder.join(path).is_file() {
                self.documents.insert(Document::File(path.clone()));
            } else {
                self.faults.insert(format!("{}: there is no {path}", paths::MANIFEST));
            }
            let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
            for path in folders.chain([path.as_str()]) {
                let other = *by_folded_case.entry(path.to_lowercase()).or_insert(path);
                if other != path {
                    self.faults.insert(format!("{path} and {other} differ only by case"));
                }
            }
        }
    }

    fn missing_anchors(
        &self,
        document: &Document,
        ids: &FxHashSet<&str>,
    ) -> impl Iterator<Item = String> {
        let wanted = self.wanted.get(document).into_iter().flatten();
        let missing =
            wanted.filter(|(anchor, _)| !anchor.is_empty() && !ids.contains(anchor.as_str()));
        missing.map(move |(anchor, from)| format!("{from}: {document} has no #{anchor}"))
    }

    fn merge(mut self, other: LinkGraph) -> LinkGraph {
        self.documents.extend(other.documents);
        self.faults.extend(other.faults);
        for (document, anchors) in other.wanted {
            let known = self.wanted.entry(document).or_default();
            for (anchor, from) in anchors {
                known.entry(anchor).or_insert(from);
            }
        }
        self
    }
}

impl Piece {
    fn html(&self) -> Option<&str> {
        match self {
            Piece::Html(html) => Some(html),
            Piece::Joined(_) => None,
        }
    }
}

impl std::fmt::Display for Document {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Document::File(path) => formatter.write_str(path),
            Document::Packed(kind, key) => write!(formatter, "{} `{key}`", kind.name()),
        }
    }
}

fn leaves_for_server(page: &str) -> bool {
    [paths::NEEDS_SERVER, paths::SEARCH].contains(&page)
}

/// Expands a piece into the pieces of HTML that it is joined from.
fn leaves(shard: &Shard, piece: PieceId) -> Vec<PieceId> {
    let (mut pending, mut leaves) = (vec![piece], Vec::new());
    while let Some(piece) = pending.pop() {
        match shard.pieces.get(piece) {
            Some(Piece::Joined(parts)) => pending.extend(parts.iter().filter(|&&it| it < piece)),
            Some(Piece::Html(_)) => leaves.push(piece),
            None => {}
        }
    }
    leaves
}

/// Resolves a path in the page at `base`. It gives `None` for one that leaves the mirror.
fn resolve(base: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') || relative.contains(':') {
        return None;
    }
    let mut names: Vec<&str> = base.split('/').collect();
    if !relative.is_empty() {
        names.pop();
        for name in relative.split('/') {
            match name {
                ".." => _ = names.pop()?,
                _ => names.push(name),
            }
        }
    }
    Some(names.join("/"))
}

fn links(html: &str) -> impl Iterator<Item = &str> {
    LINK_ATTRIBUTES.into_iter().flat_map(|name| attributes(html, name))
}

/// Finds the text between each `start` and its closing quote.
fn attributes<'a>(html: &'a str, start: &'static str) -> impl Iterator<Item = &'a str> {
    html.split(start).skip(1).filter_map(|rest| rest.split('"').next())
}

fn read(folder: &Path, path: &str) -> Result<String> {
    let file = folder.join(path);
    fs::read_to_string(&file).map_err(Error::io("read", &file))
}

fn read_data<T: DeserializeOwned>(folder: &Path, path: &str) -> Result<T> {
    let damaged =
        || Error::io("unpack", &folder.join(path))(std::io::ErrorKind::InvalidData.into());
    from_script(&read(folder, path)?).ok_or_else(damaged)
}
