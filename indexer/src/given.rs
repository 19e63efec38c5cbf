//! The names that all roots give, each once, with the symbols of their records.

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_store::{FileId, Graph, SourceText, SymbolId};

use crate::choice::sole_best;
use crate::exports::GivenName;
use crate::merged_root::MergedRoot;
use crate::tree::nearness;

pub(crate) struct Given<'a> {
    pub(crate) all: Vec<Gift<'a>>,
    /// This leads from a scope and a name to positions in `all`.
    positions: FxHashMap<(Option<&'a str>, &'a str), Vec<usize>>,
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
        let mut given = Given { all: Vec::new(), positions: FxHashMap::default(), files };
        let mut seen = FxHashSet::default();
        for root in by_size {
            for name in &roots[root].exports.names {
                let (record, key) = (
                    roots[root].symbols[name.record as usize],
                    (name.scope.as_deref(), &*name.name),
                );
                // An anonymous record has another number in each root, but one place.
                let (home, place) = graph.place(record);
                if seen.insert((home, place.start, key, name.spelling)) {
                    given.positions.entry(key).or_default().push(given.all.len());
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
        let positions: &FxHashMap<(Option<&str>, &str), _> = &self.positions;
        let found =
            [Some(scope), None].into_iter().find_map(|scope| positions.get(&(scope, name)))?;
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
