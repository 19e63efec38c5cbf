//! Tables that stay in their stored form until they are used.
//!
//! AMDGPU's model is several megabytes, and one instruction needs little of it. These types keep
//! slices of the bytes that they were read from, so reading the model copies and decodes none of
//! them.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut, Index};
use std::sync::OnceLock;

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const ITEMS_IN_BLOCK: usize = 128;

/// Bytes that share the memory of those that [`read`] was given.
#[derive(Clone, Default)]
pub(crate) struct Shared(Bytes);

/// Many strings of bytes, end to end.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Pieces {
    bytes: Shared,
    /// It holds a little-endian `u32` for each piece.
    ends: Shared,
}

/// A value that is decoded whole on first use.
pub(crate) struct Lazy<T> {
    stored: Shared,
    value: OnceLock<T>,
}

/// A list whose items are each decoded on first use.
pub(crate) struct LazyList<T> {
    /// Each is the [`Pieces`] of a block of items, compressed.
    stored: Pieces,
    blocks: Box<[OnceLock<Pieces>]>,
    items: Box<[OnceLock<T>]>,
}

thread_local! {
    /// What is being read. Serde has no way to pass the owner of borrowed bytes along.
    static SOURCE: RefCell<Bytes> = RefCell::default();
}

pub(crate) fn write(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every part of the model has a known length")
}

/// The same for a part that is decoded whole, beside which unpacking it takes little time.
pub(crate) fn write_compressed(value: &impl Serialize) -> Vec<u8> {
    zstd::bulk::compress(&write(value), 1).expect("the buffer is as large as zstd's bound")
}

pub(crate) fn read_compressed<T: DeserializeOwned>(source: &[u8]) -> Option<T> {
    let size = zstd::zstd_safe::get_frame_content_size(source).ok()??;
    read(&Shared::new(zstd::bulk::decompress(source, size.try_into().ok()?).ok()?)).ok()
}

pub(crate) fn read<T: DeserializeOwned>(source: &Shared) -> postcard::Result<T> {
    let outer = SOURCE.replace(source.0.clone());
    let value = postcard::from_bytes(source);
    SOURCE.set(outer);
    value
}

impl Shared {
    pub(crate) fn new(owner: impl AsRef<[u8]> + Send + 'static) -> Shared {
        Shared(Bytes::from_owner(owner))
    }
}

impl Deref for Shared {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Serialize for Shared {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self)
    }
}

impl<'de> Deserialize<'de> for Shared {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let source = SOURCE.with_borrow(Bytes::clone);
        if source.is_empty() {
            return Vec::<u8>::deserialize(deserializer).map(Shared::new);
        }
        <&[u8]>::deserialize(deserializer).map(|part| Shared(source.slice_ref(part)))
    }
}

impl Pieces {
    pub(crate) fn len(&self) -> usize {
        self.ends.len() / size_of::<u32>()
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &[u8] {
        let end = |index: usize| u32::from_le_bytes(self.ends.as_chunks().0[index]) as usize;
        &self.bytes[index.checked_sub(1).map_or(0, end)..end(index)]
    }
}

impl FromIterator<Vec<u8>> for Pieces {
    fn from_iter<I: IntoIterator<Item = Vec<u8>>>(pieces: I) -> Self {
        let (mut bytes, mut ends) = (Vec::new(), Vec::new());
        for piece in pieces {
            bytes.extend(piece);
            ends.extend((bytes.len() as u32).to_le_bytes());
        }
        Pieces { bytes: Shared::new(bytes), ends: Shared::new(ends) }
    }
}

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Lazy { stored: Shared::default(), value: value.into() }
    }
}

impl<T: Default> Default for Lazy<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T: DeserializeOwned> Deref for Lazy<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.get_or_init(|| read_compressed(&self.stored).expect("this version wrote it"))
    }
}

impl<T: DeserializeOwned> DerefMut for Lazy<T> {
    fn deref_mut(&mut self) -> &mut T {
        _ = Lazy::deref(self);
        self.value.get_mut().expect("it has just been decoded")
    }
}

impl<'a, T: DeserializeOwned> IntoIterator for &'a Lazy<Vec<T>> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Serialize + DeserializeOwned> Serialize for Lazy<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&write_compressed(&**self))
    }
}

impl<'de, T> Deserialize<'de> for Lazy<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Lazy { stored: Shared::deserialize(deserializer)?, value: OnceLock::new() })
    }
}

impl<T> LazyList<T> {
    fn new((stored, count): (Pieces, usize)) -> Self {
        let blocks = (0..stored.len()).map(|_| OnceLock::new()).collect();
        LazyList { items: (0..count).map(|_| OnceLock::new()).collect(), blocks, stored }
    }
}

impl<T> Default for LazyList<T> {
    fn default() -> Self {
        LazyList::new(Default::default())
    }
}

impl<T: Serialize> FromIterator<T> for LazyList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: Vec<T> = items.into_iter().collect();
        let block = |items: &[T]| write_compressed(&items.iter().map(write).collect::<Pieces>());
        LazyList::new((items.chunks(ITEMS_IN_BLOCK).map(block).collect(), items.len()))
    }
}

impl<T: DeserializeOwned> Index<usize> for LazyList<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        let (block, wrote) = (index / ITEMS_IN_BLOCK, "this version wrote it");
        self.items[index].get_or_init(|| {
            let unpack = || read_compressed(self.stored.get(block)).expect(wrote);
            postcard::from_bytes(self.blocks[block].get_or_init(unpack).get(index % ITEMS_IN_BLOCK))
                .expect(wrote)
        })
    }
}

impl<T> Serialize for LazyList<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.stored, self.items.len()).serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for LazyList<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer).map(LazyList::new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Tables = (Lazy<Vec<u32>>, LazyList<String>);

    #[test]
    fn tables_share_their_source_and_decode_only_what_is_used() {
        let written: Tables =
            (vec![1, 300].into(), ["", "b"].map(String::from).into_iter().collect());
        let source = Shared::new(write(&written));
        let (numbers, names): Tables = read(&source).unwrap();
        assert!(source.as_ptr_range().contains(&numbers.stored.as_ptr()));
        assert_eq!(names[1], "b");
        assert!(numbers.value.get().is_none() && names.items[0].get().is_none());
        assert_eq!((&*numbers, names[0].as_str()), (&vec![1, 300], ""));

        let (numbers, names): Tables = postcard::from_bytes(&source).unwrap();
        assert_eq!((&*numbers, names[1].as_str()), (&vec![1, 300], "b"));
    }
}
