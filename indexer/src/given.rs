//! The names that all roots give, each once, with the symbols of their records.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_store::{FileId, Graph, SourceText, SymbolId};

use crate::choice::sole_best;
use crate::exports::GivenName;
use crate::hashing::hash_of;
use crate::merged_root::MergedRoot;
use crate::tree::nearness;

pub(crate) struct Given<'a> {
    pub(crate) all: Vec<Gift<'a>>,
    /// This leads from the hash of a scope and a name to positions in `all`. Few trees need it.
    positions: OnceLock<FxHashMap<u64, Vec<usize>>>,
    files: &'a [SourceText],
}

/// A name, and the record that gives it.
pub(crate) struct Gift<'a> {
    pub(crate) name: &'a GivenName,
    pub(crate) record: SymbolId,
    /// The file that defines the record.
    pub(crate) home: FileId,
    /// The index of the smallest root that has it.
    pub(crate) root: usize,
}

impl<'a> Given<'a> {
    pub(crate) fn of(roots: &'a [MergedRoot], graph: &Graph, files: &'a [SourceText]) -> Self {
        let mut by_size: Vec<usize> = (0..roots.len()).collect();
        by_size.sort_by_key(|&root| roots[root].exports.record_count);
        let most = roots.iter().map(|root| root.exports.names.len()).sum();
        let mut given = Given { all: Vec::with_capacity(most), positions: OnceLock::new(), files };
        let mut seen = FxHashSet::with_capacity_and_hasher(most, Default::default());
        for root in by_size {
            for name in &roots[root].exports.names {
                let (record, key) = (
                    roots[root].symbols[name.record as usize],
                    (name.scope.as_deref(), &*name.name),
                );
                // An anonymous record has another number in each root, but one place.
                let (home, place) = graph.place(record);
                if seen.insert((home, place.start, key, name.spelling)) {
                    given.all.push(Gift { name, record, home, root });
                }
            }
        }
        given
    }

    /// The record that gives C++ this name. Of several, it is one in `sources`, which are sorted, and
    /// else the one nearest to the file at `path`.
    pub(crate) fn find<'s>(
        &'s self,
        scope: &str,
        name: &str,
        (path, sources): (&str, &[FileId]),
    ) -> Option<&'s Gift<'s>> {
        let positions = self.positions.get_or_init(|| {
            let mut positions = FxHashMap::<u64, Vec<usize>>::default();
            for (position, Gift { name, .. }) in self.all.iter().enumerate() {
                positions
                    .entry(hash_of(&(name.scope.as_deref(), &*name.name)))
                    .or_default()
                    .push(position);
            }
            positions
        });
        let found = [Some(scope), None]
            .into_iter()
            .find_map(|scope| positions.get(&hash_of(&(scope, name))))?;
        let gifts = found.iter().map(|&position| &self.all[position]);
        sole_best(
            gifts.filter(|gift| gift.name.spelling.kind_in_cpp().is_some()),
            |gift| {
                (
                    sources.binary_search(&gift.home).is_ok(),
                    nearness(&self.files[gift.home.index()].path, path),
                )
            },
            |left, right| left.record == right.record,
        )
    }
}
