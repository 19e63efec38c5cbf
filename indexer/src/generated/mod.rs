//! Generated code and hand-written C++: their symbols, their uses, and the records behind them.
//!
//! Each file is scanned into a `cpp_file`. For a `.inc` file, `owning_roots` finds the root that it
//! was made from, `families` links its definitions to that root's records, and `symbols` adds them
//! to the graph. Then `resolve` finds the uses of those symbols, and of the records, in all files.

mod asm_tokens;
mod cpp_file;
mod families;
mod file_names;
mod freshness;
mod generated_name;
mod mangling;
mod match_classes;
mod matcher;
mod owning_roots;
mod resolve;
mod root_records;
mod subclasses;
mod symbols;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use tdgrok_store::{FileId, FileKind, Graph};

use self::cpp_file::CppFile;
use self::file_names::FileNames;
use crate::Error;
use crate::merged_root::MergedRoot;
use crate::recipe::Recipe;

pub(crate) fn link(graph: &mut Graph, roots: &[MergedRoot], recipe: &Recipe) -> Result<(), Error> {
    let files = Arc::clone(graph.files());
    let names = FileNames::new(&files);
    let mut cpp_files: Vec<CppFile> = (files.par_iter().enumerate().with_max_len(1))
        .filter(|(_, source)| source.kind != FileKind::TableGen)
        .map(|(index, source)| {
            let mut cpp_file = CppFile::scan(FileId::new(index), source, &names);
            cpp_file.root = owning_roots::root_of(&cpp_file, roots);
            cpp_file
        })
        .collect();
    cpp_file::connect(&mut cpp_files);
    find_meanings(&mut cpp_files, roots)?;
    freshness::report(graph, &cpp_files, roots, &recipe.modified_order);
    let table = symbols::add_all(graph, &cpp_files, roots);

    for cpp_file in &cpp_files {
        for (include, target) in cpp_file.includes() {
            graph.add_include(cpp_file.file, include.range.clone(), target);
        }
    }
    let links = cpp_files.into_par_iter().with_max_len(1).map(|cpp_file| {
        let sources = cpp_file.root.map(|root| roots[root].files.as_slice());
        let citations = names.citations(&cpp_file.source.text, sources);
        (
            cpp_file.file,
            table.mentions(&cpp_file, &owning_roots::nearby_roots(&cpp_file, roots)),
            citations,
        )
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
fn find_meanings(cpp_files: &mut [CppFile], roots: &[MergedRoot]) -> Result<(), Error> {
    let mut by_root: BTreeMap<usize, Vec<&mut CppFile>> = BTreeMap::new();
    for cpp_file in cpp_files {
        if let Some(root) = cpp_file.root {
            by_root.entry(root).or_default().push(cpp_file);
        }
    }
    for (root, mut cpp_files) in by_root {
        let (records, record_count) = (roots[root].records()?, roots[root].exports.record_count);
        cpp_files
            .par_iter_mut()
            .for_each(|cpp_file| cpp_file.find_meanings(&records, record_count));
        if cpp_files.iter().any(|cpp_file| cpp_file.mismatch.is_some()) {
            cpp_files.iter_mut().for_each(|cpp_file| cpp_file.forget_anonymous_sources());
        }
    }
    Ok(())
}
