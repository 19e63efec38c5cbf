//! Which symbol a name in C++ means, by C++'s rules of scope as far as an outline can follow them.
//!
//! Scopes here leave out `llvm::`, which all of LLVM's code has open. Where two symbols fit
//! equally well, neither is chosen.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdgrok_store::{FileId, Mention, Role, SymbolId, SymbolKind};

use super::cpp_file::CppFile;
use crate::cpp::{self, Definition, Name, ScopeId, Use};

#[derive(Default)]
pub(super) struct SymbolTable {
    by_name: FxHashMap<Box<str>, Vec<Entry>>,
}

pub(super) struct Entry {
    pub(super) symbol: SymbolId,
    pub(super) kind: SymbolKind,
    pub(super) scope: Arc<str>,
    /// `None` for a record, which stands in for a name that no indexed file defines.
    pub(super) file: Option<FileId>,
    /// An index into the roots.
    pub(super) root: Option<usize>,
}

/// A file whose names are being resolved.
struct Reader<'a> {
    table: &'a SymbolTable,
    cpp_file: &'a CppFile<'a>,
    included: Vec<FileId>,
    nearby_roots: &'a [usize],
    /// For each name, the scopes in which something of the file's own hides the table's.
    hidden: FxHashMap<&'a str, Vec<ScopeId>>,
}

/// How well an entry suits a name. The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// This is of the scope in which it was found, because an inner scope hides an outer.
    depth: Reverse<usize>,
    is_stand_in: bool,
    nearness: Nearness,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    SameFile,
    Included,
    SameRoot,
    Elsewhere,
}

impl SymbolTable {
    pub(super) fn add(&mut self, name: &str, entry: Entry) {
        match self.by_name.get_mut(name) {
            Some(entries) => entries.push(entry),
            None => _ = self.by_name.insert(name.into(), vec![entry]),
        }
    }

    /// The uses of known symbols in a file, and its declarations of them.
    pub(super) fn mentions(&self, cpp_file: &CppFile, nearby_roots: &[usize]) -> Vec<Mention> {
        let reader = Reader::new(self, cpp_file, nearby_roots);
        let mut mentions = reader.uses();
        let declarations = cpp_file.outline.definitions.iter().filter(|it| it.is_declaration);
        mentions.extend(declarations.filter_map(|declaration| reader.declared(declaration)));
        mentions
    }
}

impl<'a> Reader<'a> {
    fn new(table: &'a SymbolTable, cpp_file: &'a CppFile<'a>, nearby_roots: &'a [usize]) -> Self {
        let unlisted = cpp_file.outline.bodies().filter(|_| !cpp_file.defines_symbols());
        let own_names = unlisted
            .map(|it| Name { text: it.name, scope: it.scope })
            .chain(cpp_file.outline.locals.iter().copied());
        let mut hidden: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for name in own_names.filter(|name| table.by_name.contains_key(name.text)) {
            hidden.entry(name.text).or_default().push(name.scope);
        }
        let included = cpp_file.includes().map(|(_, file)| file).collect();
        Self { table, cpp_file, included, nearby_roots, hidden }
    }

    /// Each distinct name is resolved once, however often it is used.
    fn uses(&self) -> Vec<Mention> {
        let outline = &self.cpp_file.outline;
        let by_name: Vec<Vec<Mention>> =
            outline.names.iter().map(|&name| self.mentions_in(name)).collect();
        let mut mentions = Vec::new();
        for &Use { start, name } in &outline.uses {
            let placed =
                |it: &Mention| Mention { start: start + it.start, end: start + it.end, ..*it };
            mentions.extend(by_name[name as usize].iter().map(placed));
        }
        mentions
    }

    /// Each symbol comes with its offset in the name, which can mention a class and its member.
    fn mentions_in(&self, name: Name) -> Vec<Mention> {
        let mention = |(start, text): (usize, &str)| {
            let end = start + text.len();
            let entry = self.resolve(Name { text, ..name }, &name.text[..start])?;
            let is_hidden = start == 0 && self.is_hidden(Name { text, ..name });
            let (start, symbol, role) = (start as u32, entry.symbol, Role::Reference);
            (!is_hidden && (end == name.text.len() || entry.kind == SymbolKind::Type))
                .then_some(Mention { start, end: end as u32, symbol, role })
        };
        cpp::parts(name.text).filter_map(mention).collect()
    }

    fn declared(&self, declaration: &Definition) -> Option<Mention> {
        let Definition { name, kind, scope, start, .. } = *declaration;
        let entry = self.resolve(Name { text: name, scope }, "")?;
        let (end, role) = (start + name.len() as u32, Role::Declaration);
        (entry.kind == kind && *entry.scope == *self.scope(scope)).then_some(Mention {
            start,
            end,
            symbol: entry.symbol,
            role,
        })
    }

    fn resolve(&self, name: Name, qualifier: &str) -> Option<&'a Entry> {
        let entries = self.table.by_name.get(name.text)?;
        let qualifier = cpp::qualify("", qualifier);
        let fits =
            entries.iter().filter_map(|entry| Some((self.fit(entry, name, &qualifier)?, entry)));
        let (best, chosen) = fits.clone().min_by_key(|&(fit, _)| fit)?;
        fits.into_iter()
            .all(|(fit, entry)| fit != best || entry.symbol == chosen.symbol)
            .then_some(chosen)
    }

    /// `None` if the name cannot mean this entry.
    fn fit(&self, entry: &Entry, name: Name, qualifier: &str) -> Option<Fit> {
        let scope = self.scope(name.scope);
        let outer = strip_inner(&entry.scope, without_llvm(qualifier))?;
        let opens_outer = |opened: &Name| {
            let rest = strip_inner(outer, without_llvm(opened.text));
            rest.is_some_and(|rest| rest.len() < outer.len())
                && encloses(self.scope(opened.scope), scope)
        };
        let is_included_there =
            || self.cpp_file.sites.iter().any(|site| encloses(outer, without_llvm(&site.scope)));
        let depth = if encloses(outer, scope) || is_included_there() {
            outer.len()
        } else {
            self.cpp_file.outline.opened_namespaces.iter().any(opens_outer).then_some(0)?
        };
        let farthest = match entry.kind {
            // Every target has a `MatchTable0`, and nothing but its files tells them apart.
            _ if entry.scope.is_empty() => Nearness::SameRoot,
            // Types such as `Size` and `Mode` are more often a member that a header declares.
            SymbolKind::Type if qualifier.is_empty() => Nearness::Included,
            _ => Nearness::Elsewhere,
        };
        let (is_stand_in, nearness) = (entry.file.is_none(), self.nearness(entry));
        (nearness <= farthest).then_some(Fit { depth: Reverse(depth), is_stand_in, nearness })
    }

    fn nearness(&self, entry: &Entry) -> Nearness {
        match entry.file {
            Some(file) if file == self.cpp_file.file => Nearness::SameFile,
            Some(file) if self.included.contains(&file) => Nearness::Included,
            _ if entry.root.is_some_and(|root| self.nearby_roots.contains(&root)) => {
                Nearness::SameRoot
            }
            _ => Nearness::Elsewhere,
        }
    }

    fn is_hidden(&self, name: Name) -> bool {
        let mut scopes = self.hidden.get(name.text).into_iter().flatten();
        scopes.any(|&outer| encloses(self.scope(outer), self.scope(name.scope)))
    }

    fn scope(&self, id: ScopeId) -> &'a str {
        without_llvm(&self.cpp_file.outline.scopes[id])
    }
}

pub(super) fn without_llvm(scope: &str) -> &str {
    if scope == "llvm" { "" } else { scope.strip_prefix("llvm::").unwrap_or(scope) }
}

fn encloses(outer: &str, inner: &str) -> bool {
    outer.is_empty()
        || inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// What is left of `scope` without its last parts, if those are `inner`.
fn strip_inner<'a>(scope: &'a str, inner: &str) -> Option<&'a str> {
    let outer = scope.strip_suffix(inner)?;
    if inner.is_empty() || outer.is_empty() { Some(outer) } else { outer.strip_suffix("::") }
}
