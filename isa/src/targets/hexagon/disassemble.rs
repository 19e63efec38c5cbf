//! Decodes the words of packets. Each is printed as llvm-objdump does, with the packet's braces.

use std::sync::{Arc, OnceLock};

use super::context::{Context, DUPLEX, END, PARSE_SHIFT, Produced, Producer};
use super::data::Traits;
use super::duplex;
use super::operands::{EXTENDED, NOTATIONS, OPERANDS};
use crate::decoder::Decoder;
use crate::error::Error;
use crate::grammar::{Grammar, Operation, TableRewriter, Tables};
use crate::machine::Machine;
use crate::model::{Instruction, InstructionId};
use crate::operands::{OperandTables, Value};
use crate::syntax::{Encoded, Line, Miss, Refusal};

pub(super) const EXTENDER: &str = "A4_ext";

const HALVES: &str = "SA1_*|SL1_*|SL2_*|SS1_*|SS2_*";

pub(super) struct Language {
    pub(super) machine: Arc<Machine>,
    traits: Arc<Vec<Traits>>,
    pub(super) whole_words: Grammar,
    /// This reads the short instructions, most of which are written like some long one.
    pub(super) halves: Grammar,
    decoder: OnceLock<Decoder>,
}

impl Language {
    pub(super) fn new(machine: Arc<Machine>) -> Result<Language, Error> {
        let grammar = |tables| {
            let rewriter =
                Box::new(TableRewriter::new(&machine, Tables { prints_aliases: false, ..tables }));
            Grammar::new(
                Arc::clone(&machine),
                OperandTables { coded: OPERANDS, notations: NOTATIONS },
                rewriter,
            )
        };
        Ok(Language {
            traits: machine.isa().target_data.get()?,
            whole_words: grammar(Tables { unread: HALVES, late: "LO|HI", ..Tables::EMPTY }),
            halves: grammar(Tables {
                only_read: HALVES,
                late: "SA1_addi|SA1_seti",
                ..Tables::EMPTY
            }),
            decoder: OnceLock::new(),
            machine,
        })
    }

    pub(super) fn traits(&self, id: InstructionId) -> Traits {
        self.traits[id.index()]
    }

    pub(super) fn instruction(&self, id: InstructionId) -> Instruction<'_> {
        self.machine.isa().instruction(id)
    }

    /// Where the record's operand at this position is among an operation's values.
    pub(super) fn slot(&self, id: InstructionId, operand: u8) -> Option<usize> {
        self.whole_words
            .packer()
            .position(id, &self.instruction(id).operands().get(usize::from(operand))?.name)
    }

    /// The operations of a word in the order of their text: one, or the halves of a duplex.
    pub(super) fn decode(&self, word: u32, context: Context) -> Result<Vec<Operation>, Refusal> {
        if word >> PARSE_SHIFT & 3 != DUPLEX {
            return Ok(vec![self.decode_one(word, None, context)?]);
        }
        let groups = duplex::CLASSES.get(duplex::class_of(word)).ok_or_else(Refusal::default)?;
        let high = self.decode_one(word >> 16 & duplex::HALF_MASK, Some(groups[1]), context)?;
        Ok(vec![
            high,
            self.decode_one(word & duplex::HALF_MASK, Some(groups[0]), Context::default())?,
        ])
    }

    /// Gives `None` for an extender.
    pub(super) fn producer(&self, operation: &Operation) -> Option<Producer> {
        let (id, traits) = (operation.instruction, self.traits(operation.instruction));
        let value = traits.produced.and_then(|it| operation.values.get(self.slot(id, it)?));
        let register = value.and_then(|&it| self.machine.isa().registers.get(it as usize));
        let result = match register.and_then(|it| it.name.bytes().next()) {
            Some(b'R') => Produced::Scalar,
            Some(b'V') => Produced::Vector,
            Some(b'W') => Produced::Pair,
            _ => Produced::Nothing,
        };
        let number = register.map_or(0, |it| it.encoding as u8);
        (self.instruction(id).name() != EXTENDER).then_some(Producer {
            is_vector: traits.is_vector,
            result,
            number,
        })
    }

    pub(super) fn print(
        &self,
        operations: &[Operation],
        word: u32,
        context: Context,
        line: &mut Line,
    ) {
        let is_last = matches!(word >> PARSE_SHIFT & 3, END | DUPLEX);
        let is_compound =
            operations.iter().any(|it| self.instruction(it.instruction).asm_string().contains(';'));
        let is_alone = context.position == 0 && is_last && operations.len() == 1 && !is_compound;
        line.text(if context.position == 0 && !is_alone { "{ " } else { "" });
        for (index, operation) in operations.iter().enumerate() {
            line.text(if index > 0 { "; " } else { "" });
            self.whole_words.print_operation(operation, line);
        }
        // A branch counts from the start of its packet.
        if let Some(reference) = line.reference_mut() {
            reference.offset -= 4 * i64::from(context.position);
        }
        if is_last && !is_alone {
            line.text(" }").text(
                ["", " :endloop0", " :endloop1", " :endloop01"][usize::from(context.loop_ends)],
            );
        }
    }

    /// The record's own operands, whatever else its word holds.
    pub(super) fn own_operation(&self, encoded: &Encoded) -> Result<Operation, Miss> {
        let is_half = duplex::group(self.instruction(encoded.instruction)).is_some();
        let context = if is_half { Context::default() } else { encoded.state.into() };
        self.operation(encoded.instruction, self.machine.word(&encoded.bytes), context)
    }

    fn decode_one(
        &self,
        word: u32,
        group: Option<&str>,
        context: Context,
    ) -> Result<Operation, Refusal> {
        let (decoder, bytes) =
            (self.decoder.get_or_init(|| Decoder::new(&self.machine)), word.to_le_bytes());
        let candidates = decoder
            .candidates(&bytes)
            .filter(|it| duplex::group(self.instruction(it.instruction)) == group);
        let mut candidates: Vec<_> = candidates.map(|it| it.instruction).collect();
        // With an extender, an address that counted from `gp` is absolute.
        candidates.sort_by_key(|&it| {
            (self.instruction(it).decoder_namespace() == "MustExtend") != context.extender.is_some()
        });
        let mut refusal = Refusal::default();
        for id in candidates {
            match self.operation(id, word.into(), context) {
                Ok(operation) => return Ok(operation),
                Err(miss) => refusal.0.push(miss),
            }
        }
        Err(refusal)
    }

    fn operation(
        &self,
        id: InstructionId,
        word: u128,
        context: Context,
    ) -> Result<Operation, Miss> {
        let invalid =
            |reason: &str| Miss::Invalid { instruction: Some(id), reason: reason.to_owned() };
        let (mut operation, traits) = (self.whole_words.unpack(id, word)?, self.traits(id));
        if let Some(upper) = context.extender {
            let extendable = traits
                .extendable
                .and_then(|(operand, shift)| Some((self.slot(id, operand)?, shift)));
            let (slot, shift) = extendable
                .ok_or_else(|| invalid("it has no operand for the extender before it"))?;
            operation.values[slot] =
                EXTENDED + (Value::from(upper) << 6 | operation.values[slot] >> shift & 63);
        }
        if let Some(slot) = traits.consumed.and_then(|operand| self.slot(id, operand)) {
            let field = self.whole_words.packer().fields(&operation)[slot.min(7)];
            let register =
                context.new_value(field, traits.is_vector).and_then(|(is_vector, number)| {
                    self.machine
                        .isa()
                        .find_register(&format!("{}{number}", if is_vector { 'V' } else { 'R' }))
                });
            let register = register.ok_or_else(|| {
                invalid("no earlier instruction of the packet gives its `.new` value")
            })?;
            operation.values[slot] = register.index() as Value;
        }
        Ok(operation)
    }
}
