//! Choosing among namesakes. Where two fit equally well, neither is chosen.

/// The one item with the highest score, or one of several if they are all alike.
pub(crate) fn sole_best<T: Copy, S: Ord>(
    items: impl Iterator<Item = T>,
    score: impl Fn(T) -> S,
    are_alike: impl Fn(T, T) -> bool,
) -> Option<T> {
    let mut best: Option<(S, T, bool)> = None;
    for (score, item) in items.map(|item| (score(item), item)) {
        match &mut best {
            Some((highest, _, _)) if score < *highest => {}
            Some((highest, first, is_sole)) if score == *highest => {
                *is_sole &= are_alike(*first, item)
            }
            _ => best = Some((score, item, true)),
        }
    }
    best.and_then(|(_, item, is_sole)| is_sole.then_some(item))
}
