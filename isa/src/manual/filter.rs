//! Narrows the lists that the manual gives.

/// The items in order, each once.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// Whether any of the texts holds what a user typed, in any letter case.
pub(super) fn mentions<'a>(texts: impl IntoIterator<Item = &'a str>, typed: &str) -> bool {
    let typed = typed.trim().as_bytes();
    let holds = |text: &str| {
        text.as_bytes().windows(typed.len()).any(|part| part.eq_ignore_ascii_case(typed))
    };
    typed.is_empty() || texts.into_iter().any(holds)
}
