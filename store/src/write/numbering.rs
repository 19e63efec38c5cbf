//! The ids that symbols and sets of roots are stored under.
//!
//! A graph numbers them as they come, so one new symbol would move all later ones, and every row
//! that names them. Stored ids keep that order, but leave room after each section and each part.
//! They follow from the graph alone, so an update and a full index agree on them.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::model::{RootId, SymbolId};
use crate::write::graph::{Graph, Start};

/// Every section starts at a multiple of this, and has room for at least this many more.
const STEP: usize = 32;
/// A set of several roots has one of this many ids, which SQLite stores in three bytes.
const SET_IDS: u64 = 1 << 22;

pub(super) struct Numbering {
    /// The stored id of each symbol of the graph.
    ids: Vec<SymbolId>,
    /// For each step of stored ids, the position in the graph that its first has or would have.
    positions: Vec<u32>,
    /// The stored id of each of the graph's sets of roots that a symbol has.
    pub(super) root_sets: Vec<Option<u32>>,
}

impl Numbering {
    pub(super) fn of(graph: &Graph) -> Numbering {
        let count = graph.symbols.len();
        let (mut ids, mut positions) = (Vec::with_capacity(count), Vec::new());
        let (mut part, mut section) = (0, 0);
        for &(end, start) in graph.starts.iter().chain([&(count, Start::Part)]) {
            let (first, length) = (ids.len(), end - ids.len());
            positions.resize(section / STEP, 0);
            positions.extend((first..end).step_by(STEP).map(|position| position as u32));
            ids.extend((section..section + length).map(SymbolId::new));
            section += room_for(length);
            if start == Start::Part {
                part += room_for(section - part);
                section = part;
            }
        }
        Numbering { ids, positions, root_sets: number_root_sets(graph) }
    }

    #[inline]
    pub(super) fn id(&self, symbol: SymbolId) -> SymbolId {
        self.ids[symbol.index()]
    }

    pub(super) fn ids(&self) -> &[SymbolId] {
        &self.ids
    }

    /// Where the symbol with this stored id is in the graph.
    #[inline]
    pub(super) fn position(&self, id: SymbolId) -> usize {
        self.positions[id.index() / STEP] as usize + id.index() % STEP
    }
}

fn room_for(count: usize) -> usize {
    if count == 0 { 0 } else { (count + STEP).next_power_of_two() }
}

/// The empty set is 0, and a set of one root is one more than that root. Others go by their hash.
fn number_root_sets(graph: &Graph) -> Vec<Option<u32>> {
    let mut ids = vec![None; graph.root_sets.len()];
    graph.symbols.iter().for_each(|symbol| ids[symbol.root_set as usize] = Some(0));
    let mut sets: Vec<(&[RootId], &mut u32)> = graph
        .root_sets
        .iter()
        .zip(&mut ids)
        .filter_map(|(set, id)| Some((&**set, id.as_mut()?)))
        .collect();
    sets.sort();
    let mut taken = FxHashSet::default();
    for (roots, id) in sets {
        *id = match roots {
            [] => 0,
            [root] => root.0 + 1,
            _ => {
                let first =
                    graph.roots.len() as u32 + 1 + (FxBuildHasher.hash_one(roots) % SET_IDS) as u32;
                (first..).find(|&id| taken.insert(id)).expect("there are fewer sets than ids")
            }
        };
    }
    ids
}
