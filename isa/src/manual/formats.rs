//! Finds the formats of one CPU, and the opcode of each, from its instructions' bits alone.
//!
//! A format is the instructions whose bits one class lays out. Of the bits that all of them fix,
//! the *opcode* is those that a variable with a name like `op` or `funct3` sets, and any others
//! that tell two mnemonics apart. Those that are the same in all are the *selector*.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Manual, Processor};
use crate::byte_order::ByteOrder;
use crate::model::{Encoding, Instruction};

/// A format with a wider opcode is split into several.
const WIDEST_OPCODE: u32 = 10;

pub(super) struct Format<'a> {
    pub(super) name: String,
    pub(super) members: Vec<Member<'a>>,
    /// These two are of the word, and the size is that of the smallest member.
    pub(super) selector: Pattern,
    pub(super) opcode: u128,
    pub(super) size: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub(super) instruction: Instruction<'a>,
    pub(super) encoding: Encoding<'a>,
    pub(super) mnemonic: usize,
}

/// The words that have `bits` under `mask`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pattern {
    pub(super) mask: u128,
    pub(super) bits: u128,
}

/// The bits that one variable or one literal sets.
pub(super) struct Part<'a> {
    pub(super) name: Option<&'a str>,
    pub(super) mask: u128,
}

impl Manual {
    /// The names of the formats of all CPUs together, sorted.
    pub fn format_names(&self) -> &[String] {
        self.formats().all()
    }

    /// The names of the formats that a processor has, sorted.
    pub fn format_names_on(&self, processor: &Processor) -> Vec<&str> {
        let forms = self.mnemonics.iter().flat_map(|it| self.forms_on(it, Some(processor)));
        forms
            .filter_map(|form| self.format_name(form))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    pub(super) fn format_name(&self, instruction: Instruction) -> Option<&str> {
        self.formats().of(instruction)
    }

    /// The formats come sorted by name.
    pub(super) fn formats_on<'a>(&'a self, on: &'a Processor, order: ByteOrder) -> Vec<Format<'a>> {
        let mut groups = BTreeMap::<&str, BTreeMap<usize, Vec<Member>>>::new();
        for (index, mnemonic) in self.mnemonics.iter().enumerate() {
            for instruction in self.forms_on(mnemonic, Some(on)) {
                let (name, encoding) = (self.format_name(instruction), instruction.encoding());
                let Some((name, encoding)) = name.zip(encoding) else { continue };
                // Only in little-endian order is a bit in one place whatever the word's size.
                let size = if order == ByteOrder::Little { 0 } else { encoding.size() };
                let member = Member { instruction, encoding, mnemonic: index };
                groups.entry(name).or_default().entry(size).or_default().push(member);
            }
        }
        let mut formats = Vec::new();
        for (name, sizes) in groups {
            let has_several = sizes.len() > 1;
            for (size, members) in sizes {
                let name = if has_several { format!("{name}, {size} bytes") } else { name.into() };
                let parts = opcode_parts(&members);
                split(name, members, parts, &mut formats);
            }
        }
        formats
    }
}

impl Format<'_> {
    /// The variables that its opcode is made of, the most significant first. There are none unless
    /// there are several, each with a name and in one place.
    pub(super) fn named_parts(&self) -> Vec<Part<'_>> {
        let mut parts = parts(self.members[0], self.opcode);
        parts.sort_by_key(|part| std::cmp::Reverse(part.mask));
        let are_apart = parts.windows(2).all(|it| it[0].mask.trailing_zeros() > it[1].mask.ilog2());
        let are_named = parts.iter().all(|part| part.name.is_some());
        if parts.len() > 1 && are_apart && are_named { parts } else { Vec::new() }
    }
}

impl Member<'_> {
    pub(super) fn pattern(&self) -> Pattern {
        Pattern { mask: self.encoding.mask(), bits: self.encoding.bits() }
    }
}

impl Pattern {
    pub(super) fn overlaps(self, other: Pattern) -> bool {
        (self.bits ^ other.bits) & self.mask & other.mask == 0
    }
}

/// The numbers of the bits that are set, from the lowest.
pub(super) fn bits_of(mask: u128) -> impl DoubleEndedIterator<Item = u32> {
    (0..u128::BITS - mask.leading_zeros()).filter(move |bit| mask >> bit & 1 == 1)
}

/// A mask as TableGen would write it, such as `31-25, 14-12`.
pub(super) fn spell_bits(mask: u128) -> String {
    let bits: Vec<u32> = bits_of(mask).rev().collect();
    let runs = bits.chunk_by(|bit, next| *bit == next + 1).map(|run| match run {
        [high, .., low] => format!("{high}-{low}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(", ")
}

/// The bits that every member fixes, and those of them in which the members differ.
fn fixed_and_varying(members: &[Member]) -> (u128, u128) {
    let first = members[0].encoding.bits();
    let fixed = members.iter().fold(u128::MAX, |fixed, it| fixed & it.encoding.mask());
    let differing = members.iter().fold(0, |bits, it| bits | (it.encoding.bits() ^ first));
    (fixed, fixed & differing)
}

fn opcode_parts(members: &[Member]) -> Vec<u128> {
    let (fixed, varying) = fixed_and_varying(members);
    let (named, others): (Vec<Part>, Vec<Part>) =
        parts(members[0], fixed).into_iter().partition(Part::is_named_as_opcode);
    let mut chosen: Vec<u128> = named.iter().map(|part| part.mask).collect();
    if chosen.iter().any(|mask| mask & varying != 0) {
        // One that never changes, like RISC-V's major opcode, only selects the format.
        chosen.retain(|mask| mask & varying != 0);
    }
    for part in others.iter().filter(|part| part.mask & varying != 0) {
        let opcode = union(&chosen);
        if crowding(members, opcode | part.mask) < crowding(members, opcode) {
            chosen.push(part.mask);
        }
    }
    chosen
}

fn parts(member: Member<'_>, fixed: u128) -> Vec<Part<'_>> {
    let (isa, origins) = (member.instruction.isa(), member.encoding.origins());
    let from = |bit: u8| u128::MAX.checked_shl(bit.into()).unwrap_or(0);
    let mut parts: Vec<Part> = Vec::new();
    for (index, origin) in origins.iter().enumerate() {
        let above = origins.get(index + 1).map_or(0, |next| from(next.word_low));
        let mask = from(origin.word_low) & !above & fixed;
        let name = origin.name.map(|name| isa.strings.get(name));
        match parts.iter_mut().find(|part| name.is_some() && part.name == name) {
            Some(part) => part.mask |= mask,
            None => parts.push(Part { name, mask }),
        }
    }
    parts.retain(|part| part.mask != 0);
    parts
}

impl Part<'_> {
    fn is_named_as_opcode(&self) -> bool {
        let name = self.name.unwrap_or_default().to_ascii_lowercase();
        let is_opcode =
            name.starts_with("op") && !name.contains("sel") && !name.contains("operand");
        is_opcode || name.ends_with("op") || name.ends_with("opcode") || name.starts_with("func")
    }
}

/// How many mnemonics would have to share their opcode with an earlier one.
fn crowding(members: &[Member], opcode: u128) -> usize {
    let mut by_opcode = FxHashMap::<u128, Vec<usize>>::default();
    for member in members {
        let mnemonics = by_opcode.entry(member.encoding.bits() & opcode).or_default();
        if !mnemonics.contains(&member.mnemonic) {
            mnemonics.push(member.mnemonic);
        }
    }
    let sharing = by_opcode.into_values().flat_map(|mnemonics| mnemonics.into_iter().skip(1));
    sharing.collect::<FxHashSet<_>>().len()
}

/// Adds a format, or if its opcode is too wide, one for each value of its sparsest part.
fn split<'a>(name: String, members: Vec<Member<'a>>, parts: Vec<u128>, into: &mut Vec<Format<'a>>) {
    let opcode = union(&parts);
    if opcode.count_ones() <= WIDEST_OPCODE {
        let (fixed, varying) = fixed_and_varying(&members);
        let mask = fixed & !varying & !opcode;
        let selector = Pattern { mask, bits: members[0].encoding.bits() & mask };
        let size = members.iter().map(|member| member.encoding.size()).min().unwrap_or(0);
        into.push(Format { name, members, selector, opcode, size });
        return;
    }
    let values = |mask: u128| {
        members.iter().map(|it| it.encoding.bits() & mask).collect::<FxHashSet<_>>().len()
    };
    let density = |mask: u128| values(mask) as f64 / f64::from(mask.count_ones()).exp2();
    let sparsest = parts.iter().copied().min_by(|&a, &b| density(a).total_cmp(&density(b)));
    let above_low_byte = || bits_of(opcode).skip(8).fold(0, |mask, bit| mask | 1 << bit);
    let moved = sparsest.filter(|_| parts.len() > 1).unwrap_or_else(above_low_byte);
    let rest: Vec<u128> = parts.iter().map(|mask| mask & !moved).filter(|&it| it != 0).collect();

    let mut groups = BTreeMap::<u128, Vec<Member>>::new();
    for member in members {
        let bits = bits_of(moved).rev().map(|bit| member.encoding.bits() >> bit & 1);
        groups.entry(bits.fold(0, |value, bit| value << 1 | bit)).or_default().push(member);
    }
    for (value, members) in groups {
        split(format!("{name} [{} = {value:#x}]", spell_bits(moved)), members, rest.clone(), into);
    }
}

fn union(masks: &[u128]) -> u128 {
    masks.iter().fold(0, |union, mask| union | mask)
}
