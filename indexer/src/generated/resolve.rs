//! Which symbol a name in C++ means, by C++'s rules of scope as far as an outline can follow them.
//!
//! Scopes here leave out `llvm::`, which all of LLVM's code has open. Where two symbols fit
//! equally well, neither is chosen.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdgrok_store::{FileId, Mention, Role, SymbolId, SymbolKind};

use crate::cpp::{self, Name, Outline, ScopeId};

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
pub(super) struct Reader<'a> {
    pub(super) file: FileId,
    pub(super) outline: &'a Outline<'a>,
    pub(super) included: &'a [FileId],
    /// The roots that it was generated from, or in whose folder it is.
    pub(super) roots: &'a [usize],
    /// Whether its own definitions are in the table. If not, they hide what is.
    pub(super) defines_symbols: bool,
}

/// The nearest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    SameFile,
    Included,
    SameRoot,
    Elsewhere,
}

/// For each name, the scopes in which something of the file's own has it.
type Hidden<'a> = FxHashMap<&'a str, Vec<ScopeId>>;

impl SymbolTable {
    pub(super) fn add(&mut self, name: &str, entry: Entry) {
        match self.by_name.get_mut(name) {
            Some(entries) => entries.push(entry),
            None => _ = self.by_name.insert(name.into(), vec![entry]),
        }
    }

    /// The uses of known symbols in a file, and its declarations of them.
    pub(super) fn mentions(&self, reader: &Reader) -> Vec<Mention> {
        let outline = reader.outline;
        let hidden = self.hidden_names(reader);
        // A qualified name can mention several symbols: a class, and a member of it.
        let mut resolved = Vec::new();
        let mut ends = Vec::with_capacity(outline.names.len() + 1);
        ends.push(0);
        for name in &outline.names {
            for (start, part) in cpp::parts(name.text) {
                let is_last = start + part.len() == name.text.len();
                let entry = self.resolve(
                    reader,
                    &hidden,
                    Name { text: part, ..*name },
                    &name.text[..start],
                );
                let entry = entry.filter(|entry| is_last || entry.kind == SymbolKind::Type);
                resolved.extend(entry.map(|entry| (start as u32, part.len() as u32, entry.symbol)));
            }
            ends.push(resolved.len());
        }

        let mut mentions = Vec::new();
        for used in &outline.uses {
            let name = used.name as usize;
            mentions.extend(resolved[ends[name]..ends[name + 1]].iter().map(
                |&(offset, length, symbol)| {
                    let start = used.start + offset;
                    Mention { start, end: start + length, symbol, role: Role::Reference }
                },
            ));
        }
        for declaration in outline.definitions.iter().filter(|it| it.is_declaration) {
            let name = Name { text: declaration.name, scope: declaration.scope };
            let scope = without_llvm(&outline.scopes[name.scope]);
            let entry = self.resolve(reader, &Hidden::default(), name, "");
            if let Some(entry) =
                entry.filter(|entry| *entry.scope == *scope && entry.kind == declaration.kind)
            {
                let (start, role) = (declaration.start, Role::Declaration);
                mentions.push(Mention {
                    start,
                    end: start + name.text.len() as u32,
                    symbol: entry.symbol,
                    role,
                });
            }
        }
        mentions
    }

    fn hidden_names<'a>(&self, reader: &Reader<'a>) -> Hidden<'a> {
        let own = reader
            .outline
            .definitions
            .iter()
            .filter(|it| !reader.defines_symbols && !it.is_declaration);
        let own = own.map(|it| Name { text: it.name, scope: it.scope });
        let mut hidden = Hidden::default();
        for name in reader
            .outline
            .locals
            .iter()
            .copied()
            .chain(own)
            .filter(|name| self.by_name.contains_key(name.text))
        {
            hidden.entry(name.text).or_default().push(name.scope);
        }
        hidden
    }

    fn resolve(
        &self,
        reader: &Reader,
        hidden: &Hidden,
        name: Name,
        qualifier: &str,
    ) -> Option<&Entry> {
        let entries = self.by_name.get(name.text)?;
        let scope_named = |id: ScopeId| without_llvm(&reader.outline.scopes[id]);
        let scope = scope_named(name.scope);
        let is_qualified = !qualifier.is_empty();
        if !is_qualified
            && hidden
                .get(name.text)
                .is_some_and(|ids| ids.iter().any(|&id| encloses(scope_named(id), scope)))
        {
            return None;
        }
        let qualifier = cpp::qualify("", qualifier);
        let qualifier = without_llvm(&qualifier);

        let fits = entries.iter().filter_map(|entry| {
            let outer = strip_inner(&entry.scope, qualifier)?;
            let is_opened = |opened: &Name| {
                encloses(scope_named(opened.scope), scope)
                    && strip_inner(outer, without_llvm(opened.text))
                        .is_some_and(|rest| rest.len() < outer.len())
            };
            let depth = match encloses(outer, scope) {
                true => outer.len(),
                false if reader.outline.opened_namespaces.iter().any(is_opened) => 0,
                false => return None,
            };
            let nearness = reader.nearness(entry);
            let farthest = match (entry.scope.is_empty(), entry.kind) {
                // Every target has a `MatchTable0`, and nothing but its files tells them apart.
                (true, _) => Nearness::SameRoot,
                // Types such as `Size` and `Mode` are more often a member that a header declares.
                (false, SymbolKind::Type) if !is_qualified => Nearness::Included,
                (false, _) => Nearness::Elsewhere,
            };
            (nearness <= farthest)
                .then_some(((std::cmp::Reverse(depth), entry.file.is_none(), nearness), entry))
        });
        let (best, chosen) = fits.clone().min_by_key(|&(fit, _)| fit)?;
        fits.into_iter()
            .all(|(fit, entry)| fit != best || entry.symbol == chosen.symbol)
            .then_some(chosen)
    }
}

impl Reader<'_> {
    fn nearness(&self, entry: &Entry) -> Nearness {
        match entry.file {
            Some(file) if file == self.file => Nearness::SameFile,
            Some(file) if self.included.contains(&file) => Nearness::Included,
            _ if entry.root.is_some_and(|root| self.roots.contains(&root)) => Nearness::SameRoot,
            _ => Nearness::Elsewhere,
        }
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
