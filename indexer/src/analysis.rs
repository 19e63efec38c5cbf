//! What the graph needs from one evaluation, in a form that can be stored and merged later.
//!
//! Files and symbols are numbered within the evaluation, as the evaluator numbered them. Offsets
//! are kept as gaps and lengths where they are many, since small numbers take one byte.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tdgrok_isa::Isa;
use tdgrok_store::{EdgeKind, Role, Severity, SymbolKind};
use tdgrok_tablegen::{self as tablegen, Evaluation};

use crate::exports::Exports;
use crate::instregex;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Analysis {
    /// The names of all symbols, end to end.
    names: String,
    pub(crate) symbols: Vec<Symbol>,
    /// The symbol of each record.
    pub(crate) records: Vec<u32>,
    pub(crate) files: Vec<FileAnalysis>,
    pub(crate) unresolved: Vec<Span>,
    pub(crate) edges: Vec<(u32, EdgeKind, u32)>,
    pub(crate) includes: Vec<(Span, u32)>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// These are in the order of the job's roots.
    pub(crate) roots: Vec<RootAnalysis>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Span {
    pub(crate) file: u32,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Symbol {
    name_length: u32,
    pub(crate) kind: SymbolKind,
    pub(crate) parent: Option<u32>,
    pub(crate) file: u32,
    /// Where the name starts.
    pub(crate) start: u32,
    /// The length from there to the end of the declaration.
    pub(crate) length: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct FileAnalysis {
    /// Each has a symbol and its role.
    pub(crate) mentions: Spans<(u32, Role)>,
    /// Each has the argument that is given a value, and the symbol that the value merely names.
    pub(crate) passes: Spans<(u32, Option<u32>)>,
}

/// Ranges of one file, each as the gap since the last one's start, its length, and a value.
#[derive(Serialize, Deserialize)]
pub(crate) struct Spans<T> {
    items: Vec<(i32, u32, T)>,
    last_start: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) message: String,
    pub(crate) span: Span,
    pub(crate) hint: Option<String>,
    pub(crate) stack: Vec<(Span, String)>,
    pub(crate) is_missing_include: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RootAnalysis {
    /// Whether the root reaches each file.
    pub(crate) reaches: Vec<bool>,
    pub(crate) exports: Exports,
    /// Each instruction's symbol, opcode and mnemonic.
    pub(crate) instructions: Vec<(u32, Option<u32>, String)>,
}

impl Analysis {
    pub(crate) fn of(evaluation: &Evaluation) -> Analysis {
        let Evaluation { records, names, includes, .. } = evaluation;
        let mut analysis = Analysis {
            records: records.iter().map(|record| number(record.symbol())).collect(),
            files: files(evaluation),
            unresolved: names.unresolved.iter().map(|&it| it.into()).collect(),
            edges: edges(evaluation),
            includes: includes.iter().map(|it| (it.span.into(), it.file.index() as u32)).collect(),
            diagnostics: evaluation.diagnostics.iter().map(Diagnostic::from).collect(),
            ..Analysis::default()
        };
        for symbol in &names.symbols {
            let (name, Span { file, start, end }) = (records.text(symbol.name), symbol.span.into());
            let end = if symbol.extent.file == symbol.span.file { symbol.extent.end } else { end };
            analysis.names.push_str(name);
            analysis.symbols.push(Symbol {
                name_length: name.len() as u32,
                kind: symbol.kind.into(),
                parent: symbol.scope.map(number),
                file,
                start,
                length: end.saturating_sub(start),
            });
        }
        analysis
    }

    pub(crate) fn add_root(
        &mut self,
        evaluation: &Evaluation,
        path: &str,
        record_count: usize,
        isa: Option<&Isa>,
    ) {
        let records = &evaluation.records;
        let mut reaches = vec![false; evaluation.sources.len()];
        let root = evaluation.sources.iter().position(|source| source.path == path);
        let mut pending = Vec::from_iter(root);
        while let Some(file) = pending.pop() {
            if !std::mem::replace(&mut reaches[file], true) {
                let own = self.includes.iter().filter(|(span, _)| span.file as usize == file);
                pending.extend(own.map(|&(_, included)| included as usize));
            }
        }
        let instructions = (isa.into_iter().flat_map(Isa::instructions))
            .filter_map(|instruction| {
                let symbol = number(records.get(instruction.name())?.symbol());
                Some((symbol, instruction.opcode(), instruction.mnemonic().to_owned()))
            })
            .collect();
        let exports = Exports::of(records, record_count);
        self.roots.push(RootAnalysis { reaches, exports, instructions });
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("it is plain data")
    }

    /// The name of each symbol.
    pub(crate) fn names(&self) -> Vec<&str> {
        let mut rest = self.names.as_str();
        let next = |symbol: &Symbol| {
            let name;
            (name, rest) = rest.split_at(symbol.name_length as usize);
            name
        };
        self.symbols.iter().map(next).collect()
    }

    /// The names of a symbol's owners. Records are global, whatever made them.
    pub(crate) fn scope(&self, symbol: usize, names: &[&str]) -> Option<String> {
        let Symbol { kind, parent, .. } = self.symbols[symbol];
        let parent = parent.filter(|_| kind != SymbolKind::Def)? as usize;
        Some(match self.scope(parent, names) {
            Some(outer) => format!("{outer}::{}", names[parent]),
            None => names[parent].to_owned(),
        })
    }
}

impl<T: Copy> Spans<T> {
    /// Gives the start, the end and the value of each range.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, u32, T)> {
        let mut start = 0_u32;
        self.items.iter().map(move |&(gap, length, value)| {
            start = start.wrapping_add_signed(gap);
            (start, start + length, value)
        })
    }

    fn push(&mut self, span: tablegen::Span, value: T) {
        let gap = span.start.wrapping_sub(self.last_start).cast_signed();
        self.items.push((gap, span.end - span.start, value));
        self.last_start = span.start;
    }
}

impl<T> Default for Spans<T> {
    fn default() -> Self {
        Spans { items: Vec::new(), last_start: 0 }
    }
}

impl From<tablegen::Span> for Span {
    fn from(span: tablegen::Span) -> Span {
        Span { file: span.file.index() as u32, start: span.start, end: span.end }
    }
}

impl From<&tablegen::Diagnostic> for Diagnostic {
    fn from(diagnostic: &tablegen::Diagnostic) -> Diagnostic {
        Diagnostic {
            severity: diagnostic.severity.into(),
            message: diagnostic.message.clone(),
            span: diagnostic.span.into(),
            is_missing_include: diagnostic.is_missing_include(),
            hint: diagnostic.hint.clone(),
            stack: diagnostic.stack.iter().map(|(at, text)| ((*at).into(), text.clone())).collect(),
        }
    }
}

fn files(evaluation @ Evaluation { names, sources, .. }: &Evaluation) -> Vec<FileAnalysis> {
    let mut files: Vec<FileAnalysis> = sources.iter().map(|_| FileAnalysis::default()).collect();
    let mut is_defined = vec![false; names.symbols.len()];
    let matched = instregex::occurrences(evaluation);
    for &tablegen::Occurrence { span, symbol, role } in names.occurrences.iter().chain(&matched) {
        is_defined[symbol.index()] |= role == tablegen::Role::Definition;
        files[span.file.index()].mentions.push(span, (number(symbol), role.into()));
    }
    // A statement with no name is reached by clicking its keyword.
    for ((symbol, index), is_defined) in names.symbols.iter().zip(0..).zip(is_defined) {
        let is_written = symbol.kind != tablegen::SymbolKind::Def || symbol.scope.is_none();
        let span = symbol.span;
        let text = sources[span.file.index()].text.get(span.start as usize..span.end as usize);
        if is_written && !is_defined && matches!(text, Some("def" | "defm")) {
            files[span.file.index()].mentions.push(span, (index, Role::Definition));
        }
    }
    for &tablegen::Pass { parameter, span, forwards } in &names.passes {
        files[span.file.index()].passes.push(span, (number(parameter), forwards.map(number)));
    }
    files
}

/// A record inherits through the `def` that made it, so it gets edges only to what a `defm` added.
fn edges(Evaluation { names, records, .. }: &Evaluation) -> Vec<(u32, EdgeKind, u32)> {
    let written: FxHashSet<_> = names.edges.iter().map(|edge| (edge.from, edge.to)).collect();
    let written = &written;
    let added = records.iter().flat_map(|record| {
        let (symbol, parents) = (record.symbol(), record.parents().map(|class| class.symbol()));
        let statement = names.symbols[symbol.index()].scope.unwrap_or(symbol);
        let added = parents.filter(move |&parent| !written.contains(&(statement, parent)));
        added.map(move |parent| (number(symbol), EdgeKind::Inherits, number(parent)))
    });
    let edges = names.edges.iter().map(|it| (number(it.from), it.kind.into(), number(it.to)));
    edges.chain(added).collect()
}

fn number(symbol: tablegen::SymbolId) -> u32 {
    symbol.index() as u32
}
