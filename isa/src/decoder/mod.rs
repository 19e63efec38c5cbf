//! From bytes to the records that they can be, whatever their size and byte order.

mod tree;

pub(crate) use tree::DecodeTree;

use crate::machine::Machine;
use crate::model::{Instruction, InstructionId};

/// One tree for each size of instruction.
pub(crate) struct Decoder {
    trees: Vec<(usize, DecodeTree)>,
}

pub(crate) struct Candidate {
    pub(crate) instruction: InstructionId,
    pub(crate) size: usize,
    pub(crate) word: u128,
}

impl Decoder {
    /// A decoder of the available instructions that `rank` gives a rank; the lowest comes first.
    pub(crate) fn new(machine: &Machine, rank: impl Fn(Instruction) -> Option<u32>) -> Decoder {
        let available = machine.isa().instructions().filter(|&it| machine.is_available(it));
        let ranked: Vec<_> =
            available.filter_map(|it| Some((it, it.encoding()?.size(), rank(it)?))).collect();
        let tree_of = |size: usize| {
            let members = ranked.iter().filter(|member| member.1 == size);
            DecodeTree::new(members.map(|&(instruction, _, rank)| (instruction, rank)))
        };
        // A long instruction's first bytes can look like a short one; the reverse is not designed.
        let trees = machine.sizes().iter().rev().map(|&size| (size, tree_of(size))).collect();
        Decoder { trees }
    }

    /// The records whose fixed bits match the start of `bytes`, the likeliest first.
    #[inline]
    pub(crate) fn candidates(
        &self,
        machine: &Machine,
        bytes: &[u8],
    ) -> impl Iterator<Item = Candidate> {
        self.trees.iter().filter(|(size, _)| *size <= bytes.len()).flat_map(|&(size, ref tree)| {
            let word = machine.word(&bytes[..size]);
            tree.matches(word).map(move |instruction| Candidate { instruction, size, word })
        })
    }
}
