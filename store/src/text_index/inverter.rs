//! From runs of text to the runs that have each term.
//!
//! Tantivy's own writer looks every term of every document up in one hash table. Trigrams are few
//! enough to index an array, and most repeats within a run can be dropped at once, so this is about
//! five times faster.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::tokens::{TRIGRAM_BITS, fold, next_trigram, trigram_bytes, words};

/// A run's number within one segment.
pub(super) type Document = u32;

pub(super) struct Inverter {
    count: Document,
    words: FxHashMap<SmallVec<[u8; 24]>, SmallVec<[Document; 4]>>,
    /// For each possible trigram, one more than its position in `trigrams`, or 0.
    positions: Vec<u32>,
    trigrams: Vec<(u32, Vec<Document>)>,
    /// One bit for each possible trigram. It is all clear between runs.
    seen: Vec<u64>,
    distinct: Vec<u32>,
    lower_case: String,
}

impl Inverter {
    pub(super) fn new() -> Inverter {
        Inverter {
            count: 0,
            words: FxHashMap::default(),
            positions: vec![0; 1 << TRIGRAM_BITS],
            trigrams: Vec::new(),
            seen: vec![0; (1 << TRIGRAM_BITS) / 64],
            distinct: Vec::new(),
            lower_case: String::new(),
        }
    }

    pub(super) fn add(&mut self, run: &str) {
        let document = self.count;
        self.count += 1;
        let mut text = std::mem::take(&mut self.lower_case);
        run.clone_into(&mut text);
        text.make_ascii_lowercase();
        for word in words(&text).map(str::as_bytes) {
            match self.words.get_mut(word) {
                Some(documents) if documents.last() == Some(&document) => {}
                Some(documents) => documents.push(document),
                None => _ = self.words.insert(word.into(), SmallVec::from_slice(&[document])),
            }
        }
        if text.is_ascii() {
            self.add_trigrams(document, text.as_bytes());
        } else {
            self.add_trigrams(document, &Vec::from_iter(text.chars().map(fold)));
        }
        self.lower_case = text;
    }

    /// The words come in order.
    pub(super) fn words(&self) -> impl Iterator<Item = (&[u8], &[Document])> {
        let mut words: Vec<_> =
            self.words.iter().map(|(word, all)| (&word[..], &all[..])).collect();
        // Most comparisons end within the first bytes, and so need not follow the pointers.
        words.sort_by_cached_key(|&(word, _)| {
            let start: [u8; 8] = std::array::from_fn(|at| word.get(at).copied().unwrap_or(0));
            (u64::from_be_bytes(start), word)
        });
        words.into_iter()
    }

    /// The trigrams come in order.
    pub(super) fn trigrams(&self) -> impl Iterator<Item = ([u8; 3], &[Document])> {
        let mut trigrams: Vec<_> = self.trigrams.iter().map(|(it, all)| (*it, &all[..])).collect();
        trigrams.sort_unstable_by_key(|&(trigram, _)| trigram);
        trigrams.into_iter().filter_map(|(trigram, all)| Some((trigram_bytes(trigram)?, all)))
    }

    fn add_trigrams(&mut self, document: Document, folded: &[u8]) {
        // Whether a trigram is new cannot be predicted, so this loop has no branch on it.
        self.distinct.resize(self.distinct.len().max(folded.len()), 0);
        let (mut trigram, mut count) = (0, 0);
        for &byte in folded {
            trigram = next_trigram(trigram, byte);
            let (word, bit) = (&mut self.seen[trigram as usize / 64], 1 << (trigram % 64));
            self.distinct[count] = trigram;
            count += usize::from(*word & bit == 0);
            *word |= bit;
        }
        for &trigram in &self.distinct[..count] {
            self.seen[trigram as usize / 64] = 0;
            let position = &mut self.positions[trigram as usize];
            if *position == 0 {
                self.trigrams.push((trigram, Vec::new()));
                *position = self.trigrams.len() as u32;
            }
            self.trigrams[*position as usize - 1].1.push(document);
        }
    }
}
