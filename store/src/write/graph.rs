//! A snapshot's graph while it is gathered. Places are byte offsets into a file's text.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::blob::BlobId;
use crate::dialect_reference::DialectReference;
use crate::model::{AliasKind, EdgeKind, FileId, RootId, Severity, SymbolId, SymbolKind};
use crate::omissions::Omission;
use crate::source_text::SourceText;
use crate::write::packed_mentions::{Mention, NewPass, PackedMentions};

/// Symbols and roots are numbered in the order they are added. Everything else may come in any
/// order and more than once.
///
/// A snapshot has the same ids for its symbols, unless the graph is divided by
/// [`Graph::start_part`] or [`Graph::start_section`].
#[derive(Default)]
pub struct Graph {
    pub(super) files: Arc<[SourceText]>,
    file_ids: FxHashMap<String, FileId>,
    pub(super) symbols: Vec<GraphSymbol>,
    /// The names of all symbols, end to end.
    names: String,
    unknown: FxHashMap<String, SymbolId>,
    pub(super) scopes: Interner<str>,
    pub(super) root_sets: Interner<[RootId]>,
    pub(super) descriptions: FxHashMap<SymbolId, (&'static str, Option<String>)>,
    /// Each comes with the number of symbols before it.
    pub(super) starts: Vec<(usize, Start)>,
    /// There is a list for each file. The writer moves them to `links`.
    pub(super) mentions: Vec<Vec<Mention>>,
    /// There is one for each file.
    pub(super) links: Vec<FileLinks>,
    pub(super) edges: Vec<(SymbolId, EdgeKind, SymbolId)>,
    pub(super) sources: Vec<(SymbolId, SymbolId, &'static str)>,
    pub(super) instructions: Vec<NewInstruction>,
    pub(super) diagnostics: Vec<NewDiagnostic>,
    pub(super) roots: Vec<NewRoot>,
    pub(super) beginnings: FxHashMap<RootId, BlobId>,
    pub(super) analyses: Vec<(String, BlobId)>,
    pub(super) aliases: Vec<GraphAlias>,
    pub(super) dialects: Vec<DialectReference>,
    pub(super) omissions: Vec<Omission>,
    pub(super) notes: Vec<String>,
}

/// A symbol on its way into the graph.
pub struct NewSymbol<'a> {
    pub name: &'a str,
    pub kind: SymbolKind,
    pub scope: Option<&'a str>,
    pub parent: Option<SymbolId>,
    pub file: FileId,
    /// Where the name starts.
    pub start: u32,
    /// Where the whole declaration ends.
    pub end: u32,
    /// The roots that reach it, which must be sorted.
    pub roots: &'a [RootId],
}

/// An instruction of a root's instruction set.
pub struct NewInstruction {
    pub root: RootId,
    pub symbol: SymbolId,
    pub opcode: Option<u32>,
    pub mnemonic: String,
}

/// A diagnostic on its way into the graph.
pub struct NewDiagnostic {
    pub severity: Severity,
    pub message: String,
    pub file: FileId,
    pub range: Range<u32>,
    pub hint: Option<String>,
    /// What was being instantiated, innermost first.
    pub stack: Vec<(FileId, u32, String)>,
}

/// An evaluated root.
pub struct NewRoot {
    pub file: FileId,
    /// The name of its `Target` record.
    pub target: Option<String>,
    /// The files that it reaches, which must be sorted.
    pub files: Vec<FileId>,
    /// The root has the first `records` records and `classes` classes of this `Records`.
    pub records_blob: BlobId,
    pub records: usize,
    pub classes: usize,
    pub isa: Option<(BlobId, tdgrok_isa::Summary)>,
}

/// What one file names.
#[derive(Clone, Default, Hash)]
pub(super) struct FileLinks {
    pub(super) mentions: Vec<Mention>,
    pub(super) passes: Vec<NewPass>,
    pub(super) packed: Vec<(PackedMentions, Vec<SymbolId>)>,
    pub(super) pointers: Vec<Pointer>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Part,
    Section,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct GraphAlias {
    pub(super) record: SymbolId,
    pub(super) kind: AliasKind,
    pub(super) scope: Option<Box<str>>,
    pub(super) name: Box<str>,
}

pub(super) struct GraphSymbol {
    name: Range<u32>,
    pub(super) kind: SymbolKind,
    pub(super) scope: Option<u32>,
    pub(super) parent: Option<SymbolId>,
    pub(super) file: FileId,
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) root_set: u32,
}

/// Text that names another file: an include, or with a line, a citation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Pointer {
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) target: FileId,
    pub(super) line: Option<u32>,
}

/// Numbers distinct values in the order they are first seen.
type Interner<T> = IndexSet<Arc<T>, FxBuildHasher>;

impl Graph {
    pub fn new(mut files: Vec<SourceText>) -> Graph {
        files.sort_by(|left, right| left.path.cmp(&right.path));
        files.sort_by_cached_key(SourceText::file_type);
        let paths = files.iter().map(|file| file.path.clone());
        let mut graph = Graph {
            file_ids: paths.zip((0..).map(FileId)).collect(),
            mentions: vec![Vec::new(); files.len()],
            links: vec![FileLinks::default(); files.len()],
            files: files.into(),
            ..Graph::default()
        };
        intern(&mut graph.root_sets, &[], None);
        graph
    }

    /// Each file is at its [`FileId::index`].
    pub fn files(&self) -> &Arc<[SourceText]> {
        &self.files
    }

    pub fn file_id(&self, path: &str) -> Option<FileId> {
        self.file_ids.get(path).copied()
    }

    pub fn symbol_count(&self) -> usize {
        self.symbols.len()
    }

    pub fn name(&self, symbol: SymbolId) -> &str {
        let Range { start, end } = self.symbols[symbol.index()].name;
        &self.names[start as usize..end as usize]
    }

    pub fn scope(&self, symbol: SymbolId) -> Option<&str> {
        self.symbols[symbol.index()].scope.map(|scope| &*self.scopes[scope as usize])
    }

    pub fn kind(&self, symbol: SymbolId) -> SymbolKind {
        self.symbols[symbol.index()].kind
    }

    /// The file of a symbol's declaration, and the bytes from its name to its end.
    pub fn place(&self, symbol: SymbolId) -> (FileId, Range<u32>) {
        let GraphSymbol { file, start, end, .. } = self.symbols[symbol.index()];
        (file, start..end)
    }

    /// The roots that reach a symbol, sorted.
    pub fn roots_of(&self, symbol: SymbolId) -> &[RootId] {
        &self.root_sets[self.symbols[symbol.index()].root_set as usize]
    }

    /// The mentions added so far. Each file's are at its [`FileId::index`].
    pub fn mentions_mut(&mut self) -> &mut [Vec<Mention>] {
        &mut self.mentions
    }

    pub fn add_root(&mut self, root: NewRoot) -> RootId {
        self.roots.push(root);
        RootId::new(self.roots.len() - 1)
    }

    /// Says that a root's `records_blob` is only the second piece of its records, and this the first.
    pub fn set_beginning(&mut self, root: RootId, records: BlobId) {
        self.beginnings.insert(root, records);
    }

    /// Keeps the indexer's work on a root for the next run; see [`crate::Snapshot::analyses`].
    pub fn add_analysis(&mut self, path: String, blob: BlobId) {
        self.analyses.push((path, blob));
    }

    /// Makes room for this many more symbols, whose names take this many bytes.
    pub fn reserve(&mut self, symbols: usize, name_bytes: usize) {
        self.symbols.reserve(symbols);
        self.names.reserve(name_bytes);
    }

    /// Leaves room in the stored ids before the next symbol, so that the next index need not move
    /// it if there are a few more or fewer before it.
    pub fn start_section(&mut self) {
        self.starts.push((self.symbols.len(), Start::Section));
    }

    /// Leaves more room, so that even a section that outgrows its own seldom moves the next part.
    pub fn start_part(&mut self) {
        self.starts.push((self.symbols.len(), Start::Part));
    }

    pub fn add_symbol(&mut self, symbol: NewSymbol<'_>) -> SymbolId {
        let NewSymbol { name, kind, scope, parent, file, start, end, roots } = symbol;
        let name_start = self.names.len() as u32;
        self.names.push_str(name);
        let last = self.symbols.last();
        let scope = scope.map(|it| intern(&mut self.scopes, it, last.and_then(|last| last.scope)));
        let root_set = intern(&mut self.root_sets, roots, last.map(|last| last.root_set));
        self.symbols.push(GraphSymbol {
            name: name_start
                ..u32::try_from(self.names.len()).expect("memory runs out before names do"),
            kind,
            scope,
            parent,
            file,
            start,
            end,
            root_set,
        });
        SymbolId::new(self.symbols.len() - 1)
    }

    /// `roots` must be sorted.
    pub fn set_roots(&mut self, symbol: SymbolId, roots: &[RootId]) {
        let before = symbol.index().checked_sub(1).map(|before| self.symbols[before].root_set);
        self.symbols[symbol.index()].root_set = intern(&mut self.root_sets, roots, before);
    }

    /// The one symbol that stands for every use of `name` that nothing declares.
    pub fn unknown_symbol(&mut self, name: &str, file: FileId, start: u32) -> SymbolId {
        if let Some(&symbol) = self.unknown.get(name) {
            return symbol;
        }
        let (kind, scope, parent, end) = (SymbolKind::Unknown, None, None, start);
        let symbol =
            self.add_symbol(NewSymbol { name, kind, scope, parent, file, start, end, roots: &[] });
        self.unknown.insert(name.to_owned(), symbol);
        symbol
    }

    /// Says what a generated name stands for.
    pub fn describe(&mut self, symbol: SymbolId, family: &'static str, demangled: Option<&str>) {
        self.descriptions.insert(symbol, (family, demangled.map(str::to_owned)));
    }

    pub fn add_mentions(&mut self, file: FileId, mut mentions: Vec<Mention>) {
        let known = &mut self.mentions[file.index()];
        if known.is_empty() {
            *known = mentions;
        } else {
            known.append(&mut mentions);
        }
    }

    /// `symbols` is the list that they were packed with, in this graph's ids.
    pub fn add_packed(&mut self, file: FileId, packed: PackedMentions, symbols: Vec<SymbolId>) {
        if !symbols.is_empty() {
            self.links[file.index()].packed.push((packed, symbols));
        }
    }

    pub fn add_edge(&mut self, source: SymbolId, kind: EdgeKind, target: SymbolId) {
        self.edges.push((source, kind, target));
    }

    pub fn add_pass(&mut self, pass: NewPass) {
        self.links[pass.file.index()].passes.push(pass);
    }

    /// Links a generated symbol to a record. A symbol's records keep the order they are added in.
    pub fn add_source(&mut self, generated: SymbolId, record: SymbolId, relation: &'static str) {
        self.sources.push((generated, record, relation));
    }

    /// Gives a record another name. A `scope` of `None` fits any.
    pub fn add_alias(
        &mut self,
        record: SymbolId,
        kind: AliasKind,
        scope: Option<&str>,
        name: &str,
    ) {
        self.aliases.push(GraphAlias {
            record,
            kind,
            scope: scope.map(Into::into),
            name: name.into(),
        });
    }

    pub fn add_dialect(&mut self, dialect: DialectReference) {
        self.dialects.push(dialect);
    }

    pub fn add_instruction(&mut self, instruction: NewInstruction) {
        self.instructions.push(instruction);
    }

    pub fn add_include(&mut self, file: FileId, range: Range<u32>, target: FileId) {
        let Range { start, end } = range;
        self.links[file.index()].pointers.push(Pointer { start, end, target, line: None });
    }

    pub fn add_citation(&mut self, file: FileId, range: Range<u32>, target: FileId, line: u32) {
        let Range { start, end } = range;
        self.links[file.index()].pointers.push(Pointer { start, end, target, line: Some(line) });
    }

    pub fn add_diagnostic(&mut self, diagnostic: NewDiagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Says that the index lacks something, and why.
    pub fn leave_out(&mut self, what: &str, cause: &str) {
        self.omissions.push(Omission { cause: cause.to_owned(), what: what.to_owned() });
    }

    /// Adds a remark about the whole project.
    pub fn add_note(&mut self, note: String) {
        self.notes.push(note);
    }
}

/// Neighbouring symbols mostly agree, so the number of a neighbour's value is `likely`.
fn intern<T: ?Sized + Eq + Hash>(known: &mut Interner<T>, value: &T, likely: Option<u32>) -> u32
where
    for<'a> Arc<T>: From<&'a T>,
{
    likely.filter(|&likely| *known[likely as usize] == *value).unwrap_or_else(|| {
        known.get_index_of(value).unwrap_or_else(|| known.insert_full(value.into()).0) as u32
    })
}
