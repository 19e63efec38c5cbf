//! Finds interned things by their hashes.
//!
//! The tables of a large target outgrow the processor's caches, so a lookup costs what it misses.
//! This one keeps each hash beside its id and so misses once, where a general table misses twice.

/// Open addressing, at most five eighths full. The top bits of a hash choose its place, so growing
/// the table reads and writes it in order.
#[derive(Clone)]
pub(super) struct Lookup<I> {
    entries: Vec<(u32, Option<I>)>,
    len: usize,
}

const SMALLEST: usize = 64;
/// Hashes that differ only in this many low bits get neighbouring places.
pub(super) const NEIGHBOUR_BITS: u32 = 3;

impl<I> Default for Lookup<I> {
    fn default() -> Self {
        Self { entries: Vec::new(), len: 0 }
    }
}

impl<I: Copy> Lookup<I> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn find(&self, hash: u32, is_it: impl Fn(I) -> bool) -> Option<I> {
        let mut at = self.place(hash);
        loop {
            let (other, id) = *self.entries.get(at)?;
            let id = id?;
            if other == hash && is_it(id) {
                return Some(id);
            }
            at = (at + 1) & (self.entries.len() - 1);
        }
    }

    #[inline]
    pub(super) fn insert(&mut self, hash: u32, id: I) {
        self.len += 1;
        self.reserve(self.len);
        self.put(hash, id);
    }

    /// Makes room for this many in all.
    #[inline]
    pub(super) fn reserve(&mut self, count: usize) {
        if count * 8 > self.entries.len() * 5 {
            self.grow(count);
        }
    }

    pub(super) fn heap_size(&self) -> usize {
        size_of_val(self.entries.as_slice())
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        let size = (count * 8).div_ceil(5).next_power_of_two().max(SMALLEST);
        for (hash, id) in std::mem::replace(&mut self.entries, vec![(0, None); size]) {
            id.into_iter().for_each(|id| self.put(hash, id));
        }
    }

    #[inline]
    fn put(&mut self, hash: u32, id: I) {
        let mut at = self.place(hash);
        while self.entries[at].1.is_some() {
            at = (at + 1) & (self.entries.len() - 1);
        }
        self.entries[at] = (hash, Some(id));
    }

    #[inline]
    fn place(&self, hash: u32) -> usize {
        let place = ((u64::from(hash) * self.entries.len() as u64) >> 32) as usize;
        place ^ hash as usize & ((1 << NEIGHBOUR_BITS) - 1)
    }
}
