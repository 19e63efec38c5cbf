//! The tables whose rows each belong to a symbol, and so are divided into chunks of ids.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use sqlx::Result;

use crate::model::{SymbolId, SymbolKind};
use crate::write::derived::Tally;
use crate::write::graph::{Graph, GraphSymbol};
use crate::write::loader::Loader;
use crate::write::numbering::Numbering;
use crate::write::parts::Chunks;

/// Each table, and the column that has its symbol. The other lists here are in this order.
pub(super) const TABLES: [(&str, &str); 5] = [
    ("symbols", "id"),
    ("numbered_edges", "source"),
    ("generated_from", "symbol"),
    ("aliases", "record"),
    ("instructions", "symbol"),
];

pub(super) struct SymbolRows<'a> {
    pub(super) graph: &'a Graph,
    pub(super) numbering: &'a Numbering,
    pub(super) tallies: Vec<Tally>,
    pub(super) ordinals: Vec<u32>,
}

impl SymbolRows<'_> {
    pub(super) fn chunks(&self) -> Vec<Chunks> {
        let Graph { edges, sources, aliases, instructions, .. } = self.graph;
        let of_table = |table| match table {
            0 => Chunks::of(
                self.numbering.ids().iter().zip(0..).map(|(&id, at)| (id, self.makings(at))),
            ),
            1 => Chunks::of(edges.iter().map(|it| (it.0, it))),
            2 => Chunks::of(sources.iter().map(|it| (it.0, it))),
            3 => Chunks::of(aliases.iter().map(|it| (it.record, it))),
            _ => Chunks::of(
                instructions.iter().map(|it| (it.symbol, (it.root, it.opcode, &it.mnemonic))),
            ),
        };
        (0..TABLES.len()).into_par_iter().with_max_len(1).map(of_table).collect()
    }

    /// Writes each table's rows for its ranges of ids.
    pub(super) fn write(&self, loader: &mut Loader, ranges: &[Vec<Range<u32>>]) -> Result<()> {
        let Graph { edges, sources, aliases, instructions, .. } = self.graph;
        self.write_symbols(loader, &ranges[0])?;
        loader.insert(
            "numbered_edges (source, kind, target)",
            within(edges, &ranges[1], |it| it.0)
                .flatten()
                .map(|&(source, kind, target)| (source, kind as u32, target)),
        )?;
        let sources = within(sources, &ranges[2], |it| it.0).flat_map(|it| numbered(it, |it| it.0));
        loader.insert(
            "generated_from (symbol, position, record, relation)",
            sources.map(|(position, &(symbol, record, relation))| {
                (symbol, position, record, relation)
            }),
        )?;
        let aliases =
            within(aliases, &ranges[3], |it| it.record).flat_map(|it| numbered(it, |it| it.record));
        loader.insert(
            "aliases (name, scope, kind, record, position)",
            aliases.map(|(position, it)| {
                (&*it.name, it.scope.as_deref(), it.kind, it.record, position)
            }),
        )?;
        let instructions = within(instructions, &ranges[4], |it| it.symbol).flatten();
        loader.insert(
            "instructions (root, symbol, opcode, mnemonic)",
            instructions.map(|it| (it.root, it.symbol, it.opcode, it.mnemonic.to_lowercase())),
        )
    }

    /// What a symbol's row is made from. Its file's hash stands for its lines and columns.
    fn makings(&self, position: usize) -> impl Hash {
        let (graph, symbol) = (self.graph, SymbolId::new(position));
        let GraphSymbol { kind, scope, parent, file, start, end, root_set, .. } =
            graph.symbols[position];
        let scope = scope.map(|scope| &graph.scopes[scope as usize]);
        let place = (file, graph.files[file.index()].hash, start, end);
        let counts = (self.tallies[position], self.ordinals[position]);
        let root_set = self.numbering.root_sets[root_set as usize];
        let description = graph.descriptions.get(&symbol);
        (graph.name(symbol), kind, scope, parent, place, counts, root_set, description)
    }

    fn write_symbols(&self, loader: &mut Loader, ranges: &[Range<u32>]) -> Result<()> {
        // A shared string is bound with no copy.
        let (graph, kinds) = (
            self.graph,
            Vec::from_iter(SymbolKind::ALL.iter().map(|it| Arc::<str>::from(it.as_str()))),
        );
        loader.insert(
            "symbols (id, name, kind, scope, parent, file, line, column, end_line, root_set, \
                      ordinal, uses, definitions, family, demangled)",
            within(self.numbering.ids(), ranges, |&id| id).flatten().map(|&id| {
                let position = self.numbering.position(id);
                let (symbol, tally) = (&graph.symbols[position], self.tallies[position]);
                let source = &graph.files[symbol.file.index()];
                let (line, column) = source.position(symbol.start);
                let (end_line, _) = source.position(symbol.end.saturating_sub(1).max(symbol.start));
                let description = graph.descriptions.get(&SymbolId::new(position));
                (
                    id,
                    graph.name(SymbolId::new(position)),
                    Arc::clone(&kinds[symbol.kind as usize]),
                    symbol.scope.map(|scope| graph.scopes[scope as usize].clone()),
                    symbol.parent,
                    symbol.file,
                    line,
                    column,
                    end_line,
                    self.numbering.root_sets[symbol.root_set as usize],
                    self.ordinals[position],
                    tally.uses,
                    tally.definitions,
                    description.map(|(family, _)| *family),
                    description.and_then(|(_, demangled)| demangled.as_deref()),
                )
            }),
        )
    }
}

/// For each range, the items whose symbols are in it. The items are in order of symbol.
fn within<'a, T>(
    items: &'a [T],
    ranges: &[Range<u32>],
    symbol: fn(&T) -> SymbolId,
) -> impl Iterator<Item = &'a [T]> {
    let before = move |id: u32| items.partition_point(|item| symbol(item).0 < id);
    ranges.iter().map(move |range| &items[before(range.start)..before(range.end)])
}

/// Each item with its position among those of its symbol.
fn numbered<T>(items: &[T], symbol: fn(&T) -> SymbolId) -> impl Iterator<Item = (u32, &T)> {
    items.chunk_by(move |left, right| symbol(left) == symbol(right)).flat_map(|own| (0..).zip(own))
}
