//! Merges the analyses of all roots into one graph.
//!
//! A file that many roots include is analysed once for each. Its symbols become one where they
//! agree in place, kind and name. Roots are taken in order of path, so ids do not depend on which
//! finished first, nor on which were evaluated anew.

use std::hash::BuildHasher;
use std::sync::mpsc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tdgrok_store::{
    FileId, Graph, Mention, NewDiagnostic, NewInstruction, NewPass, NewRoot, NewSymbol, RootId,
    Severity, SymbolId, SymbolKind, Writer,
};
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;
use crate::analysis::{Analysis, Diagnostic, Span};
use crate::job::JobOutput;
use crate::merged_root::MergedRoot;
use crate::recipe::Recipe;
use crate::schedule::FinishedJob;
use crate::unresolved::Unresolved;

pub(crate) struct Merged<'a> {
    /// These are in order of id.
    pub(crate) roots: Vec<MergedRoot<'a>>,
    /// How many identifiers no root could resolve.
    pub(crate) unresolved: usize,
}

struct Merger<'a, 'g> {
    graph: &'g mut Graph,
    recipe: &'a Recipe,
    writer: &'a Writer,
    /// Each file's symbols, by their start, their kind and the hash of their name.
    identities: Vec<FxHashMap<(u32, SymbolKind, u64), SymbolId>>,
    root_sets: RootSets,
    /// Hashes of what is already in the graph of each file. Most roots read a shared file just as
    /// the first one did.
    readings: FxHashSet<(FileId, u64)>,
    unresolved: Unresolved,
    /// These wait until all roots are in, so that each name gets one error.
    missing_includes: Vec<NewDiagnostic>,
    roots: Vec<MergedRoot<'a>>,
}

/// The roots of each symbol. There are few distinct sets, so each is made once.
struct RootSets {
    sets: Vec<Vec<RootId>>,
    /// This leads from a set and a root to the set that has that root too.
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
    recipe: &'a Recipe,
    writer: &'a Writer,
    finished: &'a [FinishedJob],
) -> Result<Merged<'a>, Error> {
    let mut merger = Merger {
        identities: vec![FxHashMap::default(); graph.files().len()],
        unresolved: Unresolved::default(),
        missing_includes: Vec::new(),
        graph,
        recipe,
        writer,
        root_sets: RootSets::new(),
        readings: FxHashSet::default(),
        roots: Vec::new(),
    };
    let load = |FinishedJob { output, .. }: &FinishedJob| -> Result<Analysis, Error> {
        let bytes = writer.blob(&output.analysis)?;
        postcard::from_bytes(&bytes).map_err(|cause| output.unreadable(&cause))
    };
    // Decoding takes about as long as merging, so another thread keeps a little ahead with it.
    std::thread::scope(|scope| {
        let (sender, analyses) = mpsc::sync_channel(2);
        scope.spawn(move || finished.iter().try_for_each(|job| sender.send(load(job)).ok()));
        for (FinishedJob { output, blob, .. }, analysis) in finished.iter().zip(analyses) {
            merger.add(output, analysis?);
            merger.graph.add_analysis(output.job.path.clone(), blob.clone());
        }
        Ok(merger.finish())
    })
}

impl<'a> Merger<'a, '_> {
    fn add(&mut self, output: &'a JobOutput, analysis: Analysis) {
        let file_id = |path| self.graph.file_id(path).expect("evaluated files are in the graph");
        let files: Vec<FileId> = output.paths().map(file_id).collect();
        let numbering = Numbering { symbols: self.add_symbols(&analysis, &files), files };
        self.add_files(&analysis, &numbering);
        self.add_relations(&analysis, &numbering);
        self.add_problems(output, &analysis, &numbering);
        self.add_roots(output, analysis, &numbering);
    }

    fn add_symbols(&mut self, analysis: &Analysis, files: &[FileId]) -> Vec<SymbolId> {
        let names = analysis.names();
        let mut ids: Vec<SymbolId> = Vec::with_capacity(names.len());
        for (index, (symbol, &name)) in analysis.symbols.iter().zip(&names).enumerate() {
            let (file, start, kind) = (files[symbol.file as usize], symbol.start, symbol.kind);
            let add = || {
                self.graph.add_symbol(NewSymbol {
                    name,
                    kind,
                    scope: analysis.scope(index, &names).as_deref(),
                    parent: symbol.parent.map(|parent| ids[parent as usize]),
                    file,
                    start,
                    end: start + symbol.length,
                    roots: &[],
                })
            };
            let identity = (start, kind, xxh3_64(name.as_bytes()));
            let id = *self.identities[file.index()].entry(identity).or_insert_with(add);
            ids.push(id);
        }
        self.root_sets.by_symbol.resize(self.graph.symbol_count(), 0);
        ids
    }

    fn add_files(&mut self, analysis: &Analysis, numbering: &Numbering) {
        for (&file, found) in numbering.files.iter().zip(&analysis.files) {
            let mentions = found.mentions.iter().map(|(start, end, (symbol, role))| Mention {
                start,
                end,
                symbol: numbering.symbol(symbol),
                role,
            });
            let passes = found.passes.iter().map(|(start, end, (argument, forwards))| {
                let forwards = forwards.map(|symbol| numbering.symbol(symbol));
                NewPass { argument: numbering.symbol(argument), file, start, end, forwards }
            });
            let (mentions, passes): (Vec<_>, Vec<_>) = (mentions.collect(), passes.collect());
            if self.readings.insert((file, FxBuildHasher.hash_one((&mentions, &passes)))) {
                self.graph.add_mentions(file, mentions);
                passes.into_iter().for_each(|pass| self.graph.add_pass(pass));
            }
        }
    }

    fn add_relations(&mut self, analysis: &Analysis, numbering: &Numbering) {
        for &(source, kind, target) in &analysis.edges {
            self.graph.add_edge(numbering.symbol(source), kind, numbering.symbol(target));
        }
        for &(span, included) in &analysis.includes {
            let included = numbering.files[included as usize];
            self.graph.add_include(numbering.file(span), span.start..span.end, included);
        }
    }

    fn add_problems(&mut self, output: &JobOutput, analysis: &Analysis, numbering: &Numbering) {
        let place = |span: &Span| (numbering.file(*span), span.start);
        self.unresolved.starts.extend(analysis.unresolved.iter().map(place));
        let frame =
            |(span, text): &(Span, String)| (numbering.file(*span), span.start, text.clone());
        let placed = |diagnostic: &Diagnostic| NewDiagnostic {
            severity: diagnostic.severity,
            message: diagnostic.message.clone(),
            file: numbering.file(diagnostic.span),
            range: diagnostic.span.start..diagnostic.span.end,
            hint: diagnostic.hint.clone(),
            stack: diagnostic.stack.iter().map(frame).collect(),
        };
        let (missing, others): (Vec<_>, Vec<_>) =
            analysis.diagnostics.iter().partition(|it| it.is_missing_include);
        self.missing_includes.extend(missing.into_iter().map(placed));
        let diagnostics = others.into_iter().map(placed);
        if output.job.is_orphan {
            self.unresolved.orphans.insert(numbering.files[0], diagnostics.collect());
        } else {
            diagnostics.for_each(|diagnostic| self.graph.add_diagnostic(diagnostic));
        }
    }

    fn add_roots(&mut self, output: &'a JobOutput, analysis: Analysis, numbering: &Numbering) {
        for (root, found) in output.roots.iter().zip(analysis.roots) {
            let reached =
                numbering.files.iter().zip(&found.reaches).filter(|(_, reaches)| **reaches);
            let mut files: Vec<FileId> = reached.map(|(&file, _)| file).collect();
            files.sort_unstable();
            let id = self.graph.add_root(NewRoot {
                file: self.graph.file_id(&root.path).expect("a root is among its own files"),
                target: root.target.clone(),
                files: files.clone(),
                records_blob: output.records.clone(),
                records: root.records,
                classes: root.classes,
                isa: root.isa.clone(),
            });

            let records = analysis.records[..root.records].iter();
            let symbols: Vec<SymbolId> = records.map(|&record| numbering.symbol(record)).collect();
            let written = (analysis.symbols.iter().zip(&numbering.symbols))
                .filter(|(it, _)| it.kind != SymbolKind::Def && found.reaches[it.file as usize])
                .map(|(_, id)| id);
            written.chain(&symbols).for_each(|&symbol| self.root_sets.insert(symbol, id));
            for (symbol, opcode, mnemonic) in found.instructions {
                let symbol = numbering.symbol(symbol);
                self.graph.add_instruction(NewInstruction { root: id, symbol, opcode, mnemonic });
            }

            self.roots.push(MergedRoot {
                id,
                root: self.recipe.root(&root.path).expect("the recipe has every evaluated root"),
                target: root.target.as_deref(),
                files,
                exports: found.exports,
                symbols,
                output,
                writer: self.writer,
            });
        }
    }

    /// The first place that includes a name gets the error, and each other one a note.
    fn report_missing_includes(&mut self) {
        let mut missing = std::mem::take(&mut self.missing_includes);
        missing.sort_by_key(|it| (it.file, it.range.start));
        missing.dedup_by_key(|it| (it.file, it.range.start));
        let mut reported = FxHashSet::default();
        for mut diagnostic in missing {
            if !reported.insert(diagnostic.message.clone()) {
                diagnostic.severity = Severity::Note;
            }
            self.graph.add_diagnostic(diagnostic);
        }
    }

    fn finish(mut self) -> Merged<'a> {
        self.report_missing_includes();
        for (symbol, &set) in (0..).map(SymbolId).zip(&self.root_sets.by_symbol) {
            self.graph.set_roots(symbol, &self.root_sets.sets[set as usize]);
        }
        let unresolved = self.unresolved.link_by_name(self.graph, &self.roots);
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
