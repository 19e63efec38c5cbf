//! Values that are built once and then shared.

use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

pub(super) struct Pool<K, V: ?Sized>(Mutex<FxHashMap<K, Arc<V>>>);

impl<K: Eq + Hash, V: ?Sized> Pool<K, V> {
    pub(super) fn new() -> Self {
        Self(Mutex::default())
    }

    /// `build` must not use this pool.
    pub(super) fn get_or_build(&self, key: K, build: impl FnOnce() -> Arc<V>) -> Arc<V> {
        let mut values = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(values.entry(key).or_insert_with(build))
    }
}
