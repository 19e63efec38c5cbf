//! Identifiers that no evaluation gave a meaning: misspelt, in a broken statement, behind an
//! `#ifdef`, or in a file that no root includes. A search for references must still find them.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_store::{
    FileId, FileKind, Graph, Mention, NewDiagnostic, Role, Severity, SymbolId, SymbolKind,
};
use tdgrok_tablegen::{TokenClass, tokens};

use crate::merged_root::MergedRoot;
use crate::paths::shared_prefix;

#[derive(Default)]
pub(crate) struct Unresolved {
    /// Where identifiers start that some root failed to resolve.
    pub(crate) starts: FxHashSet<(FileId, u32)>,
    /// The files that no root includes, with the diagnostics of evaluating each alone.
    pub(crate) orphans: BTreeMap<FileId, Vec<NewDiagnostic>>,
}

#[derive(Clone, Copy)]
struct Identifier<'a> {
    start: u32,
    name: &'a str,
}

impl Unresolved {
    /// Gives every identifier a mention. Returns how many are still unresolved.
    pub(crate) fn link_by_name(mut self, graph: &mut Graph, roots: &[MergedRoot]) -> usize {
        let files = Arc::clone(graph.files());
        // This is indexed by file, which works because TableGen files have the first ids.
        let unlinked: Vec<Vec<Identifier>> = (files.par_iter().zip(graph.mentions_mut()))
            .filter(|(file, _)| file.kind == FileKind::TableGen)
            .map(|(file, mentions)| unlinked_identifiers(&file.text, mentions))
            .collect();
        let orphans_names = self.orphans.keys().flat_map(|file| &unlinked[file.index()]);
        let globals = globals_named(graph, orphans_names.map(|it| it.name));
        let is_orphan = |root: &&MergedRoot| {
            graph.file_id(root.path()).is_some_and(|file| self.orphans.contains_key(&file))
        };
        let true_roots: Vec<&MergedRoot> = roots.iter().filter(|root| !is_orphan(root)).collect();

        let mut unresolved = 0;
        for (file, identifiers) in (0..).map(FileId).zip(&unlinked) {
            let own_diagnostics = self.orphans.remove(&file);
            let host =
                own_diagnostics.as_ref().and(nearest(&true_roots, &files[file.index()].path));
            let borrowed = |graph: &Graph, name| {
                let (host, symbols) = host.zip(globals.get(name))?;
                symbols.iter().copied().find(|&symbol| graph.roots_of(symbol).contains(&host.id))
            };
            let is_unresolved = |it: &&Identifier| self.starts.contains(&(file, it.start));
            let failures = identifiers.iter().filter(is_unresolved);
            match host.zip(failures.clone().find(|it| borrowed(graph, it.name).is_some())) {
                Some((host, need)) => graph.add_diagnostic(leftover_warning(file, need, host)),
                None => {
                    unresolved += failures.count();
                    own_diagnostics.into_iter().flatten().for_each(|it| graph.add_diagnostic(it));
                }
            }
            let mentions = identifiers.iter().map(|&Identifier { start, name }| {
                let symbol = borrowed(graph, name);
                let symbol = symbol.unwrap_or_else(|| graph.unknown_symbol(name, file, start));
                Mention { start, end: start + name.len() as u32, symbol, role: Role::Reference }
            });
            let mentions = mentions.collect();
            graph.add_mentions(file, mentions);
        }
        unresolved
    }
}

fn unlinked_identifiers<'a>(text: &'a str, mentions: &mut [Mention]) -> Vec<Identifier<'a>> {
    mentions.sort();
    let mut links = mentions.iter().filter(|mention| mention.role != Role::Computed).peekable();
    tokens(text)
        .filter(|(class, _)| *class == TokenClass::Identifier)
        .map(|(_, range)| Identifier { start: range.start as u32, name: &text[range] })
        .filter(|identifier| {
            while links.next_if(|link| link.end <= identifier.start).is_some() {}
            links.peek().is_none_or(|link| link.start > identifier.start)
        })
        .collect()
}

/// The classes, multiclasses and records of each of `names`.
fn globals_named<'a>(
    graph: &Graph,
    names: impl Iterator<Item = &'a str>,
) -> FxHashMap<&'a str, Vec<SymbolId>> {
    let mut globals: FxHashMap<_, _> = names.map(|name| (name, Vec::new())).collect();
    for symbol in (0..graph.symbol_count()).map(SymbolId::new) {
        if let SymbolKind::Class | SymbolKind::Multiclass | SymbolKind::Def = graph.kind(symbol)
            && let Some(symbols) = globals.get_mut(graph.name(symbol))
        {
            symbols.push(symbol);
        }
    }
    globals
}

/// The root in the closest folder, and of those the widest.
fn nearest<'a, 'r>(roots: &[&'a MergedRoot<'r>], path: &str) -> Option<&'a MergedRoot<'r>> {
    roots.iter().copied().max_by_key(|root| (shared_prefix(root.path(), path), root.files.len()))
}

/// Stands for all the errors of a piece of a root that was evaluated without it.
fn leftover_warning(file: FileId, need: &Identifier, host: &MergedRoot) -> NewDiagnostic {
    NewDiagnostic {
        severity: Severity::Warning,
        message: format!("no root includes this file, and it needs `{}` from one", need.name),
        file,
        range: need.start..need.start + need.name.len() as u32,
        hint: Some(format!("it is linked by name to the classes and records of {}", host.path())),
        stack: Vec::new(),
    }
}
