//! The names by which users choose a root.

use crate::model::RootId;
use crate::paths::{file_name, folder_of, stem};

/// What choosing a root needs to know of it.
pub(crate) struct Candidate<'a> {
    pub(crate) id: RootId,
    pub(crate) path: &'a str,
    pub(crate) target_record: Option<&'a str>,
    pub(crate) records: usize,
}

/// The roots that `name` can mean, the likeliest group first: by their `Target` record, by their
/// folder, and by their file's stem or path. Letter case and outer spaces count only in a group
/// where some root has exactly that name.
///
/// `describe` gives a root's path and the name of its `Target` record.
pub fn roots_named<'a, T>(
    name: &str,
    roots: &'a [T],
    describe: impl Fn(&'a T) -> (&'a str, Option<&'a str>),
) -> [Vec<&'a T>; 3] {
    let named = |way: usize, is_name: &dyn Fn(&str) -> bool| -> Vec<&'a T> {
        let fits = |root: &&'a T| match (way, describe(root)) {
            (0, (_, target_record)) => target_record.is_some_and(is_name),
            (1, (path, _)) => is_name(file_name(folder_of(path))),
            (_, (path, _)) => is_name(stem(path)) || is_name(path),
        };
        roots.iter().filter(fits).collect()
    };
    std::array::from_fn(|way| {
        let exact = named(way, &|text| text == name);
        let is_like = |text: &str| text.trim().eq_ignore_ascii_case(name.trim());
        if exact.is_empty() { named(way, &is_like) } else { exact }
    })
}

/// The one root that `name` means, or several if it is ambiguous. Of the roots of one target, the
/// smallest is meant, because the others only extend it.
pub(crate) fn choose<'a>(name: &str, roots: &'a [Candidate<'a>]) -> Vec<&'a Candidate<'a>> {
    let [by_record, by_folder, by_file] =
        roots_named(name, roots, |it| (it.path, it.target_record));
    let smallest_target = |group: Vec<&'a Candidate<'a>>| {
        let targets = group.into_iter().filter(|it| it.target_record.is_some());
        targets.min_by_key(|it| (it.records, it.id))
    };
    let target = smallest_target(by_record).or_else(|| smallest_target(by_folder));
    target.map_or(by_file, |target| vec![target])
}

/// For each root, the shortest name that means it alone.
pub(crate) fn shortest_names<'a>(roots: &'a [Candidate<'a>]) -> impl Iterator<Item = &'a str> {
    roots.iter().map(|root| {
        // Forms and terminals lose the spaces around a name.
        let means_it = |name: &&str| {
            name.trim() == *name && matches!(choose(name, roots)[..], [it] if it.id == root.id)
        };
        root.target_record.into_iter().chain([stem(root.path)]).find(means_it).unwrap_or(root.path)
    })
}
