//! Instances of a record: one that reads well, or many at random.

use fastrand::Rng;

use super::Codec;
use crate::manual_style::ManualStyle;
use crate::model::{Encoding, Field, Instruction, InstructionId};
use crate::reply::{Bytes, Explained};
use crate::syntax::{Encoded, Line, Preset};

/// The first register's number, and the step to the next. Tuples need aligned numbers, some
/// fields take only a few registers, and an immediate can refuse 0.
const NUMBERINGS: [(u64, u64); 9] =
    [(1, 1), (2, 2), (4, 4), (8, 8), (0, 16), (1, 0), (0, 0), (5, 1), (16, 1)];
/// In a field with a ninth bit, that bit selects a second file of registers. This many of those
/// fields take it, from the first on.
const IN_SECOND_FILE: [usize; 4] = [usize::MAX, 0, 1, 2];
const SECOND_FILE: u64 = 0x100;

/// A valid instance of a record, with text that assembles to its bytes.
pub(crate) struct Instance {
    pub(crate) encoded: Encoded,
    pub(crate) line: Line,
}

impl Codec {
    /// An instance of a record: if one can be found, with text that assembles to its bytes.
    pub fn example(&self, id: InstructionId) -> Option<Explained> {
        let is_printable =
            |sample: &Encoded| self.syntax.print(sample, &mut Line::default()).is_ok();
        let valid = self.instances(id).next().map(|instance| instance.encoded);
        let shown = valid.or_else(|| self.numbered_samples(id).find(is_printable));
        Some(self.explain(&shown.or_else(|| self.numbered_samples(id).last())?))
    }

    /// An instance that the target's own assembler is sure to read as we do. Its text is the
    /// record's own, and no alias, if that assembles.
    pub(crate) fn certain_instance(
        &self,
        id: InstructionId,
        style: &dyn ManualStyle,
    ) -> Option<Instance> {
        let (conventions, instruction) =
            (self.machine.conventions(), self.machine.isa().instruction(id));
        if !conventions.has_rules()
            && (conventions.caveat.is_some() || !instruction.post_encoder().is_empty())
        {
            return None;
        }
        self.instances(id).find_map(|Instance { encoded, line }| {
            let mut own = Line::with_marks();
            self.syntax.print(&encoded, &mut own).ok()?;
            let is_deferred = conventions.defers_addresses && own.reference().is_some();
            if own.has_raw_field()
                || is_deferred
                || style.doubts_example(instruction, &own, &self.machine)
            {
                return None;
            }
            let assembles =
                self.reassemble(&own, encoded.state).is_some_and(|it| it.bytes == encoded.bytes);
            Some(Instance { line: if assembles { own } else { line }, encoded })
        })
    }

    fn instances(&self, id: InstructionId) -> impl Iterator<Item = Instance> {
        self.numbered_samples(id).filter_map(move |mut sample| {
            let mut line = Line::default();
            while let Err(refusal) = self.syntax.print(&sample, &mut line) {
                let size = refusal.missing_size().filter(|&size| size > sample.bytes.len())?;
                sample.bytes.resize(size, 0);
            }
            // A printer complains of an operand in a comment.
            let again =
                self.reassemble(&line, sample.state).filter(|_| !line.as_str().contains("/*"))?;
            // An assembler may choose another record, which serves if it has this one's bits.
            let instruction = self.machine.view(self.machine.isa().instruction(id));
            let has_its_bits = match instruction.encoding() {
                Some(encoding) => {
                    let word = self.machine.word(again.bytes.get(..encoding.size())?);
                    again.bytes.len() == sample.bytes.len()
                        && word & encoding.mask() == encoding.bits()
                }
                None => again.bytes == sample.bytes,
            };
            if again.instruction != id && !has_its_bits {
                return None;
            }
            let encoded = Encoded { instruction: id, ..again };
            line.clear();
            self.syntax.print(&encoded, &mut line).ok()?;
            (self.reassemble(&line, encoded.state)?.bytes == encoded.bytes)
                .then_some(Instance { encoded, line })
        })
    }

    /// There are none of a record that has no bits, or that this CPU lacks.
    fn numbered_samples(&self, id: InstructionId) -> impl Iterator<Item = Encoded> {
        let machine = &self.machine;
        let instruction = machine.view(machine.isa().instruction(id));
        let encoding = instruction.encoding().filter(|_| machine.is_available(instruction));
        let presets = self.syntax.presets(id);
        let numberings =
            IN_SECOND_FILE.into_iter().flat_map(|count| NUMBERINGS.map(|it| (count, it)));
        let words = encoding.into_iter().flat_map(move |encoding| {
            let presets = presets.clone();
            numberings.clone().flat_map(move |(count, (first, step))| {
                let word = numbered_word(instruction, encoding, count, first, step);
                presets.clone().into_iter().map(move |preset| with_preset(word, encoding, &preset))
            })
        });
        let composed = self.syntax.composer().and_then(|composer| composer.example(id));
        let words = words.map(move |word| self.syntax.tidy_example(id, word));
        words.map(move |word| machine.encoded(instruction, word)).chain(composed)
    }

    /// `count` words of each record that this CPU's disassembler knows, with the record's name.
    /// The operands are random but favour the ends of their ranges, and need not be valid.
    pub fn samples(&self, count: usize, seed: u64) -> impl Iterator<Item = (&str, Bytes)> {
        let machine = &self.machine;
        let mut random = Rng::with_seed(seed);
        let (instructions, composer) = (machine.isa().instructions(), self.syntax.composer());
        instructions
            .filter(move |&it| {
                composer.is_some() || it.is_decodable() && machine.rank(it).is_some()
            })
            .flat_map(move |instruction| std::iter::repeat_n(instruction, count))
            .filter_map(move |instruction| {
                let sample = match composer {
                    Some(composer) => composer.sample(instruction.id(), &mut random)?,
                    None => {
                        let word = random_word(machine.view(instruction).encoding()?, &mut random);
                        let mut sample = machine.encoded(instruction, word);
                        self.syntax.complete_sample(&mut sample, &mut random);
                        sample
                    }
                };
                Some((instruction.name(), Bytes(sample.bytes.to_vec())))
            })
    }
}

/// Registers count up from `first`, and immediates are `first`. Modifiers are left off.
fn numbered_word(
    instruction: Instruction,
    encoding: Encoding,
    mut in_second_file: usize,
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
                let is_second = field.stored_bits() & SECOND_FILE != 0 && in_second_file > 0;
                in_second_file -= usize::from(is_second);
                field.insert(&mut word, if is_second { SECOND_FILE | number } else { number });
                number += step;
            } else if !is_modifier {
                field.insert(&mut word, first << field.stored_bits().trailing_zeros());
            }
        }
    }
    word
}

fn with_preset(mut word: u128, encoding: Encoding, preset: &Preset) -> u128 {
    for (name, value) in preset {
        encoding.field(name).into_iter().for_each(|field| field.insert(&mut word, *value));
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
