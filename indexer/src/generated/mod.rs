//! Generated code, and the records that its definitions come from.
//!
//! Each `.inc` file is scanned into a `cpp_file`, and `owning_roots` finds the root that it was made
//! from. `families` and `rows` link its definitions to that root's records. Classes that are known
//! by their whole names, as MLIR's are, need no root: `classes` looks them up among the given names.
//! A file's `findings` are kept, so that the next index need not read it again.

mod asm_tokens;
mod classes;
mod cpp_file;
mod families;
mod findings;
mod freshness;
mod generated_name;
mod mangling;
mod match_classes;
mod matcher;
mod owning_roots;
mod root_records;
mod rows;
mod subclasses;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use tdgrok_store::FileId;

pub(crate) use self::cpp_file::CppFile;
pub(crate) use self::findings::Texts;
pub(crate) use self::freshness::report_stale_files;
pub(crate) use self::owning_roots::Owners;
use crate::Error;
use crate::given::Given;
use crate::hashing::hash_of;
use crate::packed::Packed;
use crate::tree::defines_symbols;

/// The files that define symbols, in order of id, each with what its definitions stand for. With them
/// come the findings to store: a file is not read again while it and its root's records are the same.
pub(crate) fn trace<'a>(
    texts: &'a Texts,
    owners: &Owners,
    given: &Given,
) -> Result<(Vec<CppFile<'a>>, BTreeMap<u64, Packed>), Error> {
    let defining = (0..texts.files.len()).filter(|&index| defines_symbols(&texts.files[index]));
    let defining: Vec<FileId> = defining.map(FileId::new).collect();
    let mut cpp_files: Vec<CppFile> =
        defining.into_par_iter().with_max_len(1).map(|file| read(texts, file, owners)).collect();
    find_meanings(&mut cpp_files, owners)?;
    let stored = cpp_files
        .par_iter()
        .map(|it| texts.store(it.file, it.scanned.as_ref().map(|_| &it.findings)))
        .collect();
    let stale_roots: BTreeSet<usize> = cpp_files
        .iter()
        .filter(|it| it.findings.mismatch.is_some())
        .filter_map(|it| it.root)
        .collect();
    cpp_files.par_iter_mut().with_max_len(1).for_each(|cpp_file| {
        cpp_file.resolve_meanings(cpp_file.root.map_or(&[], |root| &owners.roots[root].symbols));
        if cpp_file.root.is_some_and(|root| stale_roots.contains(&root)) {
            cpp_file.forget_anonymous_sources();
        }
        classes::link(cpp_file, given, owners.roots);
    });
    Ok((cpp_files, stored))
}

fn read<'a>(texts: &'a Texts, file: FileId, owners: &Owners) -> CppFile<'a> {
    let records =
        |root: Option<usize>| {
            hash_of(&root.map(|it| {
                (&owners.roots[it].output.records, owners.roots[it].exports.record_count)
            }))
        };
    if let Some(findings) = texts.stored_findings(file) {
        let mut stored = CppFile::stored(file, &texts.files[file.index()].path, findings);
        stored.root = owners.root_of(&stored);
        if stored.findings.records == records(stored.root) {
            return stored;
        }
    }
    let mut scanned = CppFile::scan(file, texts.expanded(file));
    scanned.root = owners.root_of(&scanned);
    scanned.findings.records = records(scanned.root);
    scanned
}

/// Loads the records of one root at a time, and only of those whose generated files were read.
fn find_meanings(cpp_files: &mut [CppFile], owners: &Owners) -> Result<(), Error> {
    let mut by_root: BTreeMap<usize, Vec<&mut CppFile>> = BTreeMap::new();
    for cpp_file in cpp_files.iter_mut().filter(|it| it.scanned.is_some()) {
        if let Some(root) = cpp_file.root {
            by_root.entry(root).or_default().push(cpp_file);
        }
    }
    for (root, mut cpp_files) in by_root {
        let root = &owners.roots[root];
        let records = root.records()?;
        cpp_files.par_iter_mut().for_each(|cpp_file| cpp_file.find_meanings(&records, root));
    }
    Ok(())
}
