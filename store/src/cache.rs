//! Values that are costly to load and shared between threads.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};

use lru::LruCache;

use crate::blob::BlobId;
use crate::error::Result;

/// How many bytes of decoded blobs are kept. The last one used is kept whatever its size.
const CAPACITY: usize = 400 << 20;

/// A mutex over data that a panic cannot leave half changed.
#[derive(Default)]
pub(crate) struct Guarded<T>(Mutex<T>);

/// Loaded on first use, by one thread while the others wait. A failure is not remembered.
pub(crate) struct Lazy<T> {
    value: OnceLock<T>,
    loading: Guarded<()>,
}

/// Decoded blobs; the least recently used go first. Blobs are named by content, so a root that an
/// edit did not reach stays loaded from one snapshot to the next.
pub(crate) struct Cache(Guarded<LruCache<CacheKey, Arc<Lazy<Weighed>>>>);

/// A blob, and how many of its records are wanted.
pub(crate) type CacheKey = (BlobId, usize);

struct Weighed {
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
}

impl<T> Guarded<T> {
    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        match self.0.try_lock() {
            Ok(guard) => Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}

impl<T> Lazy<T> {
    pub(crate) fn get_or_load(&self, load: impl FnOnce() -> Result<T>) -> Result<&T> {
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        let _loading = self.loading.lock();
        match self.value.get() {
            Some(value) => Ok(value),
            None => load().map(|value| self.value.get_or_init(|| value)),
        }
    }
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Lazy { value: OnceLock::new(), loading: Guarded::default() }
    }
}

impl Cache {
    /// `load` gives the value and about how many bytes it takes.
    pub(crate) fn get_or_load<T: Any + Send + Sync>(
        &self,
        key: CacheKey,
        load: impl FnOnce() -> Result<(T, usize)>,
    ) -> Result<Arc<T>> {
        let slot = Arc::clone(self.0.lock().get_or_insert(key, Arc::default));
        let loaded = slot.get_or_load(|| {
            let (value, bytes) = load()?;
            self.make_room(&slot, bytes);
            Ok(Weighed { value: Arc::new(value), bytes })
        })?;
        Ok(Arc::clone(&loaded.value).downcast().expect("a blob is always read as one type"))
    }

    fn make_room(&self, newcomer: &Arc<Lazy<Weighed>>, bytes: usize) {
        let mut entries = self.0.lock();
        let mut total = bytes;
        let evicted: Vec<CacheKey> = (entries.iter())
            .filter(|(_, slot)| {
                total += slot.value.get().map_or(0, |loaded| loaded.bytes);
                total > CAPACITY && !Arc::ptr_eq(slot, newcomer)
            })
            .map(|(key, _)| key.clone())
            .collect();
        for key in evicted {
            entries.pop(&key);
        }
    }
}

impl Default for Cache {
    fn default() -> Self {
        Cache(Guarded(Mutex::new(LruCache::unbounded())))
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
            cache.get_or_load((BlobId::of(name.as_bytes()), 0), load).unwrap();
            loaded
        };
        let loads = ["a", "b", "a", "c", "a", "b"].map(was_loaded);
        assert_eq!(loads, [true, true, false, true, false, true]);
    }
}
