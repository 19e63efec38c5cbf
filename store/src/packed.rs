//! The layout of every BLOB in the graph. Values are postcard, whose integers are varints, so
//! small gaps take one byte. They are all derived data, and so are free to change.

use std::cell::RefCell;
use std::io;
use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use zstd::bulk::{Compressor, Decompressor};

use crate::model::{FileId, FileType, Role, SymbolId};

const BEFORE_PLACES: PackedPlace =
    PackedPlace { line: 0, column: 0, length: 0, role: Role::Definition };
const ROLE_BITS: u32 = 3;

/// `file_list.packed` is a compressed `Vec` of these, in order of id.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedEntry<'a> {
    pub(crate) path: &'a str,
    pub(crate) file_type: FileType,
    pub(crate) size: u64,
    pub(crate) errors: u32,
    pub(crate) hash: u64,
    /// Whether `originals` has its bytes, which differ from its text.
    pub(crate) has_original: bool,
    /// Where its first frame is in its text pack.
    pub(crate) offset: u64,
    pub(crate) runs: RunLayout,
}

/// How a text is divided into runs, each of which is one frame.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RunLayout {
    pub(crate) lines: u32,
    /// The first line of each run.
    pub(crate) starts: Vec<u32>,
    /// Where each run's frame ends, from the start of the first.
    pub(crate) frame_ends: Vec<u32>,
}

/// `links.packed` is a compressed `Vec` of these, in order of their start.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedLink {
    /// Bytes from the start of the previous link, or of the run.
    pub(crate) gap: u32,
    pub(crate) length: u32,
    pub(crate) target: PackedTarget,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum PackedTarget {
    Symbol(Role, SymbolId),
    Line(FileId, u32),
}

/// The `places` of `occurrences` and of `passes` are a `Vec` of these, in order of file.
/// A page of references decodes only
/// the files that it shows.
#[derive(Serialize, Deserialize)]
pub(crate) struct PlacesInFile<'a> {
    pub(crate) file: FileId,
    pub(crate) count: u32,
    /// This holds `count` values of [`PackedPlace`] or of [`PackedPass`], end to end.
    #[serde(serialize_with = "as_bytes")]
    pub(crate) places: &'a [u8],
}

/// See [`pack_places`].
#[derive(Clone, Copy)]
pub(crate) struct PackedPlace {
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) length: u32,
    pub(crate) role: Role,
}

/// Where a passed value is written. Its text is read from the file.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedPass {
    /// Lines from the previous pass, or from line 0.
    pub(crate) line_gap: u32,
    pub(crate) column: u32,
    /// How much of the value is on the last of its lines that is shown.
    pub(crate) last_line_bytes: u32,
    pub(crate) detail: Option<PassDetail>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct PassDetail {
    pub(crate) more_lines: u32,
    pub(crate) is_cut: bool,
    pub(crate) forwards: Option<SymbolId>,
}

/// `hierarchy.packed`, compressed: for each symbol, those that derive from it directly.
///
/// A class such as `Instruction` has 250,000 instances, too many to gather with recursive SQL.
#[derive(Serialize, Deserialize)]
pub(crate) struct Hierarchy {
    /// These are sorted by `base` and then by `descent`, for binary search.
    pub(crate) branches: Vec<Branch>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Branch {
    pub(crate) base: SymbolId,
    pub(crate) descent: Descent,
    /// These are in order of id.
    #[serde(serialize_with = "as_gaps", deserialize_with = "sum_gaps")]
    pub(crate) derived: Vec<SymbolId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Descent {
    /// A class of a class, or a multiclass of a multiclass.
    Child,
    /// A `def` of a class, written once to make many records.
    Template,
    /// A record of a class or of such a `def`.
    Record,
    /// A `defm` of a multiclass.
    Defm,
    /// A field declared again.
    Override,
}

thread_local! {
    // Making a context takes longer than compressing a run with it.
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::new(compressor());
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

impl RunLayout {
    pub(crate) fn stored_length(&self) -> usize {
        self.frame_ends.last().map_or(0, |&end| end as usize)
    }

    /// The bytes of a run's frame, from the start of the first.
    pub(crate) fn frame(&self, run: usize) -> Option<Range<usize>> {
        let end = *self.frame_ends.get(run)?;
        Some(run.checked_sub(1).map_or(0, |before| self.frame_ends[before]) as usize..end as usize)
    }
}

impl Hierarchy {
    pub(crate) fn derived(&self, base: SymbolId, descent: Descent) -> &[SymbolId] {
        self.branches
            .binary_search_by_key(&(base, descent), |branch| (branch.base, branch.descent))
            .map_or(&[], |index| &self.branches[index].derived)
    }
}

pub(crate) fn pack(value: &impl Serialize) -> Vec<u8> {
    pack_onto(value, Vec::new())
}

pub(crate) fn pack_onto(value: &impl Serialize, bytes: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, bytes).expect("every packed type has a known length")
}

/// One zstd frame, with its size and a checksum, so that damage is never read as text.
pub(crate) fn compress(bytes: &[u8]) -> Vec<u8> {
    let compressed = COMPRESSOR.with_borrow_mut(|compressor| compressor.compress(bytes));
    let mut compressed = compressed.expect("the buffer is as large as zstd's bound");
    compressed.shrink_to_fit();
    compressed
}

pub(crate) fn decompress(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let Ok(Some(size)) = zstd::zstd_safe::get_frame_content_size(bytes) else {
        return Err(io::Error::other("compressed data has no header"));
    };
    decompress_frames(bytes, usize::try_from(size).unwrap_or(usize::MAX))
}

/// Frames end to end, which hold `size` bytes together.
pub(crate) fn decompress_frames(bytes: &[u8], size: usize) -> io::Result<Vec<u8>> {
    let mut plain = Vec::new();
    // Damage can ask for any size.
    plain.try_reserve_exact(size)?;
    DECOMPRESSOR.with_borrow_mut(|context| context.decompress_to_buffer(bytes, &mut plain))?;
    Ok(plain)
}

fn compressor() -> Compressor<'static> {
    let mut compressor = Compressor::new(1).expect("1 is a zstd level");
    compressor.include_checksum(true).expect("zstd has checksums");
    compressor
}

/// Each place is its line's gap from the last, and its column. Its length and role follow only if
/// they differ from the last place's, which the gap's lowest bit says.
pub(crate) fn pack_places(
    places: impl Iterator<Item = PackedPlace>,
    mut bytes: Vec<u8>,
) -> Vec<u8> {
    let mut last = BEFORE_PLACES;
    for place in places {
        let differs = (place.length, place.role) != (last.length, last.role);
        let gap = u64::from(place.line - last.line) << 1 | u64::from(differs);
        bytes = pack_onto(&(gap, place.column), bytes);
        if differs {
            bytes = pack_onto(&(u64::from(place.length) << ROLE_BITS | place.role as u64), bytes);
        }
        last = place;
    }
    bytes
}

/// It ends early where the bytes are damaged.
pub(crate) fn unpack_places(mut bytes: &[u8]) -> impl Iterator<Item = PackedPlace> {
    let mut place = BEFORE_PLACES;
    std::iter::from_fn(move || {
        let gap: u64;
        ((gap, place.column), bytes) = postcard::take_from_bytes(bytes).ok()?;
        place.line = place.line.saturating_add((gap >> 1) as u32);
        if gap & 1 == 1 {
            let shape: u64;
            (shape, bytes) = postcard::take_from_bytes(bytes).ok()?;
            place.length = (shape >> ROLE_BITS) as u32;
            place.role = *Role::ALL.get(shape as usize % (1 << ROLE_BITS))?;
        }
        Some(place)
    })
}

/// Each id as its gap from the one before.
pub(crate) fn gaps(sorted: impl Iterator<Item = SymbolId>) -> Vec<u32> {
    let mut last = 0;
    sorted.map(|id| id.0 - std::mem::replace(&mut last, id.0)).collect()
}

pub(crate) fn from_gaps(gaps: &[u32]) -> impl Iterator<Item = SymbolId> {
    let mut id = 0_u32;
    gaps.iter().map(move |&gap| {
        id = id.wrapping_add(gap);
        SymbolId(id)
    })
}

/// Serde would otherwise take the bytes one at a time.
pub(crate) fn as_bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

pub(crate) fn copy_bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    <&[u8]>::deserialize(deserializer).map(Vec::from)
}

fn as_gaps<S: Serializer>(ids: &[SymbolId], serializer: S) -> Result<S::Ok, S::Error> {
    gaps(ids.iter().copied()).serialize(serializer)
}

fn sum_gaps<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<SymbolId>, D::Error> {
    Vec::deserialize(deserializer).map(|gaps| from_gaps(&gaps).collect())
}
