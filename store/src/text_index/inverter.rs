//! From runs of text to the runs that have each term.
//!
//! Tantivy's own writer looks every term of every document up in one hash table. Trigrams are few
//! enough to index an array, and most repeats within a run can be dropped at once, so this is
//! several times faster.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::tokens::{TRIGRAM_BITS, fold, next_trigram, set_bits, trigram_bytes, words};

/// A run's number within one segment.
pub(super) type Document = u32;

/// Each number stands for this many documents in a row, one to a bit.
const BLOCK: Document = u64::BITS;
/// A run's distinct words mostly fit in a table of this size.
const RECENT_WORDS: usize = 1 << 12;

pub(super) struct Inverter {
    count: Document,
    words: FxHashMap<SmallVec<[u8; 24]>, SmallVec<[Document; 4]>>,
    /// Hashes of words of the current run, each at a place that it chooses.
    recent_words: Vec<u64>,
    /// For each possible trigram, its position in `trigrams` and in `masks`, or 0.
    positions: Vec<u32>,
    /// Each trigram, and for each block that has it the block's first document and its mask.
    trigrams: Vec<(u32, Vec<(Document, u64)>)>,
    /// The documents of the current block that have each trigram.
    masks: Vec<u64>,
    lower_case: String,
}

impl Inverter {
    pub(super) fn new() -> Inverter {
        Inverter {
            count: 0,
            words: FxHashMap::default(),
            recent_words: vec![0; RECENT_WORDS],
            positions: vec![0; 1 << TRIGRAM_BITS],
            trigrams: vec![Default::default()],
            masks: vec![0],
            lower_case: String::new(),
        }
    }

    pub(super) fn add(&mut self, run: &str) {
        if self.count.is_multiple_of(BLOCK) {
            self.end_block();
        }
        let mut text = std::mem::take(&mut self.lower_case);
        run.clone_into(&mut text);
        text.make_ascii_lowercase();
        self.add_words(&text);
        if text.is_ascii() {
            self.add_trigrams(text.as_bytes());
        } else {
            self.add_trigrams(&Vec::from_iter(text.chars().map(fold)));
        }
        self.lower_case = text;
        self.count += 1;
    }

    /// The words come in order.
    pub(super) fn words(&self) -> impl Iterator<Item = (&[u8], &[Document])> {
        let mut words: Vec<_> =
            self.words.iter().map(|(word, all)| (&word[..], &all[..])).collect();
        // Most comparisons end within the first bytes, and so need not follow the pointers.
        words.sort_by_cached_key(|&(word, _)| {
            let start: [u8; 16] = std::array::from_fn(|at| word.get(at).copied().unwrap_or(0));
            (u128::from_be_bytes(start), word)
        });
        words.into_iter()
    }

    /// The trigrams come in order. No run may be added after this.
    pub(super) fn trigrams(
        &mut self,
    ) -> impl Iterator<Item = ([u8; 3], impl Iterator<Item = Document>)> {
        self.end_block();
        self.trigrams[1..].sort_unstable_by_key(|&(trigram, _)| trigram);
        let documents =
            |&(first, mask): &(Document, u64)| set_bits(mask).map(move |bit| first + bit);
        let trigrams = self.trigrams[1..].iter();
        trigrams.filter_map(move |(it, blocks)| {
            Some((trigram_bytes(*it)?, blocks.iter().flat_map(documents)))
        })
    }

    fn add_words(&mut self, text: &str) {
        let document = self.count;
        for word in words(text).map(str::as_bytes) {
            let hash = xxh3_64(word) ^ u64::from(document);
            if std::mem::replace(&mut self.recent_words[(hash >> 32) as usize % RECENT_WORDS], hash)
                == hash
            {
                continue;
            }
            match self.words.get_mut(word) {
                Some(documents) if documents.last() == Some(&document) => {}
                Some(documents) => documents.push(document),
                None => _ = self.words.insert(word.into(), SmallVec::from_slice(&[document])),
            }
        }
    }

    fn add_trigrams(&mut self, folded: &[u8]) {
        let (mut trigram, bit) = (0, 1 << (self.count % BLOCK));
        let positions = &mut self.positions[..1 << TRIGRAM_BITS];
        for &byte in folded {
            trigram = next_trigram(trigram, byte);
            let position = &mut positions[trigram as usize];
            if *position == 0 {
                *position = self.masks.len() as u32;
                self.trigrams.push((trigram, Vec::new()));
                self.masks.push(0);
            }
            self.masks[*position as usize] |= bit;
        }
    }

    fn end_block(&mut self) {
        let first = self.count.saturating_sub(1) / BLOCK * BLOCK;
        for (mask, (_, blocks)) in self.masks.iter_mut().zip(&mut self.trigrams) {
            if *mask != 0 {
                blocks.push((first, std::mem::take(mask)));
            }
        }
    }
}
