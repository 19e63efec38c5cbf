//! From bytes to the records that they can be, whatever their size and byte order.

mod tree;

pub(crate) use self::tree::{DecodeTree, subsets};
use crate::byte_order::ByteOrder;
use crate::machine::Machine;
use crate::model::{Instruction, InstructionId};

/// The rank of records that no disassembler gives: after every namespace.
const LAST_RESORT: u32 = u32::MAX;

pub(crate) struct Decoder {
    /// One for each size of instruction, the longest first: a long instruction's first bytes can
    /// look like a short one, but the reverse is not designed.
    trees: Vec<(usize, DecodeTree)>,
    byte_order: ByteOrder,
    length: Option<fn(&[u8]) -> usize>,
}

pub(crate) struct Candidate {
    pub(crate) instruction: InstructionId,
    pub(crate) size: usize,
    pub(crate) word: u128,
}

impl Decoder {
    /// Finds only the records that the machine's disassembler gives.
    pub(crate) fn new(machine: &Machine) -> Decoder {
        Decoder::ranked(machine, |it| machine.rank(it).filter(|_| it.is_decodable()))
    }

    /// Finds every record that the machine has, and prefers those that its disassembler gives.
    pub(crate) fn of_every_record(machine: &Machine) -> Decoder {
        Decoder::ranked(machine, |it| {
            machine.rank(it).map(|rank| if it.is_decodable() { rank } else { LAST_RESORT })
        })
    }

    /// The records whose fixed bits match the start of `bytes`, the likeliest first.
    #[inline]
    pub(crate) fn candidates(&self, bytes: &[u8]) -> impl Iterator<Item = Candidate> {
        let longest = self.length.map_or(usize::MAX, |length| length(bytes)).min(bytes.len());
        self.trees.iter().filter(move |(size, _)| *size <= longest).flat_map(|&(size, ref tree)| {
            let word = self.byte_order.read(&bytes[..size]);
            tree.matches(word).map(move |instruction| Candidate { instruction, size, word })
        })
    }

    fn ranked(machine: &Machine, rank: impl Fn(Instruction) -> Option<u32>) -> Decoder {
        let instructions = machine.isa().instructions().map(|it| machine.view(it));
        let ranked: Vec<_> =
            instructions.filter_map(|it| Some((it, it.encoding()?.size(), rank(it)?))).collect();
        let tree_of = |size: usize| {
            let members = ranked.iter().filter(|member| member.1 == size);
            DecodeTree::new(members.map(|&(instruction, _, rank)| (instruction, rank)))
        };
        Decoder {
            trees: machine.sizes().iter().rev().map(|&size| (size, tree_of(size))).collect(),
            byte_order: machine.byte_order(),
            length: machine.conventions().length,
        }
    }
}
