//! What is worked out from a whole [`Graph`] before it is written.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{
    ACCESSOR_OF, EdgeKind, FileId, FileKind, SAME_RECORD, Severity, Summary, SymbolId, SymbolKind,
};
use crate::omissions;
use crate::packed::{Branch, Descent, Hierarchy};
use crate::write::graph::{Graph, NewDiagnostic};
use crate::write::pack::{Group, PackedFile};

/// The columns of `symbols` that can be known only when the whole graph is.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) uses: u32,
    pub(super) definitions: u32,
    pub(super) ordinal: u32,
}

/// Sorts what came in any order, and drops what several roots each reported.
pub(super) fn normalize(graph: &mut Graph) {
    fn sort_and_dedup<T: Ord + Send>(items: &mut Vec<T>) {
        items.par_sort_unstable();
        items.dedup();
    }
    fn identity(diagnostic: &NewDiagnostic) -> (FileId, u32, &str) {
        (diagnostic.file, diagnostic.range.start, &diagnostic.message)
    }
    graph.pointers.iter_mut().for_each(sort_and_dedup);
    sort_and_dedup(&mut graph.edges);
    sort_and_dedup(&mut graph.passes);
    sort_and_dedup(&mut graph.aliases);
    sort_and_dedup(&mut graph.omissions);
    graph.diagnostics.sort_by(|left, right| identity(left).cmp(&identity(right)));
    graph.diagnostics.dedup_by(|left, right| identity(left) == identity(right));
    let mut seen = FxHashSet::default();
    graph.sources.retain(|&(symbol, record, _)| seen.insert((symbol, record)));
    graph.sources.sort_by_key(|&(symbol, ..)| symbol);
    graph.analyses.sort_by(|left, right| left.0.cmp(&right.0));
}

/// Counts for each symbol. A record is also used where hand-written C++ names its enumerator.
pub(super) fn tally(graph: &Graph, packed: &[PackedFile]) -> Vec<Tally> {
    let mut tallies = vec![Tally::default(); graph.symbols.len()];
    let mut uses_by_hand = vec![0; tallies.len()];
    for (file, packed) in graph.files.iter().zip(packed) {
        for Group { symbol, uses, definitions, .. } in &packed.groups {
            tallies[symbol.index()].uses += uses;
            tallies[symbol.index()].definitions += definitions;
            if file.kind == FileKind::Cpp {
                uses_by_hand[symbol.index()] += uses;
            }
        }
    }
    for (generated, record, _) in
        graph.sources.iter().filter(|(.., it)| [SAME_RECORD, ACCESSOR_OF].contains(it))
    {
        tallies[record.index()].uses += uses_by_hand[generated.index()];
    }
    let mut namesakes = FxHashMap::with_capacity_and_hasher(tallies.len(), Default::default());
    for (id, (symbol, tally)) in (0..).map(SymbolId).zip(graph.symbols.iter().zip(&mut tallies)) {
        let count = namesakes.entry((graph.name(id), symbol.scope, symbol.file)).or_insert(0);
        tally.ordinal = *count;
        *count += 1;
    }
    tallies
}

pub(super) fn hierarchy(graph: &Graph) -> Hierarchy {
    let edges = graph.edges.iter().map(|&(source, kind, target)| {
        let descent = match (kind, graph.kind(source)) {
            (EdgeKind::Overrides, _) => Descent::Override,
            (EdgeKind::Instantiates, _) | (_, SymbolKind::Defm) => Descent::Defm,
            (_, SymbolKind::Def) => Descent::Record,
            (_, SymbolKind::DefTemplate) => Descent::Template,
            _ => Descent::Child,
        };
        (target, descent, source)
    });
    let records = ((0..).map(SymbolId).zip(&graph.symbols))
        .filter(|(_, symbol)| symbol.kind == SymbolKind::Def)
        .filter_map(|(id, symbol)| Some((symbol.parent?, Descent::Record, id)));
    let mut all: Vec<_> = edges.chain(records).collect();
    all.sort_unstable();
    let branches =
        all.chunk_by(|left, right| (left.0, left.1) == (right.0, right.1)).map(|group| {
            let derived = group.iter().map(|&(.., derived)| derived).collect();
            Branch { base: group[0].0, descent: group[0].1, derived }
        });
    Hierarchy { branches: branches.collect() }
}

pub(super) fn summarize(graph: Graph) -> Summary {
    let diagnostics =
        |severity| graph.diagnostics.iter().filter(|it| it.severity == severity).count();
    let symbols = |kind| graph.symbols.iter().filter(|symbol| symbol.kind == kind).count();
    Summary {
        files: graph.files.len(),
        generated_files: graph.files.iter().filter(|it| it.kind == FileKind::Generated).count(),
        lines: graph.files.iter().map(|file| u64::from(file.line_count())).sum(),
        bytes: graph.files.iter().map(|file| file.size() as u64).sum(),
        roots: graph.roots.len(),
        records: symbols(SymbolKind::Def),
        symbols: graph.symbols.len() - symbols(SymbolKind::Unknown),
        errors: diagnostics(Severity::Error),
        warnings: diagnostics(Severity::Warning),
        notes: [graph.notes, omissions::notes(&graph.omissions)].concat(),
        ..Summary::default()
    }
}
