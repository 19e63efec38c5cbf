//! What is worked out from a whole [`Graph`] before it is written.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{
    ACCESSOR_OF, EdgeKind, FileId, FileKind, SAME_RECORD, Severity, Summary, SymbolId, SymbolKind,
};
use crate::omissions;
use crate::packed::{Branch, Descent, Hierarchy};
use crate::write::graph::{FileLinks, Graph, NewDiagnostic};
use crate::write::numbering::Numbering;
use crate::write::parts::{FilePart, Mentioned, hash_of};

/// The columns of `symbols` that can be known only when all files are packed.
#[derive(Clone, Copy, Default, Hash)]
pub(super) struct Tally {
    pub(super) uses: u32,
    pub(super) definitions: u32,
}

/// Gives every symbol that the graph names its stored id. Only `symbols` is still by position.
/// It also sorts what came in any order, and drops what several roots each reported.
pub(super) fn normalize(graph: &mut Graph, numbering: &Numbering) {
    fn identity(diagnostic: &NewDiagnostic) -> (FileId, u32, &str) {
        (diagnostic.file, diagnostic.range.start, &diagnostic.message)
    }
    let renumber = |symbol: &mut SymbolId| *symbol = numbering.id(*symbol);
    for (links, mentions) in graph.links.iter_mut().zip(&mut graph.mentions) {
        links.mentions = std::mem::take(mentions);
    }
    let Graph { symbols, links, edges, aliases, sources, instructions, dialects, .. } = graph;
    rayon::scope(|scope| {
        scope.spawn(|_| links.par_iter_mut().for_each(|links| normalize_links(links, renumber)));
        scope.spawn(|_| {
            edges.iter_mut().flat_map(|(source, _, target)| [source, target]).for_each(renumber);
            sort_and_dedup(edges);
        });
        scope.spawn(|_| {
            aliases.iter_mut().for_each(|alias| renumber(&mut alias.record));
            sort_and_dedup(aliases);
        });
        symbols.iter_mut().flat_map(|symbol| &mut symbol.parent).for_each(renumber);
        instructions.iter_mut().for_each(|instruction| renumber(&mut instruction.symbol));
        instructions.sort_by_cached_key(|instruction| (instruction.symbol, instruction.root));
        instructions.dedup_by_key(|instruction| (instruction.symbol, instruction.root));
        sources.iter_mut().flat_map(|(symbol, record, _)| [symbol, record]).for_each(renumber);
        let mut seen = FxHashSet::default();
        sources.retain(|&(symbol, record, _)| seen.insert((symbol, record)));
        sources.sort_by_key(|&(symbol, ..)| symbol);
        dialects.iter_mut().flat_map(|dialect| dialect.records_mut()).for_each(renumber);
    });
    sort_and_dedup(&mut graph.omissions);
    graph.diagnostics.sort_by(|left, right| identity(left).cmp(&identity(right)));
    graph.diagnostics.dedup_by(|left, right| identity(left) == identity(right));
    graph.analyses.sort_by(|left, right| left.0.cmp(&right.0));
}

fn normalize_links(links: &mut FileLinks, renumber: impl Fn(&mut SymbolId)) {
    let FileLinks { mentions, passes, packed, pointers } = links;
    mentions.iter_mut().for_each(|mention| renumber(&mut mention.symbol));
    passes
        .iter_mut()
        .flat_map(|it| it.forwards.iter_mut().chain([&mut it.argument]))
        .for_each(&renumber);
    // Most roots read a shared file just as the first one did.
    let mut seen = FxHashSet::default();
    packed.retain(|reading| seen.insert(hash_of(reading)));
    packed.iter_mut().flat_map(|(_, symbols)| symbols).for_each(renumber);
    sort_and_dedup(pointers);
}

/// Much of what comes is in order already, which the stable sort makes use of.
fn sort_and_dedup<T: Ord>(items: &mut Vec<T>) {
    items.sort();
    items.dedup();
}

/// Counts for each symbol. A record is also used where hand-written C++ names its enumerator.
pub(super) fn tally(graph: &Graph, numbering: &Numbering, files: &[FilePart]) -> Vec<Tally> {
    let mut tallies = vec![Tally::default(); graph.symbols.len()];
    let mut uses_by_hand = FxHashMap::<SymbolId, u32>::default();
    for (file, part) in graph.files.iter().zip(files) {
        for Mentioned { symbol, uses, definitions } in part.contents().mentioned() {
            let position = numbering.position(symbol);
            tallies[position].uses += uses;
            tallies[position].definitions += definitions;
            if file.kind == FileKind::Cpp && !graph.sources.is_empty() {
                *uses_by_hand.entry(symbol).or_default() += uses;
            }
        }
    }
    for (generated, record, _) in
        graph.sources.iter().filter(|(.., it)| [SAME_RECORD, ACCESSOR_OF].contains(it))
    {
        tallies[numbering.position(*record)].uses += uses_by_hand.get(generated).unwrap_or(&0);
    }
    tallies
}

/// For each symbol, how many before it have its name, scope and file.
pub(super) fn ordinals(graph: &Graph) -> Vec<u32> {
    let mut by_file = vec![Vec::new(); graph.files.len()];
    for (symbol, position) in graph.symbols.iter().zip(0..) {
        by_file[symbol.file.index()].push(SymbolId(position));
    }
    let later_namesakes = by_file.into_par_iter().flat_map_iter(|symbols| {
        let mut counts = FxHashMap::with_capacity_and_hasher(symbols.len(), Default::default());
        symbols.into_iter().filter_map(move |symbol| {
            let key = (graph.name(symbol), graph.symbols[symbol.index()].scope);
            let ordinal: u32 = *counts.entry(key).and_modify(|count| *count += 1).or_insert(0);
            (ordinal > 0).then_some((symbol, ordinal))
        })
    });
    let mut ordinals = vec![0; graph.symbols.len()];
    for (symbol, ordinal) in later_namesakes.collect::<Vec<_>>() {
        ordinals[symbol.index()] = ordinal;
    }
    ordinals
}

pub(super) fn hierarchy(graph: &Graph, numbering: &Numbering) -> Hierarchy {
    let edges = graph.edges.iter().map(|&(source, kind, target)| {
        let descent = match (kind, graph.symbols[numbering.position(source)].kind) {
            (EdgeKind::Overrides, _) => Descent::Override,
            (EdgeKind::Instantiates, _) | (_, SymbolKind::Defm) => Descent::Defm,
            (_, SymbolKind::Def) => Descent::Record,
            (_, SymbolKind::DefTemplate) => Descent::Template,
            _ => Descent::Child,
        };
        (target, descent, source)
    });
    let records = (numbering.ids().iter().zip(&graph.symbols))
        .filter(|(_, symbol)| symbol.kind == SymbolKind::Def)
        .filter_map(|(&id, symbol)| Some((symbol.parent?, Descent::Record, id)));
    let mut derived = FxHashMap::<_, Vec<SymbolId>>::default();
    for (base, descent, symbol) in edges.chain(records) {
        derived.entry((base, descent)).or_default().push(symbol);
    }
    let branch = |((base, descent), mut derived): (_, Vec<SymbolId>)| {
        derived.sort();
        Branch { base, descent, derived }
    };
    let mut branches: Vec<Branch> = derived.into_iter().map(branch).collect();
    branches.sort_unstable_by_key(|branch| (branch.base, branch.descent));
    Hierarchy { branches }
}

pub(super) fn summarize(graph: &Graph, lines: u64) -> Summary {
    let diagnostics =
        |severity| graph.diagnostics.iter().filter(|it| it.severity == severity).count();
    let symbols = |kind| graph.symbols.iter().filter(|symbol| symbol.kind == kind).count();
    Summary {
        files: graph.files.len(),
        generated_files: graph.files.iter().filter(|it| it.kind == FileKind::Generated).count(),
        lines,
        bytes: graph.files.iter().map(|file| file.size() as u64).sum(),
        roots: graph.roots.len(),
        records: symbols(SymbolKind::Def),
        symbols: graph.symbols.len() - symbols(SymbolKind::Unknown),
        errors: diagnostics(Severity::Error),
        warnings: diagnostics(Severity::Warning),
        notes: [&graph.notes[..], &omissions::notes(&graph.omissions)].concat(),
        ..Summary::default()
    }
}
