//! Identifiers that no evaluation gave a meaning: misspelt, in a broken statement, behind an
//! `#ifdef`, or in a file that no root includes. A search for references must still find them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_store::{
    FileId, FileKind, Graph, Mention, NewDiagnostic, Role, Severity, SourceText, SymbolId,
    SymbolKind,
};

use crate::identifiers::unlinked_identifiers;
use crate::merged_root::MergedRoot;
use crate::paths::shared_prefix;

#[derive(Default)]
pub(crate) struct Unresolved {
    /// Where identifiers start that some root failed to resolve.
    pub(crate) starts: FxHashSet<(FileId, u32)>,
    /// The files that no root includes, with the diagnostics of evaluating each alone.
    pub(crate) orphans: BTreeMap<FileId, Vec<NewDiagnostic>>,
    /// For each file that was evaluated, the identifiers that no root has linked.
    unlinked: FxHashMap<FileId, Vec<Range<u32>>>,
}

#[derive(Clone, Copy)]
struct Identifier<'a> {
    start: u32,
    name: &'a str,
}

impl Unresolved {
    /// Takes in the identifiers that one reading of a file left unlinked, in order.
    pub(crate) fn add_reading(&mut self, file: FileId, unlinked: &[Range<u32>]) {
        let is_here =
            |range: &Range<u32>| unlinked.binary_search_by_key(&range.start, |it| it.start).is_ok();
        self.unlinked
            .entry(file)
            .and_modify(|known| known.retain(is_here))
            .or_insert_with(|| unlinked.to_vec());
    }

    /// Gives every identifier a mention. Returns how many are still unresolved.
    pub(crate) fn link_by_name(mut self, graph: &mut Graph, roots: &[MergedRoot]) -> usize {
        let files = Arc::clone(graph.files());
        // This is indexed by file, which works because TableGen files have the first ids.
        let unlinked: Vec<Vec<Identifier>> = (files.par_iter().enumerate())
            .filter(|(_, file)| file.kind == FileKind::TableGen)
            .map(|(index, SourceText { text, .. })| {
                let known = self.unlinked.get(&FileId::new(index)).cloned();
                let ranges = known.unwrap_or_else(|| unlinked_identifiers(text, &[])).into_iter();
                let name = |range: Range<u32>| &text[range.start as usize..range.end as usize];
                ranges.map(|range| Identifier { start: range.start, name: name(range) }).collect()
            })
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

/// The classes, multiclasses and records of each of `names`.
fn globals_named<'a>(
    graph: &Graph,
    names: impl Iterator<Item = &'a str>,
) -> FxHashMap<&'a str, Vec<SymbolId>> {
    let mut globals: FxHashMap<_, _> = names.map(|name| (name, Vec::new())).collect();
    let symbols = (0..graph.symbol_count()).into_par_iter().map(SymbolId::new).filter(|&symbol| {
        matches!(graph.kind(symbol), SymbolKind::Class | SymbolKind::Multiclass | SymbolKind::Def)
            && globals.contains_key(graph.name(symbol))
    });
    for symbol in symbols.collect::<Vec<_>>() {
        globals.get_mut(graph.name(symbol)).into_iter().for_each(|it| it.push(symbol));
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
