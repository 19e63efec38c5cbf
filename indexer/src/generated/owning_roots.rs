//! Which roots a file of C++ belongs to. Roots are given by their index.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::cpp_file::CppFile;
use crate::choice::sole_best;
use crate::cpp::without_llvm;
use crate::merged_root::MergedRoot;
use crate::paths::{file_name, folder_of, folders_up_from, shared_suffix};
use crate::tree::nearness;

/// The roots, with tables that spare each file a look at every one of them.
pub(crate) struct Owners<'a> {
    pub(crate) roots: &'a [MergedRoot<'a>],
    /// This leads from the name of a rule's output to its whole path and its root.
    by_output: FxHashMap<&'a str, Vec<(&'a str, usize)>>,
    by_folder: FxHashMap<&'a str, Vec<usize>>,
    by_file_name: FxHashMap<&'a str, Vec<usize>>,
    /// The roots that have a target's records.
    backends: Vec<usize>,
}

impl<'a> Owners<'a> {
    pub(crate) fn new(roots: &'a [MergedRoot<'a>]) -> Self {
        let (by_output, by_folder, by_file_name, backends) = Default::default();
        let mut owners = Owners { roots, by_output, by_folder, by_file_name, backends };
        for (index, root) in roots.iter().enumerate() {
            for rule in &root.root.rules {
                owners
                    .by_output
                    .entry(file_name(&rule.output))
                    .or_default()
                    .push((&rule.output, index));
            }
            owners.by_folder.entry(folder_of(root.path())).or_default().push(index);
            owners.by_file_name.entry(file_name(root.path())).or_default().push(index);
            if root.root.target.is_some()
                || root.exports.groups.iter().any(|it| !it.kind.is_intrinsic())
            {
                owners.backends.push(index);
            }
        }
        owners
    }

    /// The root that a file was generated from: by the build's rules, else by the target in the
    /// file's name, else by the source that its banner names, else by its namespaces.
    pub(super) fn root_of(&self, cpp_file: &CppFile) -> Option<usize> {
        let (path, banner) = (cpp_file.path, cpp_file.findings.banner);
        let named = |name: &str| self.by_file_name.get(name).cloned().unwrap_or_default();
        let backends = |fits: &dyn Fn(&MergedRoot) -> bool| -> Vec<usize> {
            self.backends.iter().copied().filter(|&index| fits(&self.roots[index])).collect()
        };
        let by_rule = || {
            let rules = self.by_output.get(file_name(path)).map_or(&[][..], Vec::as_slice);
            let longest = rules.iter().map(|(output, _)| shared_suffix(output, path)).max();
            let fitting =
                rules.iter().filter(|(output, _)| Some(shared_suffix(output, path)) == longest);
            fitting.map(|&(_, root)| root).collect()
        };
        let by_name = || match file_name(path).starts_with("Intrinsic") {
            true => named("Intrinsics.td"),
            false => backends(&|root| root.root.is_target_of(path)),
        };
        let by_banner = || {
            let source =
                banner.split_once("|* From: ").and_then(|it| it.1.split_whitespace().next());
            source.map(named).unwrap_or_default()
        };
        let by_namespace = || {
            let scopes = || cpp_file.outline().scopes.iter().map(|scope| without_llvm(scope));
            backends(&|root| scopes().any(|scope| root.exports.has_namespace(scope)))
        };
        let ways: [&dyn Fn() -> Vec<usize>; 4] = [&by_rule, &by_name, &by_banner, &by_namespace];
        let mut fitting = ways.iter().map(|way| way()).find(|fitting| !fitting.is_empty())?;
        // Of the roots of one target, the smallest is the target's own. Any other tie is no answer.
        fitting.sort_by_key(|&index| self.roots[index].exports.record_count);
        let closeness = |index: usize| {
            let folder = folder_of(self.roots[index].path());
            let shared = folder
                .split('/')
                .filter(|part| folder_of(path).split('/').any(|it| it == *part))
                .count();
            (nearness(folder, path), shared, Reverse(folder.split('/').count() - shared))
        };
        sole_best(fitting.into_iter(), closeness, |left, right| self.is_same_target(left, right))
    }

    /// The roots of the target that a file was generated for, or else those in whose folder it is.
    pub(crate) fn nearby(&self, path: &str, own: Option<usize>) -> Vec<usize> {
        let in_folder = |folder| self.by_folder.get(folder).into_iter().flatten().copied();
        match own {
            Some(own) => in_folder(folder_of(self.roots[own].path()))
                .filter(|&it| self.is_same_target(it, own))
                .collect(),
            None => folders_up_from(folder_of(path)).flat_map(in_folder).collect(),
        }
    }

    /// Two backends may have one name, so the folder must agree too.
    fn is_same_target(&self, left: usize, right: usize) -> bool {
        let identity =
            |index: usize| (self.roots[index].target, folder_of(self.roots[index].path()));
        left == right || self.roots[left].target.is_some() && identity(left) == identity(right)
    }
}
