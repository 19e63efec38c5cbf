//! Values that are built once and then shared.

use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

pub(crate) struct Memo<K, V> {
    known: Mutex<FxHashMap<K, V>>,
    limit: usize,
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub(crate) fn new() -> Self {
        Memo::with_limit(usize::MAX)
    }

    /// Makes a memo that starts afresh when it is full, for keys that users choose.
    pub(crate) fn with_limit(limit: usize) -> Self {
        Memo { known: Mutex::default(), limit }
    }

    /// `build` runs under the lock, so it may use other memos but not this one.
    pub(crate) fn get(&self, key: K, build: impl FnOnce(&K) -> V) -> V {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() == self.limit && !known.contains_key(&key) {
            known.clear();
        }
        known.entry(key).or_insert_with_key(build).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::Memo;

    #[test]
    fn keeps_values_until_it_is_full() {
        let memo = Memo::with_limit(2);
        let answers = [(1, 'a'), (2, 'b'), (1, 'c'), (3, 'd'), (1, 'e')];
        let answers = answers.map(|(key, value)| memo.get(key, |_| value));
        assert_eq!(answers, ['a', 'b', 'a', 'd', 'e']);
    }
}
