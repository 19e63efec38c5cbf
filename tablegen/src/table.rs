//! Typed ids, and the tables that they index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

use serde::Deserialize;

/// A table that outgrows the first size goes straight to the second. Each doubling between them would
/// copy it to fresh pages, while room that is never written takes no memory.
const SMALL_BYTES: usize = 64 << 10;
const LARGE_BYTES: usize = 16 << 20;

pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn position(self) -> usize;
}

/// Declares a four-byte id whose `Option` is four bytes too.
macro_rules! id {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        $visibility struct $name(std::num::NonZeroU32);

        impl $name {
            /// Its position among its kind, from 0, in order of creation.
            #[inline]
            $visibility fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl $crate::table::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            fn position(self) -> usize {
                self.index()
            }
        }
    };
}
pub(crate) use id;

#[derive(Clone, Deserialize)]
pub(crate) struct Table<I, T> {
    rows: Vec<T>,
    #[serde(skip)]
    id: PhantomData<I>,
}

/// A run of items in a shared vector, which spares each owner an allocation.
#[derive(Clone, Copy, Default, Deserialize)]
pub(crate) struct Slice {
    start: u32,
    len: u32,
}

impl<I: Id, T> Table<I, T> {
    pub(crate) fn push(&mut self, row: T) -> I {
        push(&mut self.rows, row);
        I::new(self.rows.len() - 1)
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = I> + use<I, T> {
        (0..self.rows.len()).map(I::new)
    }

    pub(crate) fn rows(&self) -> &[T] {
        &self.rows
    }

    pub(crate) fn rows_mut(&mut self) -> &mut [T] {
        &mut self.rows
    }

    pub(crate) fn extend(&mut self, rows: Vec<T>) {
        extend(&mut self.rows, rows);
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.rows.truncate(len);
    }

    pub(crate) fn heap_size(&self) -> usize {
        size_of_val(self.rows())
    }
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { rows: Vec::new(), id: PhantomData }
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.rows[id.position()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.rows[id.position()]
    }
}

impl Slice {
    pub(crate) fn new(start: u32, len: u32) -> Self {
        Self { start, len }
    }

    pub(crate) fn append<T: Copy>(shared: &mut Vec<T>, items: &[T]) -> Self {
        let start = shared.len() as u32;
        make_room(shared, items.len());
        shared.extend_from_slice(items);
        Self { start, len: items.len() as u32 }
    }

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

/// Adds many rows, with no copy if they are the first.
pub(crate) fn extend<T>(rows: &mut Vec<T>, mut more: Vec<T>) {
    if rows.is_empty() { *rows = more } else { rows.append(&mut more) }
}

/// Adds a row to a table that may grow large.
#[inline]
pub(crate) fn push<T>(rows: &mut Vec<T>, row: T) {
    make_room(rows, 1);
    rows.push(row);
}

#[inline]
fn make_room<T>(rows: &mut Vec<T>, more: usize) {
    let is_full = rows.capacity() - rows.len() < more;
    if is_full && (SMALL_BYTES..LARGE_BYTES).contains(&size_of_val(rows.as_slice())) {
        rows.reserve(LARGE_BYTES / size_of::<T>() - rows.len());
    }
}
