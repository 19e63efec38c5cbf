//! Which roots a file of C++ belongs to. Roots are given by their index.

use super::cpp_file::CppFile;
use super::resolve::without_llvm;
use crate::merged_root::MergedRoot;
use crate::paths::{file_name, folder_of, is_below, shared_suffix};

/// The root that a file was generated from: by the build's rules, else by the target in the file's
/// name, else by its namespaces.
pub(super) fn root_of(cpp_file: &CppFile, roots: &[MergedRoot]) -> Option<usize> {
    let path = cpp_file.defines_symbols().then_some(&cpp_file.source.path)?;
    let by_rule = |root: &MergedRoot| {
        let outputs = root.root.rules.iter().map(|rule| shared_suffix(&rule.output, path));
        outputs.max().unwrap_or(0)
    };
    let by_name = |root: &MergedRoot| {
        let is_intrinsics =
            file_name(path).starts_with("Intrinsic") && file_name(root.path()) == "Intrinsics.td";
        usize::from(is_intrinsics || root.root.generates(path))
    };
    let by_namespace = |root: &MergedRoot| {
        let mut scopes = cpp_file.outline.scopes.iter().map(|scope| without_llvm(scope));
        usize::from(scopes.any(|scope| root.exports.has_namespace(scope)))
    };
    let fitting = best(roots, by_rule)
        .or_else(|| best(roots, by_name))
        .or_else(|| best(roots, by_namespace))?;
    // Of the roots of one target, the smallest is the target's own. Any other tie is no answer.
    let smallest = *fitting.iter().min_by_key(|&&index| roots[index].exports.record_count)?;
    fitting.iter().all(|&index| is_same_target(roots, index, smallest)).then_some(smallest)
}

/// The roots of the target that a file was generated for, or else those in whose folder it is.
pub(super) fn nearby_roots(cpp_file: &CppFile, roots: &[MergedRoot]) -> Vec<usize> {
    let is_near = |&index: &usize| match cpp_file.root {
        Some(own) => is_same_target(roots, index, own),
        None => is_below(&cpp_file.source.path, folder_of(roots[index].path())),
    };
    (0..roots.len()).filter(is_near).collect()
}

/// The roots with the highest score, unless that is zero.
fn best(roots: &[MergedRoot], score: impl Fn(&MergedRoot) -> usize) -> Option<Vec<usize>> {
    let highest = roots.iter().map(&score).max().filter(|&highest| highest > 0)?;
    Some((0..roots.len()).filter(|&index| score(&roots[index]) == highest).collect())
}

fn is_same_target(roots: &[MergedRoot], left: usize, right: usize) -> bool {
    left == right || roots[left].target.is_some_and(|target| roots[right].target == Some(target))
}
