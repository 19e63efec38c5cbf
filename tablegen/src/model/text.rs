//! Interned strings.

use std::hash::Hasher;
use std::ops::{Index, Range};

use rustc_hash::FxHasher;
use serde::Deserialize;

use super::lookup::{Lookup, NEIGHBOUR_BITS};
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
    table: Lookup<Text>,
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
        self.intern_end(start)
    }

    pub(crate) fn numbered(&mut self, prefix: &str, number: usize) -> Text {
        let start = self.bytes.len();
        self.bytes.extend([prefix, itoa::Buffer::new().format(number)]);
        self.intern_end(start)
    }

    /// The text that the bytes from `start` on spell. They are dropped if it is known.
    fn intern_end(&mut self, start: usize) -> Text {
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
        self.bytes.len() + size_of_val(self.ends.as_slice()) + self.table.heap_size()
    }

    /// Makes the lookup table of texts that were loaded.
    pub(super) fn index(&mut self) {
        self.table.reserve(self.ends.len());
        for text in (self.table.len()..self.ends.len()).map(Text::new) {
            let hash = hash(&self[text]);
            self.table.insert(hash, text);
        }
    }

    #[inline]
    fn range(&self, text: Text) -> Range<usize> {
        let start = text.index().checked_sub(1).map_or(0, |previous| self.ends[previous]);
        start as usize..self.ends[text.index()] as usize
    }

    #[inline]
    fn find(&self, hash: u32, string: &str) -> Option<Text> {
        self.table.find(hash, |text| &self.bytes.as_bytes()[self.range(text)] == string.as_bytes())
    }

    /// Names the bytes after the last text.
    fn add(&mut self, hash: u32) -> Text {
        let text = Text::new(self.ends.len());
        self.ends.push(self.bytes.len() as u32);
        self.table.insert(hash, text);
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

/// Names that differ only in their last digit are made together, and so are kept together.
#[inline]
fn hash(string: &str) -> u32 {
    let (&last, rest) = string.as_bytes().split_last().unwrap_or((&0, &[]));
    let mut hasher = FxHasher::default();
    hasher.write(rest);
    hasher.write_u8(last >> NEIGHBOUR_BITS);
    (hasher.finish() as u32) << NEIGHBOUR_BITS | u32::from(last) & ((1 << NEIGHBOUR_BITS) - 1)
}
