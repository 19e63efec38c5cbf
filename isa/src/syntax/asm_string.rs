//! The little language of `AsmString`: `add $rd, ${imm:hex}`, `{att|intel}` and `\{`.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Chars;

use super::Cursor;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Piece {
    Text(String),
    Operand { name: String, modifier: String },
}

/// Splits a string into text and operands, taking the first of any alternatives.
pub(crate) fn pieces(asm_string: &str) -> Vec<Piece> {
    pieces_of_variant(asm_string, 0)
}

pub(crate) fn pieces_of_variant(asm_string: &str, number: usize) -> Vec<Piece> {
    let chosen = variant(asm_string, number);
    let mut characters = chosen.trim().chars().peekable();
    let mut pieces = Vec::new();
    while let Some(character) = characters.next() {
        let literal = match character {
            '\\' => characters.next().unwrap_or('\\'),
            '$' if characters.next_if_eq(&'$').is_none() => {
                pieces.push(operand(&mut characters));
                continue;
            }
            _ => character,
        };
        match pieces.last_mut() {
            Some(Piece::Text(text)) => text.push(literal),
            _ => pieces.push(Piece::Text(literal.into())),
        }
    }
    pieces
}

/// The names of the operands in every alternative. Unlike [`pieces`], it allocates nothing.
pub(crate) fn operand_names(asm_string: &str) -> impl Iterator<Item = &str> {
    let mut rest = asm_string;
    let names = std::iter::from_fn(move || {
        let (sign, after) = rest[rest.find(['$', '\\'])?..].split_at(1);
        if sign == "\\" || after.starts_with('$') {
            rest = &after[after.ceil_char_boundary(1)..];
            return Some("");
        }
        let after = after.trim_start_matches('{');
        let end = after.find(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let name = &after[..end.unwrap_or(after.len())];
        rest = &after[name.len()..];
        Some(name)
    });
    names.filter(|name| !name.is_empty())
}

/// The first word, up to any space or operand.
pub(crate) fn mnemonic(asm_string: &str) -> String {
    // Operands are most of the string, and nearly always follow a plain word.
    let (start, rest) = asm_string
        .split_at(asm_string.find(['$', '{', '}', '|', '\\']).unwrap_or(asm_string.len()));
    if let Some((word, _)) = start.trim_start().split_once(char::is_whitespace) {
        return word.to_owned();
    }
    if rest.starts_with('$') && !rest.starts_with("$$") {
        return start.trim().to_owned();
    }
    match pieces(asm_string).first() {
        Some(Piece::Text(text)) => text.split_whitespace().next().unwrap_or_default().to_owned(),
        _ => String::new(),
    }
}

/// The letters, digits and dots that a variant starts with. Nearly always it takes no allocation.
pub(crate) fn first_word(asm_string: &str, number: usize) -> Cow<'_, str> {
    let word = Cursor::new(asm_string).word();
    let after = &asm_string.trim_ascii_start().as_bytes()[word.len()..];
    match after {
        [b'{', b' ' | b'\t', ..] if number == 0 => word.into(),
        [b'{' | b'\\', ..] => Cursor::new(&variant(asm_string, number)).word().to_owned().into(),
        _ => word.into(),
    }
}

/// `name`, `{name}` or `{name:modifier}`, after the dollar sign.
fn operand(characters: &mut Peekable<Chars>) -> Piece {
    let written: String = if characters.next_if_eq(&'{').is_some() {
        characters.take_while(|&character| character != '}').collect()
    } else {
        std::iter::from_fn(|| characters.next_if(|&it| it.is_ascii_alphanumeric() || it == '_'))
            .collect()
    };
    let (name, modifier) = written.split_once(':').unwrap_or((&written, ""));
    Piece::Operand { name: name.to_owned(), modifier: modifier.to_owned() }
}

/// Replaces each `{a|b}` by its alternative of that number. Braces after a dollar sign or a
/// backslash stay, and so do those inside an alternative.
pub(crate) fn variant(asm_string: &str, number: usize) -> String {
    let mut chosen = String::with_capacity(asm_string.len());
    let mut open_braces: Vec<Brace> = Vec::new();
    let mut previous = ' ';
    for character in asm_string.chars() {
        let is_skipping =
            open_braces.iter().any(|brace| matches!(brace, Brace::Variant(it) if *it != number));
        let is_kept = match (previous, character, open_braces.last_mut()) {
            ('\\', _, _) => true,
            (_, '{', outer) => {
                let is_kept = previous == '$' || outer.is_some();
                open_braces.push(if is_kept { Brace::Kept } else { Brace::Variant(0) });
                is_kept
            }
            (_, '|', Some(Brace::Variant(current))) => {
                *current += 1;
                false
            }
            (_, '}', Some(_)) => open_braces.pop() == Some(Brace::Kept),
            _ => true,
        };
        if is_kept && !is_skipping {
            chosen.push(character);
        }
        previous = character;
    }
    chosen
}

#[derive(PartialEq)]
enum Brace {
    Kept,
    Variant(usize),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_first_variant_and_undoes_escapes() {
        let shown = |asm_string| -> String {
            let show = |piece| match piece {
                Piece::Text(text) => text,
                Piece::Operand { name, modifier } => format!("<{name}/{modifier}>"),
            };
            pieces(asm_string).into_iter().map(show).collect()
        };
        assert_eq!(shown("lw $rd, ${imm:hex}(${rs})"), "lw <rd/>, <imm/hex>(<rs/>)");
        assert_eq!(shown("add{\t${d}.8b|.8b\t${d}}, $n"), "add\t<d/>.8b, <n/>");
        assert_eq!(shown("or {$d {${k}} {z}|$d}"), "or <d/> {<k/>} {z}");
        assert_eq!(shown(r"push \{$r\} $$sp|"), "push {<r/>} $sp|");
    }
}
