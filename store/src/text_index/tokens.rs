//! The terms of the index: words and trigrams.

use std::ops::RangeInclusive;

/// Longer words are found by their trigrams.
const MAX_WORD_BYTES: usize = 1024;
/// What every character outside ASCII folds to, so that a trigram is 21 bits.
const NOT_ASCII: u8 = 0x7f;
/// The only two characters outside ASCII that match a letter inside it when case is ignored.
const ASCII_LOOKALIKES: [(char, u8); 2] = [('\u{17f}', b's'), ('\u{212a}', b'k')];
pub(super) const TRIGRAM_BITS: u32 = 21;

pub(crate) fn is_word_character(character: char) -> bool {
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
    // A branch at each byte would be mispredicted twice a word, so this finds the edges as bits.
    let (bytes, mut is_after_word) = (text.as_bytes(), 0);
    let mut edges = (0..=bytes.len()).step_by(64).flat_map(move |block| {
        let in_word = word_bits(&bytes[block..bytes.len().min(block + 64)]);
        let edges = in_word ^ (in_word << 1 | std::mem::replace(&mut is_after_word, in_word >> 63));
        set_bits(edges).map(move |bit| block + bit as usize)
    });
    let words = std::iter::from_fn(move || Some(&text[edges.next()?..edges.next()?]));
    words.filter(|word| !word.as_bytes()[0].is_ascii_digit() && word.len() <= MAX_WORD_BYTES)
}

/// The positions of the ones, from the lowest.
pub(super) fn set_bits(mut mask: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(bit)
    })
}

/// A bit for each of up to 64 bytes, which is set if it is part of a word.
fn word_bits(bytes: &[u8]) -> u64 {
    let mut flags = [0; 64];
    for (flag, &byte) in flags.iter_mut().zip(bytes) {
        *flag = u8::from(
            ((byte | 0x20).wrapping_sub(b'a') < 26) | byte.is_ascii_digit() | (byte == b'_'),
        );
    }
    // The product has the lowest bit of each of eight bytes in its top byte.
    let gather =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_across_blocks_and_at_the_end() {
        let text = "a_b 0x1f é9 Z{zz}@`[ ".repeat(20);
        for length in (0..text.len()).filter(|&it| text.is_char_boundary(it)) {
            let split = text[..length].split(|it| !is_word_character(it));
            assert!(words(&text[..length]).eq(split.filter(|it| is_indexed_word(it))), "{length}");
        }
    }
}
