//! Generated code and hand-written C++: their symbols, their uses, and the records behind them.
//!
//! Each file is scanned into a `unit`. For a `.inc` file, `families` links its definitions to the
//! records of its `home` root, and `symbols` adds them to the graph. Then `resolve` finds the uses
//! of those symbols, and of the records themselves, in all files.

mod asm_tokens;
mod families;
mod freshness;
mod home;
mod mangling;
mod matcher;
mod origins;
mod places;
mod resolve;
mod root_records;
mod subclasses;
mod symbols;
mod unit;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use tdgrok_store::{FileId, FileKind, Graph};

pub(crate) use self::freshness::freshness_stamp;
pub(crate) use self::origins::Origins;
use self::places::FileNames;
use self::unit::Unit;
use crate::Error;
use crate::linked_root::LinkedRoot;
use crate::tree::Tree;

const BANNER_BYTES: usize = 2048;
const GENERATOR_MARKS: [&str; 3] = ["TableGen'erated", "Automatically generated", "#ifdef GET_"];

/// Whether a file inside the tree came from a generator.
pub(crate) fn is_generated(text: &str) -> bool {
    let banner = &text[..text.floor_char_boundary(BANNER_BYTES)];
    GENERATOR_MARKS.iter().any(|mark| banner.contains(mark))
}

pub(crate) fn link(graph: &mut Graph, roots: &[LinkedRoot], tree: &Tree) -> Result<(), Error> {
    let files = Arc::clone(graph.files());
    let names = FileNames::new(&files);
    let mut units: Vec<Unit> = (files.par_iter().enumerate().with_max_len(1))
        .filter(|(_, source)| source.kind != FileKind::TableGen)
        .map(|(index, source)| Unit::scan(FileId::new(index), source, &names, roots))
        .collect();
    unit::connect(&mut units);
    find_meanings(&mut units, roots)?;
    freshness::report(graph, &units, roots, tree);
    let table = symbols::add_all(graph, &units, roots);

    for unit in &units {
        for (include, target) in unit.includes() {
            graph.add_include(unit.file, include.range.clone(), target);
        }
    }
    let links = units.into_par_iter().with_max_len(1).map(|unit| {
        let sources = unit.root.map(|root| roots[root].files.as_slice());
        let citations = names.citations(&unit.source.text, sources);
        (unit.file, table.mentions(&unit, &home::nearby_roots(&unit, roots)), citations)
    });
    for (file, mentions, citations) in links.collect::<Vec<_>>() {
        graph.add_mentions(file, mentions);
        for cited in citations {
            graph.add_citation(file, cited.range, cited.file, cited.line);
        }
    }
    Ok(())
}

/// Loads the records of one root at a time, and only of those that have generated files.
fn find_meanings(units: &mut [Unit], roots: &[LinkedRoot]) -> Result<(), Error> {
    let mut by_root: BTreeMap<usize, Vec<&mut Unit>> = BTreeMap::new();
    for unit in units {
        if let Some(root) = unit.root {
            by_root.entry(root).or_default().push(unit);
        }
    }
    for (root, mut units) in by_root {
        let (records, record_count) = (roots[root].records()?, roots[root].origins.record_count);
        units.par_iter_mut().for_each(|unit| unit.find_meanings(&records, record_count));
        if units.iter().any(|unit| unit.mismatch.is_some()) {
            units.iter_mut().for_each(|unit| unit.forget_anonymous_sources());
        }
    }
    Ok(())
}
