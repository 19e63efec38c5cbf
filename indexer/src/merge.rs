//! Merges the analyses of all roots into one graph.
//!
//! A file that many roots include is analysed once for each. Its symbols become one where they
//! agree in place, kind and name. Roots are taken in order of path, so ids do not depend on which
//! finished first, nor on which were evaluated anew.

use std::hash::BuildHasher;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tdgrok_store::{
    FileId, FileKind, Graph, Mention, NewDiagnostic, NewInstruction, NewPass, NewRoot, NewSymbol,
    Role, RootId, SymbolId, SymbolKind, Writer,
};
use tdgrok_tablegen::{Records, TokenClass, tokens};
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;
use crate::analysis::{Analysis, Span};
use crate::generated::Origins;
use crate::job::Receipt;
use crate::roots::Root;
use crate::schedule::Done;
use crate::survey::Survey;

/// A root whose symbols are in the graph, ready to have generated code linked to it.
pub(crate) struct LinkedRoot<'a> {
    id: RootId,
    root: Root,
    target: Option<&'a str>,
    files: Vec<FileId>,
    origins: Origins,
    /// By record.
    symbols: Vec<SymbolId>,
    receipt: &'a Receipt,
    writer: &'a Writer,
}

pub(crate) struct Merged<'a> {
    /// By id.
    pub(crate) roots: Vec<LinkedRoot<'a>>,
    /// How many identifiers no root could resolve.
    pub(crate) unresolved: usize,
}

struct Merger<'a, 'g> {
    graph: &'g mut Graph,
    survey: &'a Survey,
    writer: &'a Writer,
    /// By file, start, kind and the hash of the name.
    identities: FxHashMap<(FileId, u32, SymbolKind, u64), SymbolId>,
    root_sets: RootSets,
    /// By file.
    mentions: Vec<Vec<Mention>>,
    /// The hashes of the lists that are already in `mentions`.
    seen_mentions: FxHashSet<(FileId, u64)>,
    unresolved: FxHashSet<(FileId, u32)>,
    roots: Vec<LinkedRoot<'a>>,
}

/// The roots of each symbol. There are few distinct sets, so each is made once.
struct RootSets {
    sets: Vec<Vec<RootId>>,
    /// A set with one more root.
    successors: FxHashMap<(u32, RootId), u32>,
    by_symbol: Vec<u32>,
}

/// What one analysis's numbers mean in the graph.
struct Numbering {
    files: Vec<FileId>,
    symbols: Vec<SymbolId>,
}

pub(crate) fn merge<'a>(
    graph: &mut Graph,
    survey: &'a Survey,
    writer: &'a Writer,
    done: &'a [Done],
) -> Result<Merged<'a>, Error> {
    let mut merger = Merger {
        mentions: vec![Vec::new(); graph.files().len()],
        graph,
        survey,
        writer,
        identities: FxHashMap::default(),
        root_sets: RootSets::new(),
        seen_mentions: FxHashSet::default(),
        unresolved: FxHashSet::default(),
        roots: Vec::new(),
    };
    for Done { receipt, blob, .. } in done {
        let analysis = postcard::from_bytes(&writer.blob(&receipt.analysis)?);
        merger.add(receipt, analysis.map_err(|cause| unreadable(receipt, &cause))?);
        merger.graph.add_analysis(receipt.job.path.clone(), blob.clone());
    }
    Ok(merger.finish())
}

impl LinkedRoot<'_> {
    pub(crate) fn id(&self) -> RootId {
        self.id
    }

    pub(crate) fn root(&self) -> &Root {
        &self.root
    }

    pub(crate) fn path(&self) -> &str {
        &self.root.path
    }

    /// The name of its `Target` record.
    pub(crate) fn target(&self) -> Option<&str> {
        self.target
    }

    /// Sorted.
    pub(crate) fn files(&self) -> &[FileId] {
        &self.files
    }

    pub(crate) fn origins(&self) -> &Origins {
        &self.origins
    }

    pub(crate) fn symbol_of(&self, record: usize) -> SymbolId {
        self.symbols[record]
    }

    /// Decodes the records, with those of any root that extends this one at their end.
    pub(crate) fn records(&self) -> Result<Records, Error> {
        let bytes = self.writer.blob(&self.receipt.records)?;
        Records::from_bytes(&bytes).map_err(|cause| unreadable(self.receipt, &cause))
    }
}

impl<'a> Merger<'a, '_> {
    fn add(&mut self, receipt: &'a Receipt, analysis: Analysis) {
        let file_id = |path| self.graph.file_id(path).expect("evaluated files are in the graph");
        let files: Vec<FileId> = receipt.paths().map(file_id).collect();
        let numbering = Numbering { symbols: self.add_symbols(&analysis, &files), files };
        self.add_mentions(&analysis, &numbering);
        self.add_relations(&analysis, &numbering);
        self.add_roots(receipt, analysis, &numbering);
    }

    fn add_symbols(&mut self, analysis: &Analysis, files: &[FileId]) -> Vec<SymbolId> {
        let mut ids: Vec<SymbolId> = Vec::with_capacity(analysis.symbols.len());
        for (index, symbol) in analysis.symbols.iter().enumerate() {
            let (name, kind) = (analysis.name(index), symbol.kind);
            let Span { file, start, end } = symbol.span;
            let file = files[file as usize];
            let identity = (file, start, kind, xxh3_64(name.as_bytes()));
            let id = *self.identities.entry(identity).or_insert_with(|| {
                let (scope, parent) =
                    (analysis.scope(index), symbol.parent.map(|it| ids[it as usize]));
                let scope = scope.as_deref();
                self.graph.add_symbol(NewSymbol {
                    name,
                    kind,
                    scope,
                    parent,
                    file,
                    start,
                    end,
                    roots: &[],
                })
            });
            ids.push(id);
        }
        self.root_sets.by_symbol.resize(self.graph.symbol_count(), 0);
        ids
    }

    fn add_mentions(&mut self, analysis: &Analysis, numbering: &Numbering) {
        for (&file, mentions) in numbering.files.iter().zip(&analysis.mentions) {
            let mentions: Vec<Mention> = (mentions.iter())
                .map(|it| {
                    let symbol = numbering.symbol(it.symbol);
                    Mention { start: it.start, end: it.start + it.length, symbol, role: it.role }
                })
                .collect();
            // Most roots read a shared file just as the first one did.
            if self.seen_mentions.insert((file, FxBuildHasher.hash_one(&mentions))) {
                self.mentions[file.index()].extend(mentions);
            }
        }
        self.unresolved
            .extend(analysis.unresolved.iter().map(|&it| (numbering.file(it), it.start)));
    }

    fn add_relations(&mut self, analysis: &Analysis, numbering: &Numbering) {
        for &(source, kind, target) in &analysis.edges {
            self.graph.add_edge(numbering.symbol(source), kind, numbering.symbol(target));
        }
        for pass in &analysis.passes {
            self.graph.add_pass(NewPass {
                argument: numbering.symbol(pass.argument),
                file: numbering.file(pass.span),
                start: pass.span.start,
                end: pass.span.end,
                forwards: pass.forwards.map(|symbol| numbering.symbol(symbol)),
            });
        }
        for &(span, included) in &analysis.includes {
            let included = numbering.files[included as usize];
            self.graph.add_include(numbering.file(span), span.start..span.end, included);
        }
        for diagnostic in &analysis.diagnostics {
            let stack = diagnostic.stack.iter();
            self.graph.add_diagnostic(NewDiagnostic {
                severity: diagnostic.severity,
                message: diagnostic.message.clone(),
                file: numbering.file(diagnostic.span),
                range: diagnostic.span.start..diagnostic.span.end,
                hint: diagnostic.hint.clone(),
                stack: stack
                    .map(|(at, text)| (numbering.file(*at), at.start, text.clone()))
                    .collect(),
            });
        }
    }

    fn add_roots(&mut self, receipt: &'a Receipt, analysis: Analysis, numbering: &Numbering) {
        for (level, found) in receipt.levels.iter().zip(analysis.levels) {
            let reached =
                numbering.files.iter().zip(&found.reaches).filter(|(_, reaches)| **reaches);
            let mut files: Vec<FileId> = reached.map(|(&file, _)| file).collect();
            files.sort_unstable();
            let id = self.graph.add_root(NewRoot {
                file: self.graph.file_id(&level.path).expect("a root is among its own files"),
                target: level.target.clone(),
                files: files.clone(),
                records_blob: receipt.records.clone(),
                records: level.records,
                classes: level.classes,
                isa: level.isa.clone(),
            });

            let records = analysis.records[..level.records].iter();
            let symbols: Vec<SymbolId> = records.map(|&record| numbering.symbol(record)).collect();
            let written = (analysis.symbols.iter().zip(&numbering.symbols))
                .filter(|(it, _)| {
                    it.kind != SymbolKind::Def && found.reaches[it.span.file as usize]
                })
                .map(|(_, id)| id);
            written.chain(&symbols).for_each(|&symbol| self.root_sets.insert(symbol, id));
            for (symbol, opcode, mnemonic) in found.instructions {
                let symbol = numbering.symbol(symbol);
                self.graph.add_instruction(NewInstruction { root: id, symbol, opcode, mnemonic });
            }

            let root = self.survey.roots.iter().find(|root| root.path == level.path);
            self.roots.push(LinkedRoot {
                id,
                root: root.cloned().unwrap_or_else(|| self.survey.orphan(&level.path)),
                target: level.target.as_deref(),
                files,
                origins: found.origins,
                symbols,
                receipt,
                writer: self.writer,
            });
        }
    }

    fn finish(mut self) -> Merged<'a> {
        for (symbol, &set) in (0..).map(SymbolId).zip(&self.root_sets.by_symbol) {
            self.graph.set_roots(symbol, &self.root_sets.sets[set as usize]);
        }
        let files = Arc::clone(self.graph.files());
        let unlinked: Vec<_> = (files.par_iter().zip(&mut self.mentions))
            .map(|(file, mentions)| match file.kind {
                FileKind::TableGen => unlinked_identifiers(&file.text, mentions),
                FileKind::Cpp | FileKind::Generated => Vec::new(),
            })
            .collect();
        let mut unresolved = 0;
        for (index, (mut mentions, unlinked)) in self.mentions.into_iter().zip(unlinked).enumerate()
        {
            let file = FileId::new(index);
            for (start, end) in unlinked {
                unresolved += usize::from(self.unresolved.contains(&(file, start)));
                let name = &files[index].text[start as usize..end as usize];
                let symbol = self.graph.unknown_symbol(name, file, start);
                mentions.push(Mention { start, end, symbol, role: Role::Reference });
            }
            self.graph.add_mentions(file, mentions);
        }
        Merged { roots: self.roots, unresolved }
    }
}

impl RootSets {
    fn new() -> RootSets {
        RootSets { sets: vec![Vec::new()], successors: FxHashMap::default(), by_symbol: Vec::new() }
    }

    /// Roots must come in order.
    fn insert(&mut self, symbol: SymbolId, root: RootId) {
        let set = &mut self.by_symbol[symbol.index()];
        if self.sets[*set as usize].last() != Some(&root) {
            *set = *self.successors.entry((*set, root)).or_insert_with(|| {
                self.sets.push([&self.sets[*set as usize][..], &[root]].concat());
                self.sets.len() as u32 - 1
            });
        }
    }
}

impl Numbering {
    fn file(&self, span: Span) -> FileId {
        self.files[span.file as usize]
    }

    fn symbol(&self, symbol: u32) -> SymbolId {
        self.symbols[symbol as usize]
    }
}

/// The identifiers that no evaluation gave a meaning: misspelt, in a broken statement, behind an
/// `#ifdef`, or mere text in a pasted name. A search for references should still find them.
fn unlinked_identifiers(text: &str, mentions: &mut [Mention]) -> Vec<(u32, u32)> {
    mentions.sort_unstable();
    let mut links = mentions.iter().filter(|mention| mention.role != Role::Computed).peekable();
    tokens(text)
        .filter(|(class, _)| *class == TokenClass::Identifier)
        .map(|(_, range)| (range.start as u32, range.end as u32))
        .filter(|&(start, _)| {
            while links.next_if(|link| link.end <= start).is_some() {}
            links.peek().is_none_or(|link| link.start > start)
        })
        .collect()
}

fn unreadable(receipt: &Receipt, cause: &dyn std::error::Error) -> Error {
    Error::Unreadable { root: receipt.job.path.clone(), cause: cause.to_string() }
}
