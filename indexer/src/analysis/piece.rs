//! The bulk of an analysis: its symbols, and where they are mentioned.

use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tdgrok_isa::Instregexes;
use tdgrok_store::{EdgeKind, FileId, Mention, NewPass, PackedMentions, Role, SymbolId};
use tdgrok_tablegen::{self as tablegen, Evaluation, Occurrence};

use super::symbols::Symbols;
use crate::identifiers::unlinked_identifiers;
use crate::{gaps, instregex};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub(crate) symbols: Symbols,
    /// The number of the first symbol after each of the evaluation's pauses.
    pub(crate) sections: Vec<u32>,
    /// The symbol of each record.
    #[serde(with = "gaps")]
    pub(crate) records: Vec<u32>,
    #[serde(with = "gaps")]
    edge_sources: Vec<u32>,
    edge_kinds: Vec<EdgeKind>,
    edge_targets: Vec<u32>,
    pub(crate) files: Vec<FileAnalysis>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FileAnalysis {
    pub(crate) mentions: PackedMentions,
    /// The list that they were packed with.
    #[serde(with = "gaps")]
    pub(crate) symbols: Vec<u32>,
    /// The identifiers that have no mention here. It is `None` if the piece did not read the file.
    pub(crate) unlinked: Option<Vec<Range<u32>>>,
}

/// What the piece for a beginning holds of each evaluation that begins so.
#[derive(Default)]
pub(crate) struct Covered {
    /// How many files had given a token.
    pub(crate) files: usize,
    symbols: usize,
    records: usize,
    edges: usize,
    passes: usize,
    pauses: usize,
    occurrences: Vec<Occurrence>,
}

impl Covered {
    pub(crate) fn of(
        evaluation @ Evaluation { names, records, .. }: &Evaluation,
        files: usize,
    ) -> Covered {
        Covered {
            files,
            symbols: names.symbols.len(),
            records: records.len(),
            edges: names.edges.len(),
            passes: names.passes.len(),
            pauses: evaluation.symbols_at_pauses().count(),
            occurrences: names.occurrences.clone(),
        }
    }
}

impl Piece {
    /// The piece for a beginning, from the evaluation of a root that only includes it.
    pub(crate) fn of_beginning(evaluation: &Evaluation, covered: &Covered) -> Piece {
        let regexes = Instregexes::new(&evaluation.records);
        let mut piece = Piece::after(evaluation, &Covered::default(), &regexes);
        piece.files.truncate(covered.files);
        piece.files[0].unlinked = None;
        piece
    }

    pub(crate) fn after(
        evaluation: &Evaluation,
        covered: &Covered,
        regexes: &Instregexes,
    ) -> Piece {
        let records = evaluation.records.iter().skip(covered.records);
        let mut edges = edges(evaluation, covered);
        edges.sort();
        let (edge_sources, edge_kinds, edge_targets) = edges.into_iter().collect();
        Piece {
            symbols: Symbols::of(evaluation, covered.symbols),
            sections: evaluation
                .symbols_at_pauses()
                .skip(covered.pauses)
                .map(|it| it as u32)
                .collect(),
            records: records.map(|record| number(record.symbol())).collect(),
            edge_sources,
            edge_kinds,
            edge_targets,
            files: files(evaluation, covered, regexes),
        }
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = (u32, EdgeKind, u32)> {
        let rows = self.edge_sources.iter().zip(&self.edge_kinds).zip(&self.edge_targets);
        rows.map(|((&source, &kind), &target)| (source, kind, target))
    }
}

fn files(
    evaluation @ Evaluation { names, sources, .. }: &Evaluation,
    covered: &Covered,
    regexes: &Instregexes,
) -> Vec<FileAnalysis> {
    let id = |symbol| SymbolId(number(symbol));
    let mut mentions: Vec<Vec<Mention>> = vec![Vec::new(); sources.len()];
    let mut mention = |span: tablegen::Span, symbol, role| {
        mentions[span.file.index()].push(Mention {
            start: span.start,
            end: span.end,
            symbol,
            role,
        });
    };
    let mut is_defined = vec![false; names.symbols.len()];
    // Both lists are sorted.
    let mut earlier = covered.occurrences.iter().peekable();
    let own = names.occurrences.iter().filter(|&it| earlier.next_if_eq(&it).is_none());
    for &Occurrence { span, symbol, role } in
        own.chain(&instregex::occurrences(evaluation, regexes))
    {
        is_defined[symbol.index()] |= role == tablegen::Role::Definition;
        mention(span, id(symbol), role.into());
    }
    // A statement with no name is reached by clicking its keyword.
    for (index, symbol) in names.symbols.iter().enumerate().skip(covered.symbols) {
        let is_written = symbol.kind != tablegen::SymbolKind::Def || symbol.scope.is_none();
        let tablegen::Span { file, start, end } = symbol.span;
        let text = || sources[file.index()].text.get(start as usize..end as usize);
        if is_written && !is_defined[index] && matches!(text(), Some("def" | "defm")) {
            mention(symbol.span, SymbolId::new(index), Role::Definition);
        }
    }
    let mut passes: Vec<Vec<NewPass>> = vec![Vec::new(); sources.len()];
    for &tablegen::Pass { parameter, span, forwards } in &names.passes[covered.passes..] {
        let (argument, forwards, file) = (id(parameter), forwards.map(id), FileId(0));
        passes[span.file.index()].push(NewPass {
            argument,
            file,
            start: span.start,
            end: span.end,
            forwards,
        });
    }
    let files = mentions.into_iter().zip(passes).zip(sources).enumerate();
    let files = files.map(|(index, ((mut mentions, passes), source))| {
        mentions.sort();
        let is_read = !(1..covered.files).contains(&index)
            || mentions.iter().any(|it| it.role != Role::Computed);
        let unlinked = is_read.then(|| unlinked_identifiers(&source.text, &mentions));
        let (mentions, symbols) = PackedMentions::new(&mentions, &passes);
        FileAnalysis { mentions, symbols: symbols.iter().map(|it| it.0).collect(), unlinked }
    });
    files.collect()
}

/// A record inherits through the `def` that made it, so it gets edges only to what a `defm` added.
fn edges(
    Evaluation { names, records, .. }: &Evaluation,
    covered: &Covered,
) -> Vec<(u32, EdgeKind, u32)> {
    let is_template = |symbol: tablegen::SymbolId| {
        symbol.index() >= covered.symbols || names.symbols[symbol.index()].record.is_none()
    };
    let written = names.edges.iter().filter(|edge| is_template(edge.from));
    let written: &FxHashSet<_> = &written.map(|edge| (edge.from, edge.to)).collect();
    let added = records.iter().skip(covered.records).flat_map(|record| {
        let (symbol, parents) = (record.symbol(), record.parents().map(|class| class.symbol()));
        let statement = names.symbols[symbol.index()].scope.unwrap_or(symbol);
        let added = parents.filter(move |&parent| !written.contains(&(statement, parent)));
        added.map(move |parent| (number(symbol), EdgeKind::Inherits, number(parent)))
    });
    let edges = names.edges[covered.edges..].iter();
    edges.map(|it| (number(it.from), it.kind.into(), number(it.to))).chain(added).collect()
}

pub(super) fn number(symbol: tablegen::SymbolId) -> u32 {
    symbol.index() as u32
}
