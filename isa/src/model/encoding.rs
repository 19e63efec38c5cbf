//! An instruction's bits. A *word* is the value of `Inst`; byte order comes in only later.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{LayoutId, LazyList, OriginsId, StringId};

/// A view of one instruction's `Inst`. Of a longer one it covers the low 128 bits.
#[derive(Clone, Copy)]
pub(crate) struct Encoding<'a> {
    row: EncodingRow,
    layout: &'a Layout,
    all_origins: &'a LazyList<Vec<Origin>>,
}

/// A variable of `Inst`, such as a register's number.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Field {
    pub(crate) name: String,
    /// This is the declared width. The word need not hold every bit.
    pub(crate) width: u8,
    /// The operand that gives the field its value, whole or in part.
    pub(crate) operand: Option<u8>,
    /// Which part of a complex operand it holds, unless it holds the whole.
    pub(crate) part: Option<u8>,
    pub(crate) runs: SmallVec<[Run; 4]>,
}

/// Consecutive bits of a field that are consecutive in the word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Run {
    pub(crate) word_low: u8,
    pub(crate) field_low: u8,
    pub(crate) length: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct EncodingRow {
    /// The word with every field zero.
    pub(crate) blank: u128,
    pub(crate) layout: LayoutId,
    pub(crate) origins: OriginsId,
}

/// What the instructions of one format have in common.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub(crate) size: u8,
    /// The bits that identify the instruction.
    pub(crate) mask: u128,
    /// The bits that neither identify it nor belong to an operand.
    pub(crate) ignored: u128,
    pub(crate) fields: Vec<Field>,
}

/// The line that last set the bits from `word_low` up to the next origin.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub(crate) word_low: u8,
    pub(crate) path: StringId,
    pub(crate) line: u32,
    pub(crate) column: u32,
    /// The variable or argument that the line assigns.
    pub(crate) name: Option<StringId>,
}

impl<'a> Encoding<'a> {
    #[inline]
    pub(super) fn new(
        row: EncodingRow,
        layouts: &'a LazyList<Layout>,
        all_origins: &'a LazyList<Vec<Origin>>,
    ) -> Self {
        Encoding { row, layout: &layouts[row.layout.index()], all_origins }
    }

    /// The size is in bytes.
    pub(crate) fn size(self) -> usize {
        self.layout.size.into()
    }

    /// The mask has a one for each fixed bit.
    pub(crate) fn mask(self) -> u128 {
        self.layout.mask
    }

    /// The values of the fixed bits.
    pub(crate) fn bits(self) -> u128 {
        self.row.blank & self.layout.mask
    }

    pub(crate) fn fields(self) -> &'a [Field] {
        &self.layout.fields
    }

    pub(crate) fn field(self, name: &str) -> Option<&'a Field> {
        self.fields().iter().find(|field| field.name == name)
    }

    /// The word to insert fields into: the fixed bits, and those that only should be set.
    pub(crate) fn blank(self) -> u128 {
        self.row.blank
    }

    pub(crate) fn ignored(self) -> u128 {
        self.layout.ignored
    }

    pub(crate) fn origin_of(self, bit: u32) -> Option<&'a Origin> {
        self.origins().iter().rfind(|origin| u32::from(origin.word_low) <= bit)
    }

    pub(crate) fn origins(self) -> &'a [Origin] {
        &self.all_origins[self.row.origins.index()]
    }
}

impl Field {
    #[inline]
    pub(crate) fn extract(&self, word: u128) -> u64 {
        self.runs.iter().fold(0, |value, run| {
            value | ((word >> run.word_low) as u64 & low_bits(run.length)) << run.field_low
        })
    }

    /// Replaces the field's bits in `word`. Bits of `value` that have no place are dropped.
    #[inline]
    pub(crate) fn insert(&self, word: &mut u128, value: u64) {
        for run in &self.runs {
            let ones = low_bits(run.length);
            *word &= !(u128::from(ones) << run.word_low);
            *word |= u128::from(value >> run.field_low & ones) << run.word_low;
        }
    }

    /// The bits of the word that the field takes.
    pub(crate) fn mask(&self) -> u128 {
        let mut mask = 0;
        self.insert(&mut mask, u64::MAX);
        mask
    }

    /// The bits of the field that have a place in the word.
    pub(crate) fn stored_bits(&self) -> u64 {
        self.extract(u128::MAX)
    }

    /// Which bit of the field lies at this bit of the word.
    pub(crate) fn bit_at(&self, bit: u32) -> Option<u32> {
        self.runs.iter().find_map(|run| {
            let offset = bit.checked_sub(run.word_low.into())?;
            (offset < run.length.into()).then(|| offset + u32::from(run.field_low))
        })
    }
}

/// A mask of `count` bits, for counts up to 64.
#[inline]
pub(crate) fn low_bits(count: u8) -> u64 {
    u64::MAX.checked_shr(64 - u32::from(count)).unwrap_or(0)
}

/// The low `width` bits, with the sign of the highest of them. `width` is from 1 to 64.
#[inline]
pub(crate) fn sign_extended(value: i64, width: u32) -> i64 {
    value << (64 - width) >> (64 - width)
}
