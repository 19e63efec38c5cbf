//! Instances of a record: one that reads well, or many at random.

use fastrand::Rng;

use super::Codec;
use crate::model::{Encoding, Field, Instruction, InstructionId};
use crate::reply::{Bytes, Explained};
use crate::syntax::Line;

/// The first register's number, and the step to the next. Tuples need aligned numbers, some
/// fields take only a few registers, and an immediate can refuse 0.
const NUMBERINGS: [(u64, u64); 7] = [(1, 1), (2, 2), (4, 4), (8, 8), (0, 16), (1, 0), (0, 0)];
/// In a field with a ninth bit, that bit selects a second file of registers.
const REGISTER_BASES: [u64; 2] = [0x100, 0];

impl Codec {
    /// An instance of a record: if one can be found, with text that assembles to that very record.
    pub fn example(&self, id: InstructionId) -> Option<Explained> {
        let machine = &self.machine;
        let instruction = machine.isa().instruction(id);
        let encoding = instruction.encoding().filter(|_| machine.is_available(instruction))?;
        let mut printable = None;
        for (base, (first, step)) in
            REGISTER_BASES.iter().flat_map(|it| NUMBERINGS.map(|n| (it, n)))
        {
            let word = numbered_word(instruction, encoding, *base, first, step);
            let (sample, mut line) = (machine.encoded(instruction, word), Line::default());
            if self.syntax.print(&sample, &mut line).is_ok() {
                if let Some(same) = self.reassemble(&line).filter(|it| it.instruction == id) {
                    return Some(self.explain(&same));
                }
                printable.get_or_insert(sample);
            }
        }
        let shown = printable.unwrap_or_else(|| machine.encoded(instruction, encoding.blank()));
        Some(self.explain(&shown))
    }

    /// `count` words of each record that this CPU's disassembler knows, with the record's name.
    /// The operands are random but favour the ends of their ranges, and need not be valid.
    pub fn samples(&self, count: usize, seed: u64) -> impl Iterator<Item = (&str, Bytes)> {
        let machine = &self.machine;
        let mut random = Rng::with_seed(seed);
        let instructions = machine.isa().instructions();
        instructions
            .filter(move |&it| it.is_decodable() && machine.rank(it).is_some())
            .flat_map(move |instruction| std::iter::repeat_n(instruction, count))
            .filter_map(move |instruction| {
                let word = random_word(instruction.encoding()?, &mut random);
                Some((instruction.name(), Bytes(machine.encoded(instruction, word).bytes.to_vec())))
            })
    }
}

/// Registers count up from `first`, and immediates are `first`. Modifiers are left off.
fn numbered_word(
    instruction: Instruction,
    encoding: Encoding,
    base: u64,
    first: u64,
    step: u64,
) -> u128 {
    let mut word = encoding.blank();
    let mut number = first;
    for (index, operand) in instruction.operands().iter().enumerate() {
        let kind = instruction.isa().operand_kind(operand.kind);
        let is_modifier = kind.is_optional() || operand.name.ends_with("modifiers");
        for field in encoding.fields().iter().filter(|field| field.operand == Some(index as u8)) {
            if kind.register_class.is_some() {
                field.insert(&mut word, base | number);
                number += step;
            } else if !is_modifier {
                field.insert(&mut word, first << field.stored_bits().trailing_zeros());
            }
        }
    }
    word
}

fn random_word(encoding: Encoding, random: &mut Rng) -> u128 {
    let mut word = encoding.blank();
    let mut previous = 0;
    for field in encoding.fields().iter().filter(|field| field.operand.is_some()) {
        previous = random_value(field, previous, random);
        field.insert(&mut word, previous);
    }
    word
}

/// Aliases stand for particular values and for equal registers, so those must come up often.
fn random_value(field: &Field, previous: u64, random: &mut Rng) -> u64 {
    let stored = field.stored_bits();
    match random.u8(0..12) {
        0 | 1 => 0,
        2 => stored,
        3 => 1 << stored.trailing_zeros(),
        4 => 1 << stored.ilog2(),
        5 => previous,
        _ => random.u64(..) & stored,
    }
}
