//! Numbers and names as people read them.

use std::borrow::Borrow;
use std::fmt::Display;

pub(crate) use tdgrok_store::paths::file_name;
use tdgrok_store::{Symbol, SymbolKind};

use crate::markup::Markup;

/// Spells `1234567` as `1,234,567`.
pub(crate) fn number(number: impl Display) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// Spells a count with its noun: `1 line`, `2,000 lines`, `3 classes`.
pub(crate) fn count(count: impl Display, noun: &str) -> String {
    let count = number(count);
    let ending = match count.as_str() {
        "1" => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

pub(crate) fn size(bytes: impl Borrow<u64>) -> String {
    match *bytes.borrow() {
        bytes @ ..1_000 => format!("{bytes} B"),
        bytes @ ..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        bytes => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// Cuts off a value that is too long for a list.
pub(crate) fn shortened(text: &str) -> String {
    match text.char_indices().nth(300) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Spells a long list as `a, b, c, d and 9 more`.
pub(crate) fn some_of(names: &[String]) -> String {
    match names.split_at_checked(4) {
        Some((first, rest)) if rest.len() > 1 => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

/// Escapes a message, and marks what is between backticks as code.
pub(crate) fn prose(text: &str) -> Markup {
    let mut markup = Markup::default();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
    {
        markup.text(before).tag("<code>").text(code).tag("</code>");
        rest = after;
    }
    markup.text(rest);
    markup
}

/// Puts the scope before a name, as in `Class::field`. A record is known by its name alone.
pub(crate) fn qualified(symbol: &Symbol) -> String {
    if symbol.kind == SymbolKind::Def { symbol.name.clone() } else { symbol.qualified_name() }
}

/// Prefers a generated symbol's family, since "opcode" says more than "enumerator".
pub(crate) fn kind(symbol: &Symbol) -> String {
    match &symbol.family {
        Some(family) => family.to_string(),
        None => symbol.kind.as_str().replace(['_', '-'], " "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_digits_and_makes_plurals() {
        assert_eq!(
            [0, 999, 1000, 614_560, 1_234_567].map(number),
            ["0", "999", "1,000", "614,560", "1,234,567"]
        );
        assert_eq!(
            [count(1, "line"), count(0, "line"), count(2, "class")],
            ["1 line", "0 lines", "2 classes"]
        );
    }
}
