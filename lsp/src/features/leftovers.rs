//! What a rename leaves that may still mean the old name.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use regex::bytes::{Regex, RegexBuilder};
use tdgrok_tablegen::{Cancellation, SymbolKind, TokenClass, tokens};

use super::usages::{Usages, spellings};
use crate::analysis::heed_cancellation;
use crate::error::{Refusal, Result};
use crate::files::Reader;
use crate::markdown::count;
use crate::source::{Place, file_name};
use crate::trees::{Tree, shared_folders};

const PLACES_NAMED: usize = 3;

pub(super) struct Leftovers<'a> {
    pub(super) old: &'a str,
    /// A local name has none, since nothing but TableGen can use it.
    pub(super) kind: Option<SymbolKind>,
    pub(super) definition: Place,
    pub(super) usages: &'a Usages,
    /// The names that generated C++ loses.
    pub(super) cpp_names: BTreeSet<String>,
    pub(super) tree: &'a Tree,
    pub(super) reader: &'a Reader<'a>,
}

impl Leftovers<'_> {
    pub(super) fn warning(&self) -> Result<Option<String>> {
        let unexplained =
            self.usages.unexplained.values().flatten().map(Place::to_string).collect();
        let mut parts = vec![listed("pasted or unevaluated TableGen", unexplained)];
        if self.kind.is_some() {
            parts.push(listed("strings and `$` names", self.in_strings()));
            parts.push(listed("tests and files that nothing includes", self.in_strays()));
            parts.push(listed("C++", self.in_cpp()?));
        }
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        Ok((!parts.is_empty())
            .then(|| format!("The rename of `{}` leaves {}.", self.old, parts.join("; "))))
    }

    fn in_strings(&self) -> Vec<String> {
        let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
        let sources = self.usages.unexplained.keys().filter_map(|path| self.reader.get(path));
        let mut places = Vec::new();
        for source in sources.filter(|source| source.text.contains(self.old)) {
            let spelling = tokens(&source.text).filter(|(class, range)| {
                let is_text = matches!(class, TokenClass::String | TokenClass::Code)
                    || *class == TokenClass::DagName && self.kind == Some(SymbolKind::Field);
                is_text
                    && source.text[range.clone()]
                        .split(|it| !is_word(it))
                        .any(|word| word == self.old)
                    && !self.usages.found.contains_key(&(source.path.clone(), range.start))
            });
            places.extend(spelling.map(|(_, range)| source.place(range)));
        }
        places.sort_by_key(|place| self.distance(Path::new(place.path())));
        places.iter().map(Place::to_string).collect()
    }

    fn in_strays(&self) -> Vec<String> {
        let defining = Path::new(self.definition.path());
        let near = self
            .tree
            .strays()
            .filter(|it| it.files.contains(defining) || it.path.parent() == defining.parent());
        let sources = near.filter_map(|stray| self.reader.get(stray.path.to_str()?));
        let unread = sources.filter(|source| !self.usages.unexplained.contains_key(&source.path));
        unread
            .flat_map(|source| spellings(&source, self.old, true))
            .map(|it| it.to_string())
            .collect()
    }

    /// A backend asks for a class, a field or a record by its name in quotes.
    fn in_cpp(&self) -> Result<Vec<String>> {
        let words = self.cpp_names.iter().map(|name| format!(r"\b{}\b", regex::escape(name)));
        let is_asked_for =
            matches!(self.kind, Some(SymbolKind::Class | SymbolKind::Field | SymbolKind::Def));
        let pattern =
            Vec::from_iter(words.chain(is_asked_for.then(|| format!("\"{}\"", self.old))))
                .join("|");
        if pattern.is_empty() {
            return Ok(Vec::new());
        }
        let pattern: Regex =
            (RegexBuilder::new(&pattern).unicode(false).build()).map_err(|_| {
                Refusal::failed("too many names of C++ would change to look for their uses")
            })?;
        let mut files: Vec<&PathBuf> = self.tree.cpp_files().iter().collect();
        files.sort_by_key(|path| self.distance(path));
        let cancellation = Cancellation::current();
        let places_in = |path: &&PathBuf| {
            let text = (!cancellation.is_cancelled()).then(|| fs::read(path).ok()).flatten();
            let text = text.filter(|text| pattern.is_match(text)).unwrap_or_default();
            let lines =
                (1..).zip(text.split(|&byte| byte == b'\n')).filter(|it| pattern.is_match(it.1));
            Vec::from_iter(
                lines.map(|(line, _)| format!("{}:{line}", file_name(&path.to_string_lossy()))),
            )
        };
        let places = files.par_iter().flat_map_iter(places_in).collect();
        heed_cancellation().map(|()| places)
    }

    fn distance(&self, path: &Path) -> Reverse<usize> {
        Reverse(shared_folders(path, Path::new(self.definition.path())))
    }
}

fn listed(whereabouts: &str, mut places: Vec<String>) -> Option<String> {
    places.dedup();
    let named = places.get(..PLACES_NAMED).unwrap_or(&places).join(", ");
    let rest = if places.len() > PLACES_NAMED { ", ..." } else { "" };
    (!places.is_empty())
        .then(|| format!("{} in {whereabouts} ({named}{rest})", count(places.len(), "line")))
}
