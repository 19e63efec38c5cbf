//! Patterns of names, by which a target's tables choose records, and the order of names.

use std::cmp::Ordering;

/// llvm-tblgen's order of records, in which `r9` comes before `r10`.
pub(crate) fn by_numbers(left: &str, right: &str) -> Ordering {
    let (left, right) = (left.as_bytes(), right.as_bytes());
    let shared = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let number = shared - left[..shared].iter().rev().take_while(|it| it.is_ascii_digit()).count();
    let digits = |name: &[u8]| name[number..].iter().take_while(|it| it.is_ascii_digit()).count();
    match (digits(left), digits(right)) {
        (0, _) | (_, 0) => left.cmp(right),
        (left_digits, right_digits) => left_digits.cmp(&right_digits).then_with(|| left.cmp(right)),
    }
}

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
