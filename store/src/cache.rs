//! What is costly to load from a blob, shared between threads, snapshots and projects.

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::time::{Duration, Instant};

use lru::LruCache;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use tdgrok_tablegen::Cancellation;

use crate::blob::BlobId;
use crate::error::{Error, Result};
use crate::loading_thread;

const DEFAULT_CAPACITY: usize = 400 << 20;
/// Every value counts as at least this large, which bounds their number too.
const SMALLEST_WEIGHT: usize = 256 << 10;
/// How long a large load waits for values in use to be let go. Its own request may be what holds
/// them, so then it goes ahead.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
const WAITING_STEP: Duration = Duration::from_millis(5);

/// The least recently used go first, but none that is in use, since dropping it would free nothing.
/// Blobs are named by content, so a root that an edit did not reach stays loaded from one snapshot
/// to the next.
pub(crate) struct Cache {
    slots: Mutex<LruCache<(Key, TypeId), Arc<Slot>>>,
    /// In bytes. The last value loaded is kept whatever its size.
    capacity: usize,
    release: fn(),
    loading_large: Mutex<()>,
}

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
    pub(crate) fn new(capacity: usize, release: fn()) -> Cache {
        let slots = Mutex::new(LruCache::unbounded());
        Cache { slots, capacity, release, loading_large: Mutex::default() }
    }

    /// `load` gives the value and about how many bytes it takes.
    pub(crate) fn get_or_load<T: Any + Send + Sync>(
        &self,
        key: Key,
        load: impl FnOnce() -> Result<(T, usize)>,
    ) -> Result<Arc<T>> {
        let key = (key, TypeId::of::<T>());
        let slot = Arc::clone(self.slots.lock().get_or_insert_ref(&key, Arc::default));
        let loaded = slot.get_or_try_init(|| -> Result<Weighed> {
            // Clients choose some of the keys, so an empty slot must not stay behind.
            let (value, bytes) = load().inspect_err(|_| _ = self.slots.lock().pop(&key))?;
            let bytes = bytes.max(SMALLEST_WEIGHT);
            self.make_room(bytes);
            Ok(Weighed { value: Arc::new(value), bytes })
        })?;
        Ok(Arc::clone(&loaded.value).downcast().expect("its type is part of its key"))
    }

    pub(crate) fn retain(&self, is_wanted: impl Fn(&BlobId) -> bool) {
        self.slots.lock().retain(|(key, _), _| is_wanted(&key.blob));
    }

    /// Loading takes more memory than the value, so large ones take turns, and room is made first.
    pub(crate) fn load_large<T: Send + 'static>(
        &self,
        bytes: usize,
        load: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let (_turn, start) = (self.loading_large.lock(), Instant::now());
        let cancellation = Cancellation::current();
        // A root may be too large to fit beside anything, so half the cache in use is always allowed.
        let most_held = self.capacity.saturating_sub(bytes).max(self.capacity / 2);
        while self.make_room(bytes) > most_held && start.elapsed() < LONGEST_WAIT {
            std::thread::sleep(WAITING_STEP);
        }
        if cancellation.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let release = self.release;
        Ok(loading_thread::run(move || {
            release();
            let loaded = load();
            release();
            loaded
        }))
    }

    /// Gives the bytes that are still held.
    fn make_room(&self, bytes: usize) -> usize {
        let mut slots = self.slots.lock();
        let mut held: usize = slots.iter().filter_map(|(_, it)| Some(it.get()?.bytes)).sum();
        let is_unused =
            |slot: &Slot| slot.get().is_some_and(|it| Arc::strong_count(&it.value) == 1);
        // Dropping a value can leave another unused, so each search starts again from the oldest.
        while held + bytes > self.capacity
            && let Some((key, _)) = slots.iter().rfind(|(_, slot)| is_unused(slot))
        {
            let key = key.clone();
            held -= slots.pop(&key).and_then(|slot| Some(slot.get()?.bytes)).unwrap_or(0).min(held);
        }
        held
    }
}

impl Default for Cache {
    fn default() -> Self {
        Cache::new(DEFAULT_CAPACITY, || {})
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
                Ok(((), DEFAULT_CAPACITY / 2))
            };
            cache.get_or_load(Key::of(&BlobId::of(name.as_bytes())), load).unwrap();
            loaded
        };
        let loads = ["a", "b", "a", "c", "a", "b"].map(was_loaded);
        assert_eq!(loads, [true, true, false, true, false, true]);
    }

    #[test]
    fn a_value_in_use_stays_and_is_counted() {
        let cache = Cache::default();
        let load = |name: &str| {
            cache.get_or_load(Key::of(&BlobId::of(name.as_bytes())), || {
                Ok(((), DEFAULT_CAPACITY / 2))
            })
        };
        let held = load("a").unwrap();
        ["b", "c", "d"].into_iter().for_each(|name| drop(load(name)));
        assert!(Arc::ptr_eq(&held, &load("a").unwrap()));
        assert_eq!(cache.make_room(0), DEFAULT_CAPACITY);
    }

    #[test]
    fn a_failed_load_leaves_nothing_behind() {
        let cache = Cache::default();
        let fail = || Err::<((), usize), _>(crate::Error::Invalid("no such CPU".into()));
        let error = cache.get_or_load(Key::of(&BlobId::of(b"a")), fail).unwrap_err();
        assert_eq!((error.to_string().as_str(), cache.slots.lock().len()), ("no such CPU", 0));
    }
}
