//! What the graph needs from one evaluation, in a form that can be stored and merged later.
//!
//! Files and symbols are numbered within the evaluation, as the evaluator numbered them.

use serde::{Deserialize, Serialize};
use tdgrok_isa::Isa;
use tdgrok_store::{EdgeKind, Role, Severity, SymbolKind};
use tdgrok_tablegen::{self as tablegen, Evaluation};

use crate::generated::Origins;
use crate::job::Level;

/// A piece of a root that is evaluated alone can fail on every line; this many make the point.
const ORPHAN_DIAGNOSTICS: usize = 20;
const ORPHAN_HINT: &str = "no root includes this file, so it was evaluated alone";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Analysis {
    /// The names of all symbols, end to end.
    names: String,
    pub(crate) symbols: Vec<Symbol>,
    /// The symbol of each record.
    pub(crate) records: Vec<u32>,
    /// By file.
    pub(crate) mentions: Vec<Vec<Mention>>,
    pub(crate) unresolved: Vec<Span>,
    pub(crate) edges: Vec<(u32, EdgeKind, u32)>,
    pub(crate) passes: Vec<Pass>,
    pub(crate) includes: Vec<(Span, u32)>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// In the order of the receipt's levels.
    pub(crate) levels: Vec<LevelAnalysis>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Span {
    pub(crate) file: u32,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Symbol {
    name_end: u32,
    pub(crate) kind: SymbolKind,
    pub(crate) parent: Option<u32>,
    /// From the start of the name to the end of the declaration.
    pub(crate) span: Span,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Mention {
    pub(crate) start: u32,
    pub(crate) length: u32,
    pub(crate) symbol: u32,
    pub(crate) role: Role,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Pass {
    pub(crate) argument: u32,
    pub(crate) span: Span,
    pub(crate) forwards: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) message: String,
    pub(crate) span: Span,
    pub(crate) hint: Option<String>,
    pub(crate) stack: Vec<(Span, String)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LevelAnalysis {
    /// By file: whether this level's root reaches it.
    pub(crate) reaches: Vec<bool>,
    pub(crate) origins: Origins,
    /// Each instruction's symbol, opcode and mnemonic.
    pub(crate) instructions: Vec<(u32, Option<u32>, String)>,
}

impl Analysis {
    pub(crate) fn of(evaluation: &Evaluation, is_orphan: bool) -> Analysis {
        let Evaluation { records, names, includes, .. } = evaluation;
        let mut analysis = Analysis {
            records: records.iter().map(|record| number(record.symbol())).collect(),
            mentions: mentions(evaluation),
            unresolved: names.unresolved.iter().map(|&it| it.into()).collect(),
            edges: names.edges.iter().map(edge).collect(),
            passes: names.passes.iter().map(Pass::of).collect(),
            includes: includes.iter().map(|it| (it.span.into(), it.file.index() as u32)).collect(),
            diagnostics: diagnostics(&evaluation.diagnostics, is_orphan),
            ..Analysis::default()
        };
        for symbol in &names.symbols {
            analysis.names.push_str(records.text(symbol.name));
            let is_whole = symbol.extent.file == symbol.span.file;
            let end = if is_whole { symbol.extent.end } else { symbol.span.end };
            analysis.symbols.push(Symbol {
                name_end: analysis.names.len() as u32,
                kind: symbol_kind(symbol.kind),
                parent: symbol.scope.map(number),
                span: Span { end, ..symbol.span.into() },
            });
        }
        analysis
    }

    pub(crate) fn add_level(&mut self, evaluation: &Evaluation, level: &Level, isa: Option<&Isa>) {
        let records = &evaluation.records;
        let mut reaches = vec![false; evaluation.sources.len()];
        let root = evaluation.sources.iter().position(|source| source.path == level.path);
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
        let origins = Origins::of(records, level.records);
        self.levels.push(LevelAnalysis { reaches, origins, instructions });
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("it is plain data")
    }

    pub(crate) fn name(&self, symbol: usize) -> &str {
        let start = symbol.checked_sub(1).map_or(0, |previous| self.symbols[previous].name_end);
        &self.names[start as usize..self.symbols[symbol].name_end as usize]
    }

    /// The names of a symbol's owners. Records are global, whatever made them.
    pub(crate) fn scope(&self, symbol: usize) -> Option<String> {
        let Symbol { kind, parent, .. } = self.symbols[symbol];
        let parent = parent.filter(|_| kind != SymbolKind::Def)? as usize;
        Some(match self.scope(parent) {
            Some(outer) => format!("{outer}::{}", self.name(parent)),
            None => self.name(parent).to_owned(),
        })
    }
}

impl Pass {
    fn of(pass: &tablegen::Pass) -> Pass {
        let forwards = pass.forwards.map(number);
        Pass { argument: number(pass.parameter), span: pass.span.into(), forwards }
    }
}

impl From<tablegen::Span> for Span {
    fn from(span: tablegen::Span) -> Span {
        Span { file: span.file.index() as u32, start: span.start, end: span.end }
    }
}

fn mentions(evaluation: &Evaluation) -> Vec<Vec<Mention>> {
    let names = &evaluation.names;
    let mut by_file: Vec<Vec<Mention>> = evaluation.sources.iter().map(|_| Vec::new()).collect();
    let mut add = |span: tablegen::Span, symbol: u32, role| {
        let (start, length) = (span.start, span.end - span.start);
        by_file[span.file.index()].push(Mention { start, length, symbol, role });
    };
    let mut is_defined = vec![false; names.symbols.len()];
    for occurrence in &names.occurrences {
        is_defined[occurrence.symbol.index()] |= occurrence.role == tablegen::Role::Definition;
        add(occurrence.span, number(occurrence.symbol), role(occurrence.role));
    }
    // A statement with no name is reached by clicking its keyword.
    for ((symbol, index), is_defined) in names.symbols.iter().zip(0..).zip(is_defined) {
        let is_written = symbol.kind != tablegen::SymbolKind::Def || symbol.scope.is_none();
        let tablegen::Span { file, start, end } = symbol.span;
        let text = evaluation.sources[file.index()].text.get(start as usize..end as usize);
        if is_written && !is_defined && matches!(text, Some("def" | "defm")) {
            add(symbol.span, index, Role::Definition);
        }
    }
    by_file
}

fn edge(edge: &tablegen::Edge) -> (u32, EdgeKind, u32) {
    let kind = match edge.kind {
        tablegen::EdgeKind::Inherits => EdgeKind::Inherits,
        tablegen::EdgeKind::Instantiates => EdgeKind::Instantiates,
        tablegen::EdgeKind::Overrides => EdgeKind::Overrides,
    };
    (number(edge.from), kind, number(edge.to))
}

fn diagnostics(diagnostics: &[tablegen::Diagnostic], is_orphan: bool) -> Vec<Diagnostic> {
    let limit = if is_orphan { ORPHAN_DIAGNOSTICS } else { usize::MAX };
    (diagnostics.iter().take(limit))
        .map(|diagnostic| Diagnostic {
            severity: match diagnostic.severity {
                tablegen::Severity::Error => Severity::Error,
                tablegen::Severity::Warning => Severity::Warning,
                tablegen::Severity::Note => Severity::Note,
            },
            message: diagnostic.message.clone(),
            span: diagnostic.span.into(),
            hint: if is_orphan { Some(ORPHAN_HINT.to_owned()) } else { diagnostic.hint.clone() },
            stack: diagnostic.stack.iter().map(|(at, text)| ((*at).into(), text.clone())).collect(),
        })
        .collect()
}

fn number(symbol: tablegen::SymbolId) -> u32 {
    symbol.index() as u32
}

fn symbol_kind(kind: tablegen::SymbolKind) -> SymbolKind {
    match kind {
        tablegen::SymbolKind::Class => SymbolKind::Class,
        tablegen::SymbolKind::Multiclass => SymbolKind::Multiclass,
        tablegen::SymbolKind::Def => SymbolKind::Def,
        tablegen::SymbolKind::DefTemplate => SymbolKind::DefTemplate,
        tablegen::SymbolKind::Defm => SymbolKind::Defm,
        tablegen::SymbolKind::TemplateArgument => SymbolKind::TemplateArgument,
        tablegen::SymbolKind::Field => SymbolKind::Field,
        tablegen::SymbolKind::Variable => SymbolKind::Variable,
        tablegen::SymbolKind::Defset => SymbolKind::Defset,
        tablegen::SymbolKind::Deftype => SymbolKind::Deftype,
    }
}

fn role(role: tablegen::Role) -> Role {
    match role {
        tablegen::Role::Definition => Role::Definition,
        tablegen::Role::Declaration => Role::Declaration,
        tablegen::Role::Reference => Role::Reference,
        tablegen::Role::Write => Role::Write,
        tablegen::Role::Computed => Role::Computed,
    }
}
