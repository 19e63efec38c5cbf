//! A decision tree that finds the instructions whose fixed bits match a word.
//!
//! A node switches on a few neighbouring bits. A pattern goes to every child that it agrees
//! with, so one that leaves some of those bits open is in several. Every pattern that can match
//! a word is therefore in the one leaf that the word reaches, and the leaf tests each in full.
//! Which bits a node takes affects speed alone. A node is split when a word first reaches it, so one
//! instruction pays for one path.

use std::cmp::Reverse;
use std::sync::OnceLock;

use crate::model::{Instruction, InstructionId};

/// Testing this many patterns costs less than another step down.
const LEAF_SIZE: usize = 3;
const WIDEST_SWITCH: u32 = 8;
/// Bounds the copies of patterns that no choice of bits tells apart.
const DEEPEST: u32 = 8;

/// Any node of the tree is a tree too.
pub(crate) struct DecodeTree {
    patterns: Vec<Pattern>,
    /// A leaf has none.
    switch: OnceLock<Option<Switch>>,
}

struct Switch {
    shift: u8,
    mask: u8,
    children: Box<[DecodeTree]>,
}

#[derive(Clone, Copy)]
struct Pattern {
    mask: u128,
    bits: u128,
    instruction: InstructionId,
}

impl DecodeTree {
    /// Matches will come by rising rank, then with the most fixed bits first, then by opcode.
    pub(crate) fn new<'a>(ranked: impl Iterator<Item = (Instruction<'a>, u32)>) -> DecodeTree {
        let mut ranked: Vec<_> = ranked
            .filter_map(|(instruction, rank)| {
                let encoding = instruction.encoding()?;
                let (mask, bits) = (encoding.mask(), encoding.bits());
                Some((rank, Pattern { mask, bits, instruction: instruction.id() }))
            })
            .collect();
        ranked.sort_by_key(|(rank, pattern)| {
            (*rank, Reverse(pattern.mask.count_ones()), pattern.instruction)
        });
        Self::from_patterns(ranked.into_iter().map(|(_, pattern)| pattern).collect())
    }

    #[inline]
    pub(crate) fn matches(&self, word: u128) -> impl Iterator<Item = InstructionId> {
        let (mut node, mut tested, mut depth) = (self, 0, 0);
        while let Some(switch) = node.switch.get_or_init(|| node.split(tested, depth)) {
            node = &switch.children[usize::from((word >> switch.shift) as u8 & switch.mask)];
            tested |= u128::from(switch.mask) << switch.shift;
            depth += 1;
        }
        let matching = node.patterns.iter().filter(move |it| word & it.mask == it.bits);
        matching.map(|pattern| pattern.instruction)
    }

    fn from_patterns(patterns: Vec<Pattern>) -> DecodeTree {
        DecodeTree { patterns, switch: OnceLock::new() }
    }

    /// `tested` has the bits that the nodes above have switched on.
    #[cold]
    fn split(&self, tested: u128, depth: u32) -> Option<Switch> {
        let is_worth_splitting = self.patterns.len() > LEAF_SIZE && depth < DEEPEST;
        let (shift, width) = is_worth_splitting.then(|| best_switch(&self.patterns, tested))??;
        let mask = (u32::MAX >> (32 - width)) as u8;
        let mut children = vec![Vec::new(); 1 << width];
        for &pattern in &self.patterns {
            let fixed = (pattern.bits >> shift) as u8 & mask;
            let open = !(pattern.mask >> shift) as u8 & mask;
            subsets(open.into()).for_each(|it| children[usize::from(fixed) | it].push(pattern));
        }
        let children = children.into_iter().map(DecodeTree::from_patterns).collect();
        Some(Switch { shift: shift as u8, mask, children })
    }
}

/// Every mask that has only bits of `mask`.
pub(crate) fn subsets(mask: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(mask), move |subset| Some(subset.checked_sub(1)? & mask))
}

/// The place and width of the longest run of bits that tell some patterns apart and that as many as
/// possible fix. Gives `None` if that would copy most patterns into every child.
fn best_switch(patterns: &[Pattern], tested: u128) -> Option<(u32, u32)> {
    let ones = patterns.iter().fold(0, |ones, pattern| ones | pattern.bits);
    let zeros = patterns.iter().fold(0, |zeros, pattern| zeros | pattern.mask & !pattern.bits);
    let telling = ones & zeros & !tested;

    let mut usable = patterns.iter().fold(telling, |common, pattern| common & pattern.mask);
    if usable == 0 {
        let fixed_in = |bit: u32| patterns.iter().filter(|it| it.mask >> bit & 1 == 1).count();
        let counts = (0..128).filter(|bit| telling >> bit & 1 == 1).map(|bit| (fixed_in(bit), bit));
        let counts: Vec<_> = counts.collect();
        let (most, _) = *counts.iter().max().filter(|(count, _)| count * 2 > patterns.len())?;
        let most_fixed = counts.iter().filter(|(count, _)| *count == most);
        usable = most_fixed.fold(0, |bits, (_, bit)| bits | 1 << bit);
    }

    let widest = WIDEST_SWITCH.min(patterns.len().ilog2() + 2);
    let runs = (0..128).map(|shift| (shift, (usable >> shift).trailing_ones().min(widest)));
    runs.max_by_key(|&(_, width)| width)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Id;

    #[test]
    fn finds_what_a_plain_scan_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let formats: Vec<u128> = (0..random.usize(1..12))
                .map(|_| (random.u128(..) | random.u128(..)) >> random.u32(0..120))
                .collect();
            let patterns: Vec<_> = (0..random.usize(1..600))
                .map(|index| {
                    let mask = formats[random.usize(..formats.len())];
                    Pattern { mask, bits: random.u128(..) & mask, instruction: Id::new(index) }
                })
                .collect();
            let tree = DecodeTree::from_patterns(patterns.clone());
            for pattern in &patterns {
                let word = pattern.bits | random.u128(..) & !pattern.mask;
                for word in [word, word ^ 1 << random.u32(0..128)] {
                    let scanned = patterns.iter().filter(|other| word & other.mask == other.bits);
                    let scanned: Vec<_> = scanned.map(|other| other.instruction).collect();
                    assert_eq!(tree.matches(word).collect::<Vec<_>>(), scanned);
                }
            }
        }
    }
}
