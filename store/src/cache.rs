//! What is costly to load from a blob, shared between threads, snapshots and projects.

use std::any::{Any, TypeId};
use std::sync::Arc;

use lru::LruCache;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use crate::blob::BlobId;
use crate::error::Result;

/// How many bytes are kept. The last value used is kept whatever its size.
const CAPACITY: usize = 400 << 20;

/// The least recently used go first. Blobs are named by content, so a root that an edit did not
/// reach stays loaded from one snapshot to the next.
pub(crate) struct Cache(Mutex<LruCache<Key, Arc<Slot>>>);

/// A blob, how many of its records are wanted, and what is made of them.
type Key = (BlobId, usize, TypeId);

/// Filled by one thread while the others wait. A failure is not remembered.
type Slot = OnceCell<Weighed>;

struct Weighed {
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
}

impl Cache {
    /// `load` gives the value and about how many bytes it takes.
    pub(crate) fn get_or_load<T: Any + Send + Sync>(
        &self,
        blob: &BlobId,
        records: usize,
        load: impl FnOnce() -> Result<(T, usize)>,
    ) -> Result<Arc<T>> {
        let key = (blob.clone(), records, TypeId::of::<T>());
        let slot = Arc::clone(self.0.lock().get_or_insert(key, Arc::default));
        let loaded = slot.get_or_try_init(|| -> Result<Weighed> {
            let (value, bytes) = load()?;
            self.make_room(&slot, bytes);
            Ok(Weighed { value: Arc::new(value), bytes })
        })?;
        Ok(Arc::clone(&loaded.value).downcast().expect("its type is part of its key"))
    }

    pub(crate) fn retain(&self, is_wanted: impl Fn(&BlobId) -> bool) {
        self.0.lock().retain(|(blob, ..), _| is_wanted(blob));
    }

    fn make_room(&self, newcomer: &Arc<Slot>, bytes: usize) {
        let mut total = bytes;
        // This visits the most recently used first.
        self.0.lock().retain(|_, slot| {
            total += slot.get().map_or(0, |loaded| loaded.bytes);
            total <= CAPACITY || Arc::ptr_eq(slot, newcomer)
        });
    }
}

impl Default for Cache {
    fn default() -> Self {
        Cache(Mutex::new(LruCache::unbounded()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evicts_the_least_recently_used() {
        let cache = Cache::default();
        let was_loaded = |name: &str| {
            let mut loaded = false;
            let load = || {
                loaded = true;
                Ok(((), CAPACITY / 2))
            };
            cache.get_or_load(&BlobId::of(name.as_bytes()), 0, load).unwrap();
            loaded
        };
        let loads = ["a", "b", "a", "c", "a", "b"].map(was_loaded);
        assert_eq!(loads, [true, true, false, true, false, true]);
    }
}
