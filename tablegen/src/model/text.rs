//! Interned strings.

use std::hash::Hasher;
use std::ops::{Index, Range};

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use serde::Deserialize;

use crate::table::{Id, id};

id!(
    /// A string of one evaluation. `Records::text` spells it.
    pub Text
);

#[derive(Clone, Default, Deserialize)]
pub(crate) struct Texts {
    bytes: String,
    ends: Vec<u32>,
    #[serde(skip)]
    table: HashTable<(u32, Text)>,
}

impl Texts {
    pub(crate) fn get(&self, string: &str) -> Option<Text> {
        self.find(hash(string), string)
    }

    pub(crate) fn intern(&mut self, string: &str) -> Text {
        let hash = hash(string);
        self.find(hash, string).unwrap_or_else(|| {
            self.bytes.push_str(string);
            self.add(hash)
        })
    }

    pub(crate) fn concat(&mut self, left: Text, right: Text) -> Text {
        let start = self.bytes.len();
        self.bytes.extend_from_within(self.range(left));
        self.bytes.extend_from_within(self.range(right));
        let hash = hash(&self.bytes[start..]);
        let known = self.find(hash, &self.bytes[start..]);
        known.inspect(|_| self.bytes.truncate(start)).unwrap_or_else(|| self.add(hash))
    }

    #[inline]
    pub(crate) fn length(&self, text: Text) -> usize {
        self.range(text).len()
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Adds a text that was stored. [`Self::index`] must follow.
    pub(super) fn restore(&mut self, string: &str) {
        self.bytes.push_str(string);
        self.ends.push(self.bytes.len() as u32);
    }

    pub(crate) fn heap_size(&self) -> usize {
        self.bytes.len() + size_of_val(self.ends.as_slice()) + self.table.allocation_size()
    }

    /// Makes the lookup table of texts that were loaded.
    pub(super) fn index(&mut self) {
        self.table.reserve(self.ends.len() - self.table.len(), |entry| widen(entry.0));
        for text in (self.table.len()..self.ends.len()).map(Text::new) {
            let hash = hash(&self[text]);
            self.table.insert_unique(widen(hash), (hash, text), |entry| widen(entry.0));
        }
    }

    #[inline]
    fn range(&self, text: Text) -> Range<usize> {
        let start = text.index().checked_sub(1).map_or(0, |previous| self.ends[previous]);
        start as usize..self.ends[text.index()] as usize
    }

    #[inline]
    fn find(&self, hash: u32, string: &str) -> Option<Text> {
        let is_same = |&(other, text): &(u32, Text)| {
            other == hash && &self.bytes.as_bytes()[self.range(text)] == string.as_bytes()
        };
        self.table.find(widen(hash), is_same).map(|entry| entry.1)
    }

    /// Names the bytes after the last text.
    fn add(&mut self, hash: u32) -> Text {
        let text = Text::new(self.ends.len());
        self.ends.push(self.bytes.len() as u32);
        self.table.insert_unique(widen(hash), (hash, text), |entry| widen(entry.0));
        text
    }
}

impl Index<Text> for Texts {
    type Output = str;

    #[inline]
    fn index(&self, text: Text) -> &str {
        &self.bytes[self.range(text)]
    }
}

#[inline]
fn hash(string: &str) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(string.as_bytes());
    hasher.finish() as u32
}

/// Tables keep 32 bits of each hash so that growing them reads nothing else; they use both ends
/// of a 64-bit one.
#[inline]
pub(super) fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
