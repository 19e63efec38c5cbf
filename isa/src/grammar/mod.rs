//! The syntax that the records' `AsmString`s and aliases describe.
//!
//! Between text and bits stands an [`Operation`]: a record and a value for each of its operands.
//! A [`Grammar`] converts in all four directions. All that it needs from a target is a table of
//! operands and a [`Rewriter`]. An operand that has no spelling is shown as its raw field.
//!
//! Everything is built on first use, instruction by instruction, so that a single line does not pay
//! for the whole target. Instructions of one format share their plan and template, which keeps all
//! that a long stream touches in the CPU's cache.

mod form;
mod idiom;
mod matcher;
mod operation;
mod packer;
mod pattern;
mod plan;
mod printer;
mod raw;
mod rewriter;
mod tables;
mod template;

use std::sync::{Arc, OnceLock};

use self::form::Forms;
pub(crate) use self::idiom::{Idiom, Subject};
use self::matcher::Matcher;
pub(crate) use self::operation::{Operation, Values};
pub(crate) use self::packer::Packer;
pub(crate) use self::pattern::{Pattern, Variables};
use self::plan::Plan;
use self::printer::Printer;
pub(crate) use self::rewriter::Rewriter;
pub(crate) use self::tables::{Rule, TableRewriter, Tables};
use crate::decoder::Decoder;
use crate::machine::Machine;
use crate::model::InstructionId;
use crate::operands::OperandTables;
use crate::syntax::asm_string::{self, Piece};
use crate::syntax::{Cursor, Encoded, Found, Line, MachineOperand, Miss, Refusal, State, Syntax};

/// A macro's text may use other macros, to this depth.
const MACRO_DEPTH: u8 = 3;

pub(crate) struct Grammar {
    forms: Forms,
    rewriter: Box<dyn Rewriter>,
    /// This is indexed by `InstructionId`.
    printers: Vec<OnceLock<Box<Printer>>>,
    matcher: OnceLock<Matcher>,
    decoder: OnceLock<Decoder>,
}

impl Syntax for Grammar {
    fn assemble(
        &self,
        text: &str,
        state: &mut State,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        let operation = self.parse(text)?;
        self.rewriter.advance(&self.forms.packer, &operation, state)?;
        self.emit(&operation, MACRO_DEPTH, out)
    }

    fn assemble_wide(
        &self,
        text: &str,
        state: &mut State,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        let (packer, operation) = (&self.forms.packer, self.parse(text)?);
        self.rewriter.advance(packer, &operation, state)?;
        match self.rewriter.expansions(packer.isa().instruction(operation.instruction)) {
            [] => Ok(self.rewriter.emit_wide(packer, &operation, out)?),
            _ => self.emit(&operation, MACRO_DEPTH, out),
        }
    }

    fn advice(&self, id: InstructionId) -> Vec<String> {
        let packer = &self.forms.packer;
        let operands = 0..packer.isa().instruction(id).operands().len();
        operands.filter_map(|operand| raw::advice(packer, id, operand)).collect()
    }

    fn has_state(&self) -> bool {
        self.rewriter.has_state()
    }

    /// Takes the first record that the bytes are a valid instance of.
    fn disassemble(&self, bytes: &[u8], _: &mut State, line: &mut Line) -> Result<Found, Refusal> {
        let machine = &self.forms.packer.machine;
        let decoder = self.decoder.get_or_init(|| Decoder::new(machine));
        let mut refusal = Refusal::default();
        for candidate in decoder.candidates(bytes) {
            let (instruction, word) = (candidate.instruction, candidate.word);
            match self.print_word(instruction, word, line) {
                // A record whose encoding is unfinished fits nearly anything, and explains nothing.
                Ok(_) if line.has_unknown() && !refusal.0.is_empty() => {}
                Ok((plan, is_doubtful)) => {
                    let encoding = || machine.isa().instruction(instruction).encoding();
                    let has_stray_bits = is_doubtful
                        || plan.ignored != 0
                            && encoding().is_some_and(|it| (word ^ it.blank()) & plan.ignored != 0);
                    return Ok(Found { instruction, size: candidate.size, has_stray_bits });
                }
                Err(miss) => refusal.0.push(miss),
            }
        }
        Err(refusal)
    }

    fn print(&self, encoded: &Encoded, line: &mut Line) -> Result<(), Refusal> {
        self.print_word(encoded.instruction, self.forms.packer.machine.word(&encoded.bytes), line)?;
        Ok(())
    }

    fn doubt(&self, encoded: &Encoded) -> Option<String> {
        let packer = &self.forms.packer;
        let operation =
            self.unpack(encoded.instruction, packer.machine.word(&encoded.bytes)).ok()?;
        self.rewriter.judge_decoded(packer, &operation).ok()?
    }

    fn machine_operands(&self, encoded: &Encoded) -> Option<Vec<MachineOperand>> {
        let (packer, id) = (&self.forms.packer, encoded.instruction);
        let operation = self.unpack(id, packer.machine.word(&encoded.bytes)).ok()?;
        Some(packer.plan(id).machine_operands(packer.isa().instruction(id), &operation.values))
    }
}

impl Grammar {
    pub(crate) fn new(
        machine: Arc<Machine>,
        operands: OperandTables,
        rewriter: Box<dyn Rewriter>,
    ) -> Grammar {
        Grammar {
            printers: machine.isa().instructions().map(|_| OnceLock::new()).collect(),
            forms: Forms::new(Packer::new(machine, operands)),
            rewriter,
            matcher: OnceLock::new(),
            decoder: OnceLock::new(),
        }
    }

    pub(crate) fn packer(&self) -> &Packer {
        &self.forms.packer
    }

    #[inline]
    pub(crate) fn parse(&self, text: &str) -> Result<Operation, Refusal> {
        self.matcher().parse(&self.forms, text, true)
    }

    /// Works like [`Grammar::parse`], without the cost of saying what is wrong.
    pub(crate) fn parse_quietly(&self, text: &str) -> Option<Operation> {
        self.matcher().parse(&self.forms, text, false).ok()
    }

    /// Reads a word as an instance of a record.
    #[inline]
    pub(crate) fn unpack(&self, id: InstructionId, word: u128) -> Result<Operation, Miss> {
        let packer = &self.forms.packer;
        let mut operation = Operation { instruction: id, values: Values::new() };
        if let Err(slot) = packer.plan(id).unpack(word, &mut operation.values) {
            let reason = slot.complaint(packer.isa().instruction(id).title(), word);
            return Err(Miss::Invalid { instruction: Some(id), reason });
        }
        Ok(operation)
    }

    #[inline]
    pub(crate) fn print_operation(&self, operation: &Operation, line: &mut Line) {
        let printer = self.printer(operation.instruction);
        if line.has_marks() {
            printer.print_own_form(&operation.values, line);
        } else {
            printer.print(&self.forms.packer, &operation.values, line);
        }
    }

    #[inline]
    fn matcher(&self) -> &Matcher {
        self.matcher.get_or_init(|| Matcher::new(&self.forms.packer.machine, &*self.rewriter))
    }

    #[inline]
    fn emit(
        &self,
        operation: &Operation,
        depth: u8,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        let packer = &self.forms.packer;
        let instruction = packer.isa().instruction(operation.instruction);
        let expansions = self.rewriter.expansions(instruction);
        if !expansions.is_empty() {
            let expanded = self.expand(operation, expansions, depth, out);
            if expanded.is_ok() || !instruction.has_encoding() {
                return expanded;
            }
        }
        Ok(self.rewriter.emit(packer, operation, out)?)
    }

    fn expand(
        &self,
        operation: &Operation,
        expansions: &[&str],
        depth: u8,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        let reason = "its operands are out of range".to_owned();
        let mut refusal = Miss::Invalid { instruction: Some(operation.instruction), reason }.into();
        let start = out.len();
        let Some(depth) = depth.checked_sub(1) else { return Err(refusal) };
        let mnemonic = self.forms.packer.isa().instruction(operation.instruction).mnemonic();
        let mut own = Line::with_marks();
        self.printer(operation.instruction).print_own_form(&operation.values, &mut own);
        for expansion in expansions {
            let text: String = asm_string::pieces(expansion)
                .iter()
                .map(|piece| match piece {
                    Piece::Text(text) => text,
                    Piece::Operand { name, .. } if name == "." => {
                        if mnemonic.ends_with('.') {
                            "."
                        } else {
                            ""
                        }
                    }
                    Piece::Operand { name, .. } => {
                        name.parse().ok().and_then(|it| own.operand_text(it)).unwrap_or_default()
                    }
                })
                .collect();
            let (condition, text) = text.split_once(" => ").unwrap_or(("1", &text));
            if Cursor::new(condition).expression().unwrap_or(0) == 0 {
                continue;
            }
            match text.split(';').try_for_each(|it| self.emit(&self.parse(it.trim())?, depth, out))
            {
                Ok(()) => return Ok(()),
                Err(last) => refusal = last,
            }
            out.truncate(start);
        }
        Err(refusal)
    }

    /// Prints a word as an instance of a record, and gives the record's plan and whether there is a doubt.
    #[inline]
    fn print_word(
        &self,
        id: InstructionId,
        word: u128,
        line: &mut Line,
    ) -> Result<(&Plan, bool), Miss> {
        let packer = &self.forms.packer;
        let mut operation = self.unpack(id, word)?;
        let doubt = self.rewriter.judge_decoded(packer, &operation)?;
        if !line.has_marks() {
            self.rewriter.before_printing(packer, &mut operation);
        }
        self.print_operation(&operation, line);
        Ok((packer.plan(id), doubt.is_some()))
    }

    #[inline]
    fn printer(&self, id: InstructionId) -> &Printer {
        self.printers[id.index()]
            .get_or_init(|| Box::new(Printer::new(&self.forms, &*self.rewriter, id)))
    }
}
