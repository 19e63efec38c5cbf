//! The ranges in which two `bits` values differ.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Bit, Field};
use utoipa::ToSchema;

/// A known number of up to this many bits is easier to read whole.
const WIDEST_NUMBER: usize = 8;

/// Neighbouring bits that have changed, and that have one meaning on each side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct BitChange {
    pub high: u32,
    pub low: u32,
    /// Such as `0b0110`, `rs1{4-0}` or `?`.
    pub old: String,
    pub new: String,
}

/// The highest range comes first. There are none unless both have the same width.
pub(super) fn changes(fields: [Field; 2]) -> Vec<BitChange> {
    let [Some(old), Some(new)] = fields.map(|field| field.value().as_bits()) else {
        return Vec::new();
    };
    let is_small =
        old.len() <= WIDEST_NUMBER && fields.iter().all(|it| it.value().as_int().is_some());
    if old.len() != new.len() || is_small && fields[0].name() != "Inst" {
        return Vec::new();
    }
    let changed: Vec<usize> = (0..old.len()).filter(|&at| old[at] != new[at]).collect();
    let runs = changed.chunk_by(|&at, &next| {
        next == at + 1 && follows(old[at], old[next]) && follows(new[at], new[next])
    });
    let change = |run: &[usize]| {
        let (low, high) = (run[0], run[run.len() - 1]);
        BitChange {
            high: high as u32,
            low: low as u32,
            old: spell(&old[low..=high]),
            new: spell(&new[low..=high]),
        }
    };
    runs.rev().map(change).collect()
}

impl BitChange {
    /// `24-20`, or `7` for one bit.
    pub fn range(&self) -> String {
        range(self.high, self.low)
    }
}

fn range(high: u32, low: u32) -> String {
    if high == low { low.to_string() } else { format!("{high}-{low}") }
}

fn follows(bit: Bit, next: Bit) -> bool {
    match (bit, next) {
        (Bit::Zero | Bit::One, Bit::Zero | Bit::One) => true,
        (Bit::Field { name, index }, _) => next == Bit::Field { name, index: index + 1 },
        _ => bit == next,
    }
}

fn spell(run: &[Bit]) -> String {
    match run[0] {
        Bit::Zero | Bit::One => "0b"
            .chars()
            .chain(run.iter().rev().map(|&bit| if bit == Bit::One { '1' } else { '0' }))
            .collect(),
        Bit::Field { name, index } => {
            format!("{name}{{{}}}", range(index + run.len() as u32 - 1, index))
        }
        Bit::Unset => "?".to_owned(),
        Bit::Other => "an unevaluated value".to_owned(),
    }
}
