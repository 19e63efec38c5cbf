//! Comparing and joining project paths.

pub(crate) use tdgrok_store::paths::{file_name, folder_of, is_below, stem};

/// How many trailing parts two paths share.
pub(crate) fn shared_suffix(left: &str, right: &str) -> usize {
    left.rsplit('/').zip(right.rsplit('/')).take_while(|(left, right)| left == right).count()
}

/// How many leading parts two paths share.
pub(crate) fn shared_prefix(left: &str, right: &str) -> usize {
    left.split('/').zip(right.split('/')).take_while(|(left, right)| left == right).count()
}

/// `folder` and those that hold it, up to the top.
pub(crate) fn folders_up_from(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |inner| (!inner.is_empty()).then(|| folder_of(inner)))
}

pub(crate) fn ends_with(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

/// `name` within `folder`, without `.` and `..`; `None` if it is absolute or climbs out of the tree.
pub(crate) fn join(folder: &str, name: &str) -> Option<String> {
    if name.starts_with('/') {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(name.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
