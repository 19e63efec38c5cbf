//! Merges the analyses of all roots into one graph.
//!
//! A file that many roots include is analysed once for each, or once for all that begin with it. Its
//! symbols become one where they agree in place, kind and name. Roots are taken in order of path, so
//! ids do not depend on which finished first, which were evaluated anew, or which share a beginning.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_store::{
    BlobId, FileId, Graph, NewDiagnostic, NewInstruction, NewRoot, NewSymbol, RootId, Severity,
    SymbolId, SymbolKind, Writer,
};
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;
use crate::analysis::{Analyses, Analysis, Diagnostic, Piece, Span, Symbol};
use crate::job::JobOutput;
use crate::merged_root::MergedRoot;
use crate::recipe::Recipe;
use crate::root_sets::{RootSet, RootSets};
use crate::schedule::FinishedJob;
use crate::unresolved::Unresolved;

pub(crate) struct AnalysedJob<'a> {
    job: &'a FinishedJob,
    beginning: Option<(&'a BlobId, Arc<Analysis>)>,
    own: Arc<Analysis>,
}

pub(crate) struct Merged<'a> {
    /// These are in order of id.
    pub(crate) roots: Vec<MergedRoot<'a>>,
    /// How many identifiers no root could resolve.
    pub(crate) unresolved: usize,
}

/// A symbol's start, its kind and the hash of its name.
type Identity = (u32, SymbolKind, u64);

struct Merger<'a, 'g> {
    graph: &'g mut Graph,
    recipe: &'a Recipe,
    writer: &'a Writer,
    /// The symbols of each file that is read more than once.
    identities: Vec<Option<FxHashMap<Identity, SymbolId>>>,
    root_sets: RootSets,
    /// The beginnings that are in the graph, each by its blob and its files.
    beginnings: FxHashMap<(&'a BlobId, Vec<FileId>), MergedBeginning<'a>>,
    unresolved: Unresolved,
    /// These wait until all roots are in, so that each name gets one error.
    missing_includes: Vec<NewDiagnostic>,
    roots: Vec<MergedRoot<'a>>,
}

struct MergedBeginning<'a> {
    piece: &'a Piece,
    symbols: Vec<SymbolId>,
    /// The roots that have all of it.
    roots: Vec<RootId>,
}

/// What one analysis's numbers mean in the graph.
struct Numbering {
    files: Vec<FileId>,
    symbols: Vec<SymbolId>,
}

impl<'a> AnalysedJob<'a> {
    pub(crate) fn of(
        job: &'a FinishedJob,
        analyses: &Analyses,
        writer: &Writer,
    ) -> Result<Self, Error> {
        let get = |blob| analyses.get(writer, blob, &job.output.job.path);
        let beginning = job
            .output
            .beginning
            .as_ref()
            .map(|it| get(&it.analysis).map(|got| (&it.analysis, got)));
        Ok(AnalysedJob { job, beginning: beginning.transpose()?, own: get(&job.output.analysis)? })
    }
}

pub(crate) fn merge<'a>(
    graph: &mut Graph,
    recipe: &'a Recipe,
    writer: &'a Writer,
    jobs: &'a [AnalysedJob],
) -> Merged<'a> {
    let mut readings = vec![0; graph.files().len()];
    let files: Vec<Vec<FileId>> = jobs.iter().map(|it| file_ids(graph, &it.job.output)).collect();
    for (job, files) in jobs.iter().zip(&files) {
        let read = job.own.includes.iter().map(|&(_, file)| file as usize).chain([0]);
        read.for_each(|file| readings[files[file].index()] += 1);
    }
    let pieces =
        || jobs.iter().flat_map(|job| job.beginning.iter().map(|it| &it.1).chain([&job.own]));
    let most_symbols = pieces().map(|it| it.piece.symbols.len()).sum();
    graph.reserve(most_symbols, pieces().map(|it| it.piece.symbols.name_bytes()).sum());
    let mut merger = Merger {
        identities: readings.iter().map(|&count| (count > 1).then(FxHashMap::default)).collect(),
        unresolved: Unresolved::default(),
        missing_includes: Vec::new(),
        graph,
        recipe,
        writer,
        root_sets: RootSets::new(most_symbols),
        beginnings: FxHashMap::default(),
        roots: Vec::new(),
    };
    jobs.iter().zip(files).for_each(|(job, files)| merger.add(job, files));
    merger.finish()
}

fn file_ids(graph: &Graph, output: &JobOutput) -> Vec<FileId> {
    output
        .paths()
        .map(|path| graph.file_id(path).expect("evaluated files are in the graph"))
        .collect()
}

impl<'a> Merger<'a, '_> {
    fn add(&mut self, AnalysedJob { job, beginning, own }: &'a AnalysedJob, files: Vec<FileId>) {
        self.graph.start_part();
        self.graph.add_analysis(job.output.job.path.clone(), job.blob.clone());
        let mut numbering = Numbering { files, symbols: Vec::new() };
        let beginning = beginning.as_ref().map(|(blob, analysis)| {
            let key = (*blob, numbering.files[1..analysis.piece.files.len()].to_vec());
            let merged = self.beginnings.remove(&key).unwrap_or_else(|| {
                self.add_piece(&analysis.piece, &mut numbering);
                MergedBeginning {
                    piece: &analysis.piece,
                    symbols: numbering.symbols.clone(),
                    roots: Vec::new(),
                }
            });
            numbering.symbols.clone_from(&merged.symbols);
            (key, merged)
        });
        self.add_piece(&own.piece, &mut numbering);
        for &(span, included) in &own.includes {
            let included = numbering.files[included as usize];
            self.graph.add_include(numbering.file(span), span.start..span.end, included);
        }
        self.add_problems(&job.output, own, &numbering);
        let (key, mut beginning) = beginning.unzip();
        self.add_roots(&job.output, own, &numbering, beginning.as_mut());
        self.beginnings.extend(key.zip(beginning));
    }

    fn add_piece(&mut self, piece: &Piece, numbering: &mut Numbering) {
        self.add_symbols(piece, numbering);
        for (&file, found) in numbering.files.iter().zip(&piece.files) {
            let symbols = found.symbols.iter().map(|&symbol| numbering.symbol(symbol)).collect();
            self.graph.add_packed(file, found.mentions.clone(), symbols);
            found.unlinked.iter().for_each(|unlinked| self.unresolved.add_reading(file, unlinked));
        }
        for (source, kind, target) in piece.edges() {
            self.graph.add_edge(numbering.symbol(source), kind, numbering.symbol(target));
        }
    }

    fn add_symbols(&mut self, piece: &Piece, Numbering { files, symbols: ids }: &mut Numbering) {
        let (graph, mut sections) = (&mut *self.graph, piece.sections.iter().peekable());
        let mut scope = String::new();
        for Symbol { name, kind, parent, place } in piece.symbols.iter() {
            while sections.next_if(|&&first| first as usize == ids.len()).is_some() {
                graph.start_section();
            }
            let parent = parent.map(|parent| ids[parent as usize]);
            let place = place.map(|(file, start, end)| (files[file as usize], start..end));
            let (file, Range { start, end }) =
                place.or_else(|| Some(graph.place(parent?))).expect("it has a place or a parent");
            let mut add = || {
                // Records are global, whatever made them.
                let owner = parent.filter(|_| kind != SymbolKind::Def);
                let scope = owner.map(|owner| qualified_name(graph, owner, &mut scope));
                graph.add_symbol(NewSymbol {
                    name,
                    kind,
                    scope,
                    parent,
                    file,
                    start,
                    end,
                    roots: &[],
                })
            };
            ids.push(match &mut self.identities[file.index()] {
                Some(known) => {
                    *known.entry((start, kind, xxh3_64(name.as_bytes()))).or_insert_with(add)
                }
                None => add(),
            });
        }
        graph.start_section();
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

    fn add_roots(
        &mut self,
        output: &'a JobOutput,
        analysis: &'a Analysis,
        numbering: &Numbering,
        mut beginning: Option<&mut MergedBeginning>,
    ) {
        let first_records = beginning.as_ref().map_or(&[][..], |it| &it.piece.records);
        let records = first_records.iter().chain(&analysis.piece.records);
        let records: Vec<SymbolId> = records.map(|&record| numbering.symbol(record)).collect();
        for (root, found) in output.roots.iter().zip(&analysis.roots) {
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
            output.beginning.iter().for_each(|it| self.graph.set_beginning(id, it.records.clone()));
            // A root that has all of the beginning is added to that once, with the others.
            let whole = beginning.as_mut().filter(|it| {
                root.records >= it.piece.records.len()
                    && !found.reaches[1..it.piece.files.len()].contains(&false)
            });
            let (first_symbol, first_record) = whole.map_or((0, 0), |it| {
                it.roots.push(id);
                (it.symbols.len(), it.piece.records.len())
            });
            let (set, is_reached) =
                (self.root_sets.make(vec![id]), |file| files.binary_search(&file).is_ok());
            self.give_roots(
                set,
                &numbering.symbols[first_symbol..],
                &records[first_record..root.records],
                is_reached,
            );
            for (symbol, opcode, mnemonic) in found.instructions.iter() {
                let (symbol, mnemonic) = (numbering.symbol(symbol), mnemonic.to_owned());
                self.graph.add_instruction(NewInstruction { root: id, symbol, opcode, mnemonic });
            }
            self.roots.push(MergedRoot {
                id,
                root: self.recipe.root(&root.path).expect("the recipe has every evaluated root"),
                target: root.target.as_deref(),
                files,
                exports: &found.exports,
                needs: found.needs.iter().map(|need| (need, numbering.file(need.span))).collect(),
                symbols: records[..root.records].to_vec(),
                output,
                writer: self.writer,
            });
        }
    }

    /// A root has its `records`, and those of the other `symbols` whose files it reaches.
    fn give_roots(
        &mut self,
        roots: RootSet,
        symbols: &[SymbolId],
        records: &[SymbolId],
        is_reached: impl Fn(FileId) -> bool,
    ) {
        let graph = &*self.graph;
        let written = symbols
            .iter()
            .filter(|&&it| graph.kind(it) != SymbolKind::Def && is_reached(graph.place(it).0));
        written.chain(records).for_each(|&symbol| self.root_sets.add(symbol, roots));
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
        for MergedBeginning { piece, symbols, roots } in
            std::mem::take(&mut self.beginnings).into_values()
        {
            let records: Vec<SymbolId> =
                piece.records.iter().map(|&it| symbols[it as usize]).collect();
            let roots = self.root_sets.make(roots);
            self.give_roots(roots, &symbols, &records, |_| true);
        }
        self.root_sets.give_to(self.graph);
        self.graph.start_part();
        let unresolved = self.unresolved.link_by_name(self.graph, &self.roots);
        Merged { roots: self.roots, unresolved }
    }
}

/// A symbol's name after those of its owners, written into `buffer`.
fn qualified_name<'b>(graph: &Graph, symbol: SymbolId, buffer: &'b mut String) -> &'b str {
    buffer.clear();
    buffer.extend(graph.scope(symbol).into_iter().flat_map(|scope| [scope, "::"]));
    buffer.push_str(graph.name(symbol));
    buffer
}

impl Numbering {
    fn file(&self, span: Span) -> FileId {
        self.files[span.file as usize]
    }

    fn symbol(&self, symbol: u32) -> SymbolId {
        self.symbols[symbol as usize]
    }
}
