//! Patterns of names, by which a target's tables choose records.

/// A pattern can list alternatives with `|`, and a `*` in one stands for any text.
pub(crate) fn is_named(pattern: &str, name: &str) -> bool {
    pattern.split('|').any(|it| match it.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| has_ending(end, rest)),
        None => name == it,
    })
}

fn has_ending(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((middle, end)) => {
            name.split_once(middle).is_some_and(|(_, rest)| has_ending(end, rest))
        }
        None => name.ends_with(pattern),
    }
}
