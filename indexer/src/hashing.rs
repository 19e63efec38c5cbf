//! Hashes by which one index tells what is the same as in the last.

use std::hash::Hash;

use xxhash_rust::xxh3::Xxh3Default;

pub(crate) fn hash_of(value: &impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest()
}
