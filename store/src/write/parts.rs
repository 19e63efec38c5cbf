//! What a snapshot notes of its rows, so that the next can tell which of them to write.
//!
//! The rows fall into parts: those of one file, and those of one chunk of symbol ids in one table.
//! Each part has a hash of all that it is made from. An update copies the SQLite file and writes
//! only the parts whose hashes differ, so its rows are just those of a full index.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::SymbolId;
use crate::packed::{as_bytes, compress, copy_bytes, decompress, from_gaps, gaps, pack};

pub(super) const FILE_NAME: &str = "parts";
const CHUNK_BITS: u32 = 7;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Parts {
    /// These are in order of file id.
    pub(super) files: Vec<FilePart>,
    /// There is one for each table that is divided by symbol.
    pub(super) tables: Vec<Chunks>,
    /// The size of the SQLite file when it was last written whole.
    pub(super) whole_size: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct FilePart {
    pub(super) key: u64,
    /// This is a compressed [`Contents`], or nothing.
    #[serde(serialize_with = "as_bytes", deserialize_with = "copy_bytes")]
    contents: Vec<u8>,
}

/// A symbol's counts in one file.
#[derive(Clone, Copy)]
pub(super) struct Mentioned {
    pub(super) symbol: SymbolId,
    pub(super) uses: u32,
    pub(super) definitions: u32,
}

/// Ids are stored as the gap from the one before.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Contents {
    symbols: Vec<u32>,
    counts: Vec<(u32, u32)>,
    arguments: Vec<u32>,
}

/// The number and the hash of each chunk that has rows, in order.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Chunks(Vec<(u32, u64)>);

impl FilePart {
    /// Both lists must be in order of symbol.
    pub(super) fn new(key: u64, mentioned: &[Mentioned], arguments: &[SymbolId]) -> FilePart {
        let contents = Contents {
            symbols: gaps(mentioned.iter().map(|it| it.symbol)),
            counts: mentioned.iter().map(|it| (it.uses, it.definitions)).collect(),
            arguments: gaps(arguments.iter().copied()),
        };
        let is_empty = mentioned.is_empty() && arguments.is_empty();
        FilePart { key, contents: if is_empty { Vec::new() } else { compress(&pack(&contents)) } }
    }

    pub(super) fn contents(&self) -> Contents {
        if self.contents.is_empty() {
            return Contents::default();
        }
        let bytes = decompress(&self.contents).expect("a checksum vouched for it");
        postcard::from_bytes(&bytes).expect("this version packed it")
    }
}

impl Contents {
    pub(super) fn mentioned(&self) -> impl Iterator<Item = Mentioned> {
        let counted = from_gaps(&self.symbols).zip(&self.counts);
        counted.map(|(symbol, &(uses, definitions))| Mentioned { symbol, uses, definitions })
    }

    /// The arguments that the file passes values to.
    pub(super) fn arguments(&self) -> impl Iterator<Item = SymbolId> {
        from_gaps(&self.arguments)
    }
}

impl Chunks {
    /// The rows must be in order of their symbols.
    pub(super) fn of<R: Hash>(rows: impl Iterator<Item = (SymbolId, R)>) -> Chunks {
        let (mut chunks, mut rows, mut bytes) = (Vec::new(), rows.peekable(), Bytes::default());
        while let Some(chunk) = rows.peek().map(|(symbol, _)| symbol.0 >> CHUNK_BITS) {
            bytes.0.clear();
            while let Some(row) = rows.next_if(|(symbol, _)| symbol.0 >> CHUNK_BITS == chunk) {
                row.hash(&mut bytes);
            }
            chunks.push((chunk, bytes.finish()));
        }
        Chunks(chunks)
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// The ids whose rows may differ from `old`'s, in order, and how many chunks those are.
    pub(super) fn changed_since(&self, old: &Chunks) -> (Vec<Range<u32>>, usize) {
        let lacking = |own: &Chunks, other: &Chunks| -> Vec<u32> {
            own.0.iter().filter(|it| other.0.binary_search(it).is_err()).map(|it| it.0).collect()
        };
        let mut chunks = [lacking(self, old), lacking(old, self)].concat();
        chunks.sort_unstable();
        chunks.dedup();
        let runs = chunks.chunk_by(|left, right| left + 1 == *right);
        let ranges = runs.map(|run| run[0] << CHUNK_BITS..(run[run.len() - 1] + 1) << CHUNK_BITS);
        (ranges.collect(), chunks.len())
    }
}

/// Gathers bytes to hash at once, which is quicker than many small writes to the hasher.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.0)
    }
}

pub(super) fn hash_of(value: &impl Hash) -> u64 {
    let mut bytes = Bytes::default();
    value.hash(&mut bytes);
    bytes.finish()
}
