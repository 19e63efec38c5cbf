//! Where a field lies in a word.

use smallvec::SmallVec;

use crate::model::{Field, low_bits};

/// Each run is a mask of the word, and how far left the field's bits are rotated to get there.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Place(SmallVec<[(u32, u32); 4]>);

impl Place {
    pub(super) fn of(field: &Field) -> Place {
        let runs = field.runs.iter().filter(|run| run.word_low < 32).map(|run| {
            let mask = (low_bits(run.length) << run.word_low) as u32;
            (mask, u32::from(run.word_low.wrapping_sub(run.field_low)))
        });
        Place(runs.collect())
    }

    /// One place for two fields, with `other` from bit `shift` on.
    pub(super) fn joined(mut self, other: &Place, shift: u32) -> Place {
        self.0.extend(other.0.iter().map(|&(mask, turn)| (mask, turn.wrapping_sub(shift))));
        self
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(super) fn extract(&self, word: u32) -> u32 {
        self.0.iter().fold(0, |field, &(mask, turn)| field | (word & mask).rotate_right(turn))
    }

    /// The bits of the word that hold `field`. Those of it that have no place are dropped.
    #[inline]
    pub(super) fn spread(&self, field: u32) -> u32 {
        self.0.iter().fold(0, |word, &(mask, turn)| word | field.rotate_left(turn) & mask)
    }

    /// The bits of the word that the field takes.
    #[inline]
    pub(super) fn mask(&self) -> u32 {
        self.spread(u32::MAX)
    }

    /// The bits of the field that have a place.
    pub(super) fn stored(&self) -> u32 {
        self.extract(u32::MAX)
    }
}
