//! The syntax that the records' `AsmString`s and aliases describe.
//!
//! Between text and bits stands an [`Operation`]: a record and a value for each of its operands.
//! A [`Grammar`] converts in all four directions. All that it needs from a target is a [`Style`],
//! with a [`Spelling`] for each kind of operand; one that has none is shown as its raw field.
//!
//! Everything is built on first use, instruction by instruction, so that a single line does not pay
//! for the whole target. Instructions of one format share their plan and template, which keeps all
//! that a long stream touches in the CPU's cache.

mod form;
mod generic;
mod immediate;
mod matcher;
mod pattern;
mod plan;
mod raw;
mod register;
mod style;
mod template;

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use self::form::Form;
pub(crate) use self::generic::GenericStyle;
pub(crate) use self::immediate::Immediate;
use self::matcher::Matcher;
pub(crate) use self::pattern::{Pattern, Variables};
use self::plan::Plan;
pub(crate) use self::register::{NO_REGISTER, RegisterNames, Registers};
pub(crate) use self::style::{Spelling, Style};
use self::template::Template;
use crate::decoder::Decoder;
use crate::machine::Machine;
use crate::memo::Memo;
use crate::model::{FormatId, Instruction, InstructionId, Isa, OperandKindId};
use crate::syntax::asm_string::Piece;
use crate::syntax::{Encoded, Found, Line, Miss, Refusal, Syntax};

/// A number, or for a register the index of its `RegisterId`.
pub(crate) type Value = i64;
pub(crate) type Values = SmallVec<[Value; 8]>;

/// An instruction with its operands. Tied operands share one value.
#[derive(Clone, Debug)]
pub(crate) struct Operation {
    pub(crate) instruction: InstructionId,
    pub(crate) values: Values,
}

pub(crate) struct Grammar {
    pub(crate) machine: Arc<Machine>,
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

impl Syntax for Grammar {
    fn assemble(&self, text: &str, out: &mut Vec<Encoded>) -> Result<(), Refusal> {
        let operation = self.matcher.get_or_init(|| Matcher::new(self)).parse(self, text)?;
        Ok(self.style.emit(self, &operation, out)?)
    }

    /// Takes the first record that the bytes are a valid instance of.
    fn disassemble(&self, bytes: &[u8], line: &mut Line) -> Result<Found, Refusal> {
        let decoder = self.decoder.get_or_init(|| Decoder::new(&self.machine));
        let mut refusal = Refusal::default();
        for candidate in decoder.candidates(bytes) {
            let (instruction, word) = (candidate.instruction, candidate.word);
            match self.print_word(instruction, word, line) {
                Ok(plan) => {
                    let encoding = || self.isa().instruction(instruction).encoding();
                    let has_stray_bits = plan.ignored != 0
                        && encoding().is_some_and(|it| (word ^ it.blank()) & plan.ignored != 0);
                    return Ok(Found { instruction, size: candidate.size, has_stray_bits });
                }
                Err(miss) => refusal.0.push(miss),
            }
        }
        Err(refusal)
    }

    fn print(&self, encoded: &Encoded, line: &mut Line) -> Result<(), Refusal> {
        self.print_word(encoded.instruction, self.machine.word(&encoded.bytes), line)?;
        Ok(())
    }
}

impl Grammar {
    pub(crate) fn new(machine: Arc<Machine>, style: impl Style + 'static) -> Grammar {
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
            machine,
        }
    }

    pub(crate) fn isa(&self) -> &Isa {
        self.machine.isa()
    }

    #[inline]
    pub(crate) fn pack(&self, operation: &Operation) -> Encoded {
        let instruction = self.isa().instruction(operation.instruction);
        let blank = instruction.encoding().map_or(0, |encoding| encoding.blank());
        self.machine
            .encoded(instruction, self.plan(instruction.id()).pack(blank, &operation.values))
    }

    /// The values of an operation that are registers, with their positions.
    pub(crate) fn registers(&self, operation: &Operation) -> impl Iterator<Item = (usize, Value)> {
        let slots = &self.plan(operation.instruction).slots;
        let values = operation.values.iter().copied().enumerate();
        values.filter(|&(at, _)| self.isa().operand_kind(slots[at].kind).register_class.is_some())
    }

    /// Prints the first alias that fits, or else the record's own form. Gives the record's plan.
    #[inline]
    fn print_word(&self, id: InstructionId, word: u128, line: &mut Line) -> Result<&Plan, Miss> {
        let plan = self.plan(id);
        let mut operation = Operation { instruction: id, values: Values::new() };
        if let Err(slot) = plan.unpack(word, &mut operation.values) {
            let reason = slot.complaint(self.isa().instruction(id).title(), word);
            return Err(Miss::Invalid { instruction: Some(id), reason });
        }
        if line.has_marks() {
            self.printer(id).own.print(&operation.values, line);
            return Ok(plan);
        }

        self.style.before_printing(self, &mut operation);
        let printer = self.printer(operation.instruction);
        let mut bound = Values::new();
        let fits = |alias: &&Form| {
            alias.pattern.as_ref().is_some_and(|it| it.bind(&operation.values, &mut bound))
        };
        match printer.aliases.iter().find(fits) {
            Some(alias) => alias.print(&bound, line),
            None => printer.own.print(&operation.values, line),
        }
        Ok(plan)
    }

    fn spelling(&self, kind: OperandKindId, stored_bits: u64) -> Option<Arc<dyn Spelling>> {
        self.spellings.get((kind, stored_bits), |_| {
            self.style.spelling(&self.machine, self.isa().operand_kind(kind), stored_bits)
        })
    }

    #[inline]
    fn plan(&self, id: InstructionId) -> &Plan {
        self.plans[id.index()].get_or_init(|| {
            let instruction = self.isa().instruction(id);
            self.plans_by_format.get(instruction.format(), |_| Plan::new(self, instruction).into())
        })
    }

    fn template(&self, instruction: Instruction, pieces: Vec<Piece>) -> Arc<Template> {
        self.templates.get((instruction.format(), pieces), |(_, pieces)| {
            Arc::new(Template::of_record(self, instruction, pieces))
        })
    }

    #[inline]
    fn printer(&self, id: InstructionId) -> &Printer {
        self.printers[id.index()].get_or_init(|| {
            let own = self.isa().aliases.iter().filter(|alias| alias.instruction == id);
            let mut aliases: Vec<_> =
                own.filter(|it| it.priority > 0 && self.machine.meets(it.requirement)).collect();
            aliases.sort_by_key(|alias| Reverse(alias.priority));
            let aliases = aliases.iter().filter_map(|alias| Form::alias(self, alias)).collect();
            Box::new(Printer { aliases, own: Form::own(self, self.isa().instruction(id)) })
        })
    }
}
