//! Mentions in a form that is cheap to keep from one index to the next.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::model::{FileId, Role, SymbolId};
use crate::packed::{compress, decompress, pack};

/// Bytes of a file that name a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mention {
    pub start: u32,
    pub end: u32,
    pub symbol: SymbolId,
    pub role: Role,
}

/// A value written for a template argument.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NewPass {
    pub argument: SymbolId,
    pub file: FileId,
    pub start: u32,
    pub end: u32,
    /// The argument or variable that the value merely names.
    pub forwards: Option<SymbolId>,
}

/// Some mentions and passes of one file, compressed. They name their symbols by position in a list
/// that is kept beside them, so they stay good when the symbols get other ids. The writer unpacks
/// them only if the last snapshot lacks what it would make of them.
#[derive(Clone, Default, Hash)]
pub struct PackedMentions(std::sync::Arc<[u8]>);

/// Each list is a column, since like values compress best side by side.
#[derive(Default, Serialize, Deserialize)]
struct Columns {
    mentions: Ranges,
    roles: Vec<Role>,
    passes: Ranges,
    /// These are one more than a position in the list of symbols, or 0 for none.
    forwards: Vec<u32>,
}

#[derive(Default, Serialize, Deserialize)]
struct Ranges {
    /// From the start of the one before.
    gaps: Vec<i32>,
    lengths: Vec<u32>,
    /// These are one more than a position in the list of symbols, or 0 for the first not yet named.
    symbols: Vec<u32>,
}

/// The list of symbols, in order of first mention.
#[derive(Default)]
struct Listing {
    symbols: Vec<SymbolId>,
    positions: FxHashMap<SymbolId, u32>,
}

impl PackedMentions {
    /// They come with their list of symbols. The `file` of a pass is not kept.
    pub fn new(mentions: &[Mention], passes: &[NewPass]) -> (PackedMentions, Vec<SymbolId>) {
        if mentions.is_empty() && passes.is_empty() {
            return Default::default();
        }
        let mut listing = Listing::default();
        let columns = Columns {
            mentions: listing.ranges(mentions.iter().map(|it| (it.start, it.end, it.symbol))),
            roles: mentions.iter().map(|it| it.role).collect(),
            passes: listing.ranges(passes.iter().map(|it| (it.start, it.end, it.argument))),
            forwards: passes
                .iter()
                .map(|it| it.forwards.map_or(0, |it| listing.position(it) + 1))
                .collect(),
        };
        (PackedMentions(compress(&pack(&columns)).into()), listing.symbols)
    }

    pub(super) fn unpack(
        &self,
        file: FileId,
        symbols: &[SymbolId],
        mentions: &mut Vec<Mention>,
        passes: &mut Vec<NewPass>,
    ) {
        let bytes = decompress(&self.0).expect("a checksum vouched for it");
        let columns: Columns = postcard::from_bytes(&bytes).expect("this version packed it");
        let mut listed = 0;
        let ranges = columns.mentions.iter(symbols, &mut listed).zip(columns.roles);
        mentions.extend(ranges.map(|((start, end, symbol), role)| Mention {
            start,
            end,
            symbol,
            role,
        }));
        let ranges = columns.passes.iter(symbols, &mut listed).zip(columns.forwards);
        passes.extend(ranges.map(|((start, end, argument), forwards)| {
            let forwards = forwards.checked_sub(1).map(|it| symbols[it as usize]);
            NewPass { argument, file, start, end, forwards }
        }));
    }
}

impl Listing {
    fn position(&mut self, symbol: SymbolId) -> u32 {
        *self.positions.entry(symbol).or_insert_with(|| {
            self.symbols.push(symbol);
            self.symbols.len() as u32 - 1
        })
    }

    fn ranges(&mut self, items: impl Iterator<Item = (u32, u32, SymbolId)>) -> Ranges {
        let (mut ranges, mut last) = (Ranges::default(), 0);
        for (start, end, symbol) in items {
            ranges.gaps.push(start.wrapping_sub(std::mem::replace(&mut last, start)).cast_signed());
            ranges.lengths.push(end - start);
            let listed = self.symbols.len() as u32;
            let position = self.position(symbol);
            ranges.symbols.push(if position == listed { 0 } else { position + 1 });
        }
        ranges
    }
}

impl Ranges {
    fn iter(
        &self,
        symbols: &[SymbolId],
        listed: &mut usize,
    ) -> impl Iterator<Item = (u32, u32, SymbolId)> {
        let mut start = 0_u32;
        (self.gaps.iter().zip(&self.lengths).zip(&self.symbols)).map(
            move |((&gap, length), &number)| {
                start = start.wrapping_add_signed(gap);
                *listed += usize::from(number == 0);
                (
                    start,
                    start + length,
                    symbols[if number == 0 { *listed } else { number as usize } - 1],
                )
            },
        )
    }
}

impl Serialize for PackedMentions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for PackedMentions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| PackedMentions(bytes.into()))
    }
}
