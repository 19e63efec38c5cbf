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
/// Every value counts as at least this large, which bounds their number too.
const SMALLEST_WEIGHT: usize = 256 << 10;

/// The least recently used go first. Blobs are named by content, so a root that an edit did not
/// reach stays loaded from one snapshot to the next.
pub(crate) struct Cache(Mutex<LruCache<(Key, TypeId), Arc<Slot>>>);

/// What a value is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    blob: BlobId,
    /// How many of the blob's records are used.
    records: usize,
    /// Whatever else the value depends on.
    variant: String,
}

/// One thread fills it while the others wait.
type Slot = OnceCell<Weighed>;

struct Weighed {
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
}

impl Key {
    pub(crate) fn of(blob: &BlobId) -> Key {
        Key { blob: blob.clone(), records: 0, variant: String::new() }
    }

    pub(crate) fn part(self, records: usize, variant: String) -> Key {
        Key { records, variant, ..self }
    }
}

impl Cache {
    /// `load` gives the value and about how many bytes it takes.
    pub(crate) fn get_or_load<T: Any + Send + Sync>(
        &self,
        key: Key,
        load: impl FnOnce() -> Result<(T, usize)>,
    ) -> Result<Arc<T>> {
        let key = (key, TypeId::of::<T>());
        let slot = Arc::clone(self.0.lock().get_or_insert_ref(&key, Arc::default));
        let loaded = slot.get_or_try_init(|| -> Result<Weighed> {
            // Clients choose some of the keys, so an empty slot must not stay behind.
            let (value, bytes) = load().inspect_err(|_| _ = self.0.lock().pop(&key))?;
            let bytes = bytes.max(SMALLEST_WEIGHT);
            self.make_room(&slot, bytes);
            Ok(Weighed { value: Arc::new(value), bytes })
        })?;
        Ok(Arc::clone(&loaded.value).downcast().expect("its type is part of its key"))
    }

    pub(crate) fn retain(&self, is_wanted: impl Fn(&BlobId) -> bool) {
        self.0.lock().retain(|(key, _), _| is_wanted(&key.blob));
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
            cache.get_or_load(Key::of(&BlobId::of(name.as_bytes())), load).unwrap();
            loaded
        };
        let loads = ["a", "b", "a", "c", "a", "b"].map(was_loaded);
        assert_eq!(loads, [true, true, false, true, false, true]);
    }

    #[test]
    fn a_failed_load_leaves_nothing_behind() {
        let cache = Cache::default();
        let fail = || Err::<((), usize), _>(crate::Error::Invalid("no such CPU".into()));
        let error = cache.get_or_load(Key::of(&BlobId::of(b"a")), fail).unwrap_err();
        assert_eq!((error.to_string().as_str(), cache.0.lock().len()), ("no such CPU", 0));
    }
}
