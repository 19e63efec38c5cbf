//! A duplex: one word with two short instructions, each from one of five groups.

use crate::model::Instruction;

/// The groups of the low and the high half, for each class of duplex.
#[rustfmt::skip]
pub(super) const CLASSES: [[&str; 2]; 15] = [
    ["L1", "L1"], ["L2", "L1"], ["L2", "L2"], ["A", "A"], ["L1", "A"], ["L2", "A"], ["S1", "A"], ["S2", "A"],
    ["S1", "L1"], ["S1", "L2"], ["S1", "S1"], ["S2", "S1"], ["S2", "L1"], ["S2", "L2"], ["S2", "S2"],
];
pub(super) const HALF_MASK: u32 = 0x1fff;

const NAMESPACE_PREFIX: &str = "SUBINSN_";

pub(super) fn group_in(namespace: &str) -> Option<&str> {
    namespace.strip_prefix(NAMESPACE_PREFIX)
}

pub(super) fn group(instruction: Instruction<'_>) -> Option<&str> {
    group_in(instruction.decoder_namespace())
}

pub(super) fn class_of(word: u32) -> usize {
    (word >> 28 & 0xe | word >> 13 & 1) as usize
}

/// Gives `None` if no duplex has these groups in this order.
pub(super) fn word(groups: [&str; 2], [low, high]: [u32; 2]) -> Option<u32> {
    let class = CLASSES.iter().position(|it| *it == groups)? as u32;
    Some(class >> 1 << 29 | (class & 1) << 13 | (high & HALF_MASK) << 16 | low & HALF_MASK)
}
