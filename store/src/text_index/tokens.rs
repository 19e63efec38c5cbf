//! The terms of the index: words and trigrams.

use std::ops::RangeInclusive;

/// Longer words are found by their trigrams.
const MAX_WORD_BYTES: usize = 1024;
/// What every character outside ASCII folds to, so that a trigram is 21 bits.
const NOT_ASCII: u8 = 0x7f;
/// The only two characters outside ASCII that match a letter inside it when case is ignored.
const ASCII_LOOKALIKES: [(char, u8); 2] = [('\u{17f}', b's'), ('\u{212a}', b'k')];
pub(super) const TRIGRAM_BITS: u32 = 21;

static WORD_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 128 {
        table[byte as usize] = is_word_character(byte as u8 as char);
        byte += 1;
    }
    table
};

pub(crate) const fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Numbers are not indexed as words: generated tables hold millions of distinct ones.
pub(crate) fn is_indexed_word(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_ascii_digit())
        && word.len() <= MAX_WORD_BYTES
        && word.chars().all(is_word_character)
}

/// Characters that match each other when case is ignored fold to the same byte.
pub(super) fn fold(character: char) -> u8 {
    match u8::try_from(character) {
        Ok(byte) if byte.is_ascii() => byte.to_ascii_lowercase(),
        _ => (ASCII_LOOKALIKES.iter().find(|&&(lookalike, _)| lookalike == character))
            .map_or(NOT_ASCII, |&(_, letter)| letter),
    }
}

/// What the characters of `range` fold to, with repeats.
pub(super) fn fold_range(range: RangeInclusive<char>) -> impl Iterator<Item = u8> {
    let ascii = *range.start()..=(*range.end()).min('\x7f');
    let others = [*range.start(), *range.end(), ASCII_LOOKALIKES[0].0, ASCII_LOOKALIKES[1].0];
    ascii.chain(others.into_iter().filter(move |other| range.contains(other))).map(fold)
}

/// The words of a text that are indexed, with repeats.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let start =
                end + bytes[end..].iter().position(|&byte| WORD_BYTES[usize::from(byte)])?;
            end = start
                + bytes[start..].iter().take_while(|&&byte| WORD_BYTES[usize::from(byte)]).count();
            if !bytes[start].is_ascii_digit() && end - start <= MAX_WORD_BYTES {
                return Some(&text[start..end]);
            }
        }
    })
}

/// The folded bytes of a trigram, unless it spans two lines.
pub(super) fn trigram_bytes(trigram: u32) -> Option<[u8; 3]> {
    Some([14, 7, 0].map(|shift| (trigram >> shift) as u8 & 0x7f)).filter(|it| !it.contains(&b'\n'))
}

/// The trigram that ends with one more folded byte.
#[inline]
pub(super) fn next_trigram(trigram: u32, byte: u8) -> u32 {
    (trigram << 7 | u32::from(byte)) & ((1 << TRIGRAM_BITS) - 1)
}
