//! The terms of the index: the distinct words, and the distinct trigrams, of a run of lines.
//!
//! Tantivy's own tokenizers emit every repeat, and generated files are little else. Dropping the
//! repeats here leaves a twentieth of the terms to index.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

/// Longer words are found by their trigrams.
const MAX_WORD_BYTES: usize = 1024;
/// What every character outside ASCII folds to, so that a trigram is 21 bits.
const NOT_ASCII: u8 = 0x7f;
/// The only two characters outside ASCII that match a letter inside it when case is ignored.
const ASCII_LOOKALIKES: [(char, u8); 2] = [('\u{17f}', b's'), ('\u{212a}', b'k')];
const TRIGRAM_BITS: u32 = 21;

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

#[derive(Clone, Default)]
pub(super) struct Words {
    token: Token,
}

pub(super) struct WordStream<'a> {
    text: &'a str,
    at: usize,
    seen: FxHashSet<&'a str>,
    token: &'a mut Token,
}

impl Tokenizer for Words {
    type TokenStream<'a> = WordStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> WordStream<'a> {
        self.token.position = 0;
        let seen = FxHashSet::with_capacity_and_hasher(512, Default::default());
        WordStream { text, at: 0, seen, token: &mut self.token }
    }
}

impl TokenStream for WordStream<'_> {
    fn advance(&mut self) -> bool {
        let bytes = self.text.as_bytes();
        let is_word = |byte: u8| is_word_character(char::from(byte));
        // Looking for a letter first steps over tables of numbers at full speed.
        while let Some(skipped) =
            bytes[self.at..].iter().position(|&byte| byte.is_ascii_alphabetic() || byte == b'_')
        {
            let start = self.at + skipped;
            let length = bytes[start..].iter().position(|&byte| !is_word(byte));
            self.at = length.map_or(bytes.len(), |length| start + length);
            let word = &self.text[start..self.at];
            let ends_number = start > 0 && bytes[start - 1].is_ascii_digit();
            if !ends_number && word.len() <= MAX_WORD_BYTES && self.seen.insert(word) {
                word.clone_into(&mut self.token.text);
                self.token.text.make_ascii_lowercase();
                return true;
            }
        }
        false
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}

#[derive(Clone)]
pub(super) struct Trigrams {
    /// One bit for each possible trigram. It is all clear between runs.
    seen: Vec<u64>,
    distinct: Vec<u32>,
    token: Token,
}

pub(super) struct TrigramStream<'a> {
    distinct: std::vec::Drain<'a, u32>,
    token: &'a mut Token,
}

impl Default for Trigrams {
    fn default() -> Self {
        let token = Token { position: 0, ..Token::default() };
        Self { seen: vec![0; (1 << TRIGRAM_BITS) / 64], distinct: Vec::new(), token }
    }
}

impl Trigrams {
    fn collect(&mut self, folded: impl Iterator<Item = u8>) {
        let mut trigram = 0;
        for byte in folded {
            trigram = (trigram << 7 | u32::from(byte)) & ((1 << TRIGRAM_BITS) - 1);
            let (word, bit) = (&mut self.seen[trigram as usize / 64], 1 << (trigram % 64));
            if *word & bit == 0 {
                *word |= bit;
                self.distinct.push(trigram);
            }
        }
        self.distinct.iter().for_each(|&trigram| self.seen[trigram as usize / 64] = 0);
    }
}

impl Tokenizer for Trigrams {
    type TokenStream<'a> = TrigramStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TrigramStream<'a> {
        if text.is_ascii() {
            self.collect(text.bytes().map(|byte| byte.to_ascii_lowercase()));
        } else {
            self.collect(text.chars().map(fold));
        }
        TrigramStream { distinct: self.distinct.drain(..), token: &mut self.token }
    }
}

impl TokenStream for TrigramStream<'_> {
    fn advance(&mut self) -> bool {
        let bytes = self
            .distinct
            .by_ref()
            .map(|trigram| [14, 7, 0].map(|shift| (trigram >> shift) as u8 & 0x7f));
        let Some(trigram) = bytes.into_iter().find(|bytes| !bytes.contains(&b'\n')) else {
            return false;
        };
        self.token.text.clear();
        self.token.text.extend(trigram.map(char::from));
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
