//! The roots of each symbol. There are few distinct sets, so each is made once.

use rustc_hash::FxHashMap;
use tdgrok_store::{Graph, RootId, SymbolId};

/// The number of a set. The default is the empty one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct RootSet(u32);

pub(crate) struct RootSets {
    sets: Vec<Vec<RootId>>,
    unions: FxHashMap<[RootSet; 2], RootSet>,
    /// Neighbouring symbols mostly need the same union.
    last_union: ([RootSet; 2], RootSet),
    by_symbol: Vec<RootSet>,
}

impl RootSets {
    pub(crate) fn new(symbols: usize) -> RootSets {
        let (unions, last_union) = Default::default();
        RootSets {
            sets: vec![Vec::new()],
            unions,
            last_union,
            by_symbol: vec![RootSet(0); symbols],
        }
    }

    pub(crate) fn make(&mut self, mut roots: Vec<RootId>) -> RootSet {
        roots.sort_unstable();
        roots.dedup();
        self.sets.push(roots);
        RootSet(self.sets.len() as u32 - 1)
    }

    #[inline]
    pub(crate) fn add(&mut self, symbol: SymbolId, roots: RootSet) {
        let pair = [self.by_symbol[symbol.index()], roots];
        if self.last_union.0 != pair {
            let union = self.unions.get(&pair).copied().unwrap_or_else(|| {
                self.make(pair.iter().flat_map(|set| &self.sets[set.0 as usize]).copied().collect())
            });
            self.unions.insert(pair, union);
            self.last_union = (pair, union);
        }
        self.by_symbol[symbol.index()] = self.last_union.1;
    }

    pub(crate) fn give_to(self, graph: &mut Graph) {
        for (symbol, set) in (0..graph.symbol_count()).map(SymbolId::new).zip(self.by_symbol) {
            graph.set_roots(symbol, &self.sets[set.0 as usize]);
        }
    }
}
