//! Input as people paste it: bare, with comments, or as whole lines of some tool's output.

mod bytes;
mod listing;
mod text;

use std::borrow::Cow;

pub(crate) use bytes::{Digits, Reading, with_flipped_bit};
pub(crate) use listing::has_text_and_bytes;
pub(crate) use text::{
    ListedTarget, Part, as_distance, byte_directive, from_dot, is_symbol, is_symbol_byte, operands,
    parts, plain_statement, without_block_comments,
};

/// Undoes what editors, web pages and manuals do to white space and to the minus sign.
fn plain_characters(line: &str) -> Cow<'_, str> {
    let plain = |character: char| match character {
        '\u{2212}' | '\u{2013}' => '-',
        '\u{feff}' | '\u{200b}' => ' ',
        _ if !character.is_ascii() && character.is_whitespace() => ' ',
        _ => character,
    };
    if line.is_ascii() { line.into() } else { line.chars().map(plain).collect() }
}
