//! The layout of every BLOB in the graph. Values are postcard, whose integers are varints, so
//! small gaps take one byte. They are all derived data, and so are free to change.

use std::cell::RefCell;
use std::io;

use serde::{Deserialize, Serialize};
use zstd::bulk::{Compressor, Decompressor};

use crate::model::{FileId, FileType, Role, SymbolId};

/// `file_list.packed` is a compressed `Vec` of these, in order of id.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedEntry<'a> {
    pub(crate) path: &'a str,
    pub(crate) file_type: FileType,
    pub(crate) size: u64,
    pub(crate) lines: u32,
    pub(crate) errors: u32,
    pub(crate) hash: u64,
    pub(crate) run_starts: Vec<u32>,
}

/// `runs.links` is a compressed `Vec` of these, in order of their start.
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

/// `occurrences.places` is a `Vec` of these, in order of file. A page of references decodes only
/// the files that it shows.
#[derive(Serialize, Deserialize)]
pub(crate) struct PlacesInFile<'a> {
    pub(crate) file: FileId,
    pub(crate) count: u32,
    /// This holds `count` values of [`PackedPlace`], end to end.
    #[serde(serialize_with = "as_bytes")]
    pub(crate) places: &'a [u8],
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PackedPlace {
    /// Lines from the previous place, or from line 0.
    pub(crate) line_gap: u32,
    pub(crate) column: u32,
    pub(crate) length: u32,
    pub(crate) role: Role,
}

/// `passes.packed` is a `Vec` of these, in order of place.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedPass<'a> {
    pub(crate) file: FileId,
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) text: &'a str,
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
    pub(crate) derived: Vec<SymbolId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    let mut plain = Vec::new();
    // A damaged header can ask for any size.
    plain.try_reserve_exact(usize::try_from(size).unwrap_or(usize::MAX))?;
    DECOMPRESSOR.with_borrow_mut(|context| context.decompress_to_buffer(bytes, &mut plain))?;
    Ok(plain)
}

fn compressor() -> Compressor<'static> {
    let mut compressor = Compressor::new(1).expect("1 is a zstd level");
    compressor.include_checksum(true).expect("zstd has checksums");
    compressor
}

fn as_bytes<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}
