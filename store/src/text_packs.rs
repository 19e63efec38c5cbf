//! The text of all files, each distinct text once. This layout is stored for good.
//!
//! A text's hash chooses one of the packs in `text/`, so an edit leaves most packs as they are. A
//! pack is its texts in order of hash. Each has its hash and its length, as eight little-endian
//! bytes apiece, and then a zstd frame for each of its runs.

use crate::paths::is_below;

pub(crate) const FOLDER: &str = "text";
pub(crate) const PACKS: usize = 32;
pub(crate) const HEADER_BYTES: usize = 16;

pub(crate) fn pack_of(hash: u64) -> usize {
    (hash % PACKS as u64) as usize
}

/// Its path within a snapshot. A pack that would be empty is not there.
pub(crate) fn path(pack: usize) -> String {
    format!("{FOLDER}/{pack:02}")
}

pub(crate) fn has_file(path: &str) -> bool {
    is_below(path, FOLDER)
}

pub(crate) fn header(hash: u64, length: usize) -> impl Iterator<Item = u8> {
    [hash, length as u64].into_iter().flat_map(u64::to_le_bytes)
}

/// The hash and the frames of each text in a pack.
pub(crate) fn texts(mut pack: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
    std::iter::from_fn(move || {
        let mut number = || Some(u64::from_le_bytes(pack.split_off(..8)?.try_into().ok()?));
        let (hash, length) = (number()?, number()?);
        Some((hash, pack.split_off(..usize::try_from(length).ok()?)?))
    })
}
