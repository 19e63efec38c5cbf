use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use super::form::Form;
use super::matcher::Matcher;
use super::plan::Plan;
use super::template::Template;
use super::{Operation, Spelling, Style, Value, Values};
use crate::decoder::Decoder;
use crate::machine::Machine;
use crate::memo::Memo;
use crate::model::{FormatId, Instruction, InstructionId, OperandKindId};
use crate::syntax::asm_string::Piece;
use crate::syntax::{Encoded, Line, Miss, Refusal};

/// Converts between text, operations and bytes. Everything is built on first use, instruction by
/// instruction, so that a single line does not pay for the whole target. Instructions of one format
/// share their plan and template, which keeps all that a long stream touches in the CPU's cache.
pub(crate) struct Grammar {
    style: Box<dyn Style>,
    /// By kind and stored bits.
    spellings: Memo<(OperandKindId, u64), Option<Arc<dyn Spelling>>>,
    plans_by_format: Memo<FormatId, Arc<Plan>>,
    templates: Memo<(FormatId, Vec<Piece>), Arc<Template>>,
    /// Both by `InstructionId`.
    plans: Vec<OnceLock<Arc<Plan>>>,
    printers: Vec<OnceLock<Box<Printer>>>,
    matcher: OnceLock<Matcher>,
    decoder: OnceLock<Decoder>,
}

struct Printer {
    /// The most preferred first.
    aliases: Vec<Form>,
    own: Form,
}

impl Grammar {
    pub(crate) fn new(machine: &Machine, style: impl Style + 'static) -> Grammar {
        let instructions = || machine.isa().instructions();
        Grammar {
            style: Box::new(style),
            spellings: Memo::new(),
            plans_by_format: Memo::new(),
            templates: Memo::new(),
            plans: instructions().map(|_| OnceLock::new()).collect(),
            printers: instructions().map(|_| OnceLock::new()).collect(),
            matcher: OnceLock::new(),
            decoder: OnceLock::new(),
        }
    }

    pub(crate) fn parse(&self, machine: &Machine, text: &str) -> Result<Operation, Refusal> {
        self.matcher.get_or_init(|| Matcher::new(machine, &*self.style)).parse(self, machine, text)
    }

    /// Prints the first alias that fits, or else the record's own syntax.
    #[inline]
    pub(crate) fn print(&self, machine: &Machine, operation: &Operation, line: &mut Line) {
        let printer = self.printer(machine, operation.instruction);
        let mut bound = Values::new();
        let fits = |alias: &&Form| {
            alias.pattern.as_ref().is_some_and(|it| it.bind(&operation.values, &mut bound))
        };
        match printer.aliases.iter().filter(|_| !line.has_marks()).find(fits) {
            Some(alias) => alias.print(&bound, line),
            None => printer.own.print(&operation.values, line),
        }
    }

    #[inline]
    pub(crate) fn pack(&self, machine: &Machine, operation: &Operation) -> Encoded {
        let instruction = machine.isa().instruction(operation.instruction);
        let blank = instruction.encoding().map_or(0, |encoding| encoding.blank());
        machine.encoded(
            instruction,
            self.plan(machine, instruction.id()).pack(blank, &operation.values),
        )
    }

    pub(crate) fn unpack(&self, machine: &Machine, encoded: &Encoded) -> Result<Operation, Miss> {
        let mut operation = Operation { instruction: encoded.instruction, values: Values::new() };
        self.unpack_word(machine, machine.word(&encoded.bytes), &mut operation)?;
        Ok(operation)
    }

    /// Finds the first record that the start of `bytes` is a valid instance of, for `found`.
    #[inline]
    pub(crate) fn decode(
        &self,
        machine: &Machine,
        bytes: &[u8],
        found: impl FnOnce(&mut Operation),
    ) -> Result<Encoded, Refusal> {
        let decoder = self.decoder.get_or_init(|| {
            let rank = machine.isa().conventions().ranking(machine);
            Decoder::new(machine, |instruction| {
                rank(instruction).filter(|_| instruction.is_decodable())
            })
        });
        let mut refusal = Refusal::default();
        for candidate in decoder.candidates(machine, bytes) {
            let instruction = candidate.instruction;
            let mut operation = Operation { instruction, values: Values::new() };
            match self.unpack_word(machine, candidate.word, &mut operation) {
                Ok(()) => {
                    found(&mut operation);
                    let bytes = smallvec::SmallVec::from_slice(&bytes[..candidate.size]);
                    return Ok(Encoded { instruction, bytes });
                }
                Err(miss) => refusal.0.push(miss),
            }
        }
        Err(refusal)
    }

    /// The values of an operation that are registers, with their positions.
    pub(crate) fn registers<'a>(
        &'a self,
        machine: &'a Machine,
        operation: &'a Operation,
    ) -> impl Iterator<Item = (usize, Value)> {
        let slots = &self.plan(machine, operation.instruction).slots;
        let values = operation.values.iter().copied().enumerate();
        values
            .filter(|&(at, _)| machine.isa().operand_kind(slots[at].kind).register_class.is_some())
    }

    pub(super) fn spelling(
        &self,
        machine: &Machine,
        kind: OperandKindId,
        stored_bits: u64,
    ) -> Option<Arc<dyn Spelling>> {
        self.spellings.get((kind, stored_bits), |_| {
            self.style.spelling(machine, machine.isa().operand_kind(kind), stored_bits)
        })
    }

    #[inline]
    pub(super) fn plan(&self, machine: &Machine, id: InstructionId) -> &Plan {
        self.plans[id.index()].get_or_init(|| {
            let instruction = machine.isa().instruction(id);
            self.plans_by_format
                .get(instruction.format(), |_| Arc::new(Plan::new(self, machine, instruction)))
        })
    }

    pub(super) fn template(
        &self,
        machine: &Machine,
        instruction: Instruction,
        pieces: Vec<Piece>,
    ) -> Arc<Template> {
        self.templates.get((instruction.format(), pieces), |(_, pieces)| {
            Arc::new(Template::of_record(self, machine, instruction, pieces))
        })
    }

    #[inline]
    fn printer(&self, machine: &Machine, id: InstructionId) -> &Printer {
        self.printers[id.index()].get_or_init(|| {
            let aliases = machine.isa().aliases().iter();
            let mut aliases: Vec<_> = aliases
                .filter(|it| {
                    it.instruction == id && it.priority > 0 && machine.meets(it.requirement)
                })
                .collect();
            aliases.sort_by_key(|alias| Reverse(alias.priority));
            let aliases = aliases.iter().filter_map(|it| Form::alias(self, machine, it)).collect();
            Box::new(Printer {
                aliases,
                own: Form::own(self, machine, machine.isa().instruction(id)),
            })
        })
    }

    #[inline]
    fn unpack_word(&self, machine: &Machine, word: u128, out: &mut Operation) -> Result<(), Miss> {
        self.plan(machine, out.instruction).unpack(word, &mut out.values).map_err(|slot| {
            let title = machine.isa().instruction(out.instruction).title();
            let value = slot.fields.first().map_or(0, |field| field.extract(word));
            let expected = slot.spelling.as_ref().map(|it| it.expectation()).unwrap_or_default();
            let reason = format!("`{}` of `{title}` is {value}, but must be {expected}", slot.name);
            Miss::Invalid { instruction: Some(out.instruction), reason }
        })
    }
}
