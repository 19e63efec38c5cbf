//! Generated code, and the records that its definitions come from.
//!
//! Each `.inc` file is scanned into a `cpp_file`, and `owning_roots` finds the root that it was made
//! from. `families` and `rows` link its definitions to that root's records. Classes that are known
//! by their whole names, as MLIR's are, need no root: `classes` looks them up among the given names.

mod asm_tokens;
mod classes;
mod cpp_file;
mod families;
mod freshness;
mod generated_name;
mod mangling;
mod match_classes;
mod matcher;
mod owning_roots;
mod root_records;
mod rows;
mod subclasses;

use std::collections::BTreeMap;

use rayon::prelude::*;
use tdgrok_store::{FileId, SourceText};

pub(crate) use self::cpp_file::CppFile;
pub(crate) use self::freshness::report_stale_files;
pub(crate) use self::owning_roots::Owners;
use crate::Error;
use crate::given::Given;
use crate::tree::defines_symbols;

/// The files that define symbols, in order of id, each with what its definitions stand for.
pub(crate) fn trace<'a>(
    files: &'a [SourceText],
    owners: &Owners,
    given: &Given,
) -> Result<Vec<CppFile<'a>>, Error> {
    let defining: Vec<_> = files.iter().enumerate().filter(|(_, it)| defines_symbols(it)).collect();
    let mut cpp_files: Vec<CppFile> = (defining.into_par_iter().with_max_len(1))
        .map(|(index, source)| {
            let mut cpp_file = CppFile::scan(FileId::new(index), source);
            cpp_file.root = owners.root_of(&cpp_file);
            cpp_file
        })
        .collect();
    find_meanings(&mut cpp_files, owners)?;
    cpp_files.par_iter_mut().for_each(|cpp_file| classes::link(cpp_file, given, owners.roots));
    Ok(cpp_files)
}

/// Loads the records of one root at a time, and only of those that have generated files.
fn find_meanings(cpp_files: &mut [CppFile], owners: &Owners) -> Result<(), Error> {
    let mut by_root: BTreeMap<usize, Vec<&mut CppFile>> = BTreeMap::new();
    for cpp_file in cpp_files {
        if let Some(root) = cpp_file.root {
            by_root.entry(root).or_default().push(cpp_file);
        }
    }
    for (root, mut cpp_files) in by_root {
        let root = &owners.roots[root];
        let records = root.records()?;
        cpp_files.par_iter_mut().for_each(|cpp_file| cpp_file.find_meanings(&records, root));
        if cpp_files.iter().any(|cpp_file| cpp_file.mismatch.is_some()) {
            cpp_files.iter_mut().for_each(|cpp_file| cpp_file.forget_anonymous_sources());
        }
    }
    Ok(())
}
