//! One way to write an instruction: its own `AsmString`, or an alias.

use std::sync::Arc;

use super::plan::Plan;
use super::{Cursor, Grammar, Operation, Pattern, Spelling, Value, Values, Variables};
use crate::asm_string::{self, Piece};
use crate::machine::Machine;
use crate::model::{Alias, Instruction, InstructionId};
use crate::syntax::Line;

pub(super) struct Form {
    pub(super) instruction: InstructionId,
    pub(super) steps: Vec<Step>,
    /// An alias's steps name its variables. Those of a record's own form name its slots.
    pub(super) pattern: Option<Pattern>,
    /// The values before any operand is read.
    defaults: Values,
}

pub(super) enum Step {
    /// What is printed, and the tokens that are read for it. The mnemonic is not among them.
    Text {
        printed: String,
        tokens: Vec<Token>,
    },
    Operand(Operand),
}

pub(super) struct Token {
    pub(super) text: String,
    /// Whether a letter or digit right after it would make it another word.
    ends_word: bool,
}

pub(super) struct Operand {
    pub(super) name: String,
    pub(super) spelling: Arc<dyn Spelling>,
    variable: usize,
    /// Which of the record's operands it is, in the record's own form.
    index: Option<usize>,
    /// Whether an earlier step has the same variable, which this one must then equal.
    pub(super) is_repeat: bool,
}

/// Where reading a statement failed.
#[derive(Clone, Copy)]
pub(super) struct Stop<'a> {
    /// Where the thing that did not fit starts, and how far it was understood.
    pub(super) start: usize,
    pub(super) reached: usize,
    pub(super) expected: Expected<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Expected<'a> {
    Token(&'a Token),
    Operand(&'a Operand),
    End,
}

impl Form {
    pub(super) fn own(
        grammar: &Grammar,
        machine: &Machine,
        instruction: Instruction,
        plan: &Plan,
    ) -> Form {
        let defaults = plan.slots.iter().map(|slot| slot.implied().unwrap_or(0)).collect();
        let mut form =
            Form { instruction: instruction.id(), steps: Vec::new(), pattern: None, defaults };
        let mut pieces = asm_string::pieces(instruction.asm_string());
        if pieces.is_empty() {
            pieces.push(Piece::Text(instruction.name().to_owned()));
        }
        for piece in pieces {
            match piece {
                Piece::Text(text) => form.push_text(&text),
                Piece::Operand { name, modifier } => {
                    form.push_named(grammar, machine, plan, &name, modifier.is_empty());
                }
            }
        }
        // A field that the syntax never mentions would otherwise be lost.
        for (index, slot) in plan.slots.iter().enumerate() {
            if !slot.fields.is_empty() && slot.implied().is_none() && !form.mentions(index) {
                form.push_text(" ");
                form.push_raw(plan, index);
            }
        }
        form.tokenize();
        form
    }

    pub(super) fn alias(grammar: &Grammar, machine: &Machine, alias: &Alias) -> Option<Form> {
        let mut variables = Variables::default();
        let pattern =
            Pattern::new(grammar, machine, alias.instruction, &alias.arguments, &mut variables)?;
        let mut form = Form {
            instruction: alias.instruction,
            steps: Vec::new(),
            pattern: Some(pattern),
            defaults: Values::from_elem(0, variables.0.len()),
        };
        for piece in asm_string::pieces(&alias.asm_string) {
            match piece {
                Piece::Text(text) => form.push_text(&text),
                Piece::Operand { name, .. } => {
                    let variable = variables.0.iter().position(|(other, _)| *other == name)?;
                    form.push_operand(name, variables.0[variable].1.clone(), variable, None);
                }
            }
        }
        form.tokenize();
        (0..variables.0.len()).all(|variable| form.mentions(variable)).then_some(form)
    }

    #[inline]
    pub(super) fn print<const MARKS: bool>(&self, variables: &[Value], line: &mut Line) {
        for step in &self.steps {
            match step {
                Step::Text { printed, .. } => line.text.push_str(printed),
                Step::Operand(operand) => {
                    let start = line.text.len();
                    operand.spelling.print(variables[operand.variable], variables, line);
                    if let (true, Some(index)) = (MARKS, operand.index) {
                        line.mark(index, start);
                    }
                }
            }
        }
    }

    /// Reads what follows the mnemonic.
    pub(super) fn parse(&self, mut cursor: Cursor) -> Result<Operation, Stop<'_>> {
        let mut values = Values::from_slice(&self.defaults);
        let stop =
            |start, cursor: Cursor, expected| Stop { start, reached: cursor.position(), expected };
        for step in &self.steps {
            match step {
                Step::Text { tokens, .. } => {
                    for token in tokens {
                        let before = cursor;
                        if !cursor.eat(&token.text) || (token.ends_word && cursor.is_inside_word())
                        {
                            return Err(stop(before.position(), before, Expected::Token(token)));
                        }
                    }
                }
                Step::Operand(operand) => {
                    let start = cursor.position();
                    let known = values[operand.variable];
                    let parsed = operand.spelling.parse(&mut cursor, &values);
                    match parsed.filter(|&value| !operand.is_repeat || value == known) {
                        Some(value) => values[operand.variable] = value,
                        None => return Err(stop(start, cursor, Expected::Operand(operand))),
                    }
                }
            }
        }
        if !cursor.rest().is_empty() {
            return Err(stop(cursor.position(), cursor, Expected::End));
        }
        Ok(match &self.pattern {
            Some(pattern) => pattern.fill(&values),
            None => Operation { instruction: self.instruction, values },
        })
    }

    fn push_named(
        &mut self,
        grammar: &Grammar,
        machine: &Machine,
        plan: &Plan,
        name: &str,
        is_plain: bool,
    ) {
        let operands = machine.isa().instruction(self.instruction).operands();
        let Some(index) = operands.iter().position(|operand| operand.name == name) else {
            // The name is that of a part of some operand.
            return match plan.slots.iter().position(|slot| slot.name == name) {
                Some(slot) => self.push_raw(plan, slot),
                None => self.push_text(&format!("<{name}>")),
            };
        };
        let spelled = plan.only_slot(index).filter(|_| is_plain).and_then(|variable| {
            let slot = &plan.slots[variable];
            slot.spelling.as_ref()?;
            Some((grammar.spelling(machine, operands[index].kind, slot.stored_bits())?, variable))
        });
        match spelled {
            Some((spelling, slot)) => {
                self.push_operand(name.to_owned(), spelling, slot, Some(plan.slots[slot].operand));
            }
            None => {
                let leaves = plan.leaves.iter().filter(|leaf| leaf.operand == index);
                leaves.for_each(|leaf| self.push_raw(plan, leaf.slot));
            }
        }
    }

    fn push_raw(&mut self, plan: &Plan, index: usize) {
        let slot = &plan.slots[index];
        let raw = RawField {
            name: slot.name.clone(),
            stored_bits: slot.stored_bits(),
            inner: slot.spelling.clone(),
        };
        self.push_operand(slot.name.clone(), Arc::new(raw), index, None);
    }

    fn push_operand(
        &mut self,
        name: String,
        spelling: Arc<dyn Spelling>,
        variable: usize,
        index: Option<usize>,
    ) {
        let is_repeat = self.mentions(variable);
        self.steps.push(Step::Operand(Operand { name, spelling, variable, index, is_repeat }));
    }

    /// Adds text with each run of white space as one space.
    fn push_text(&mut self, text: &str) {
        if !matches!(self.steps.last(), Some(Step::Text { .. })) {
            self.steps.push(Step::Text { printed: String::new(), tokens: Vec::new() });
        }
        let Some(Step::Text { printed, .. }) = self.steps.last_mut() else { return };
        for character in text.chars().map(|it| if it.is_whitespace() { ' ' } else { it }) {
            if character != ' ' || !printed.ends_with(' ') {
                printed.push(character);
            }
        }
    }

    fn tokenize(&mut self) {
        let last = self.steps.len().saturating_sub(1);
        for (index, step) in self.steps.iter_mut().enumerate() {
            let Step::Text { printed, tokens } = step else { continue };
            let lower = printed.to_ascii_lowercase();
            let mut cursor = Cursor::new(&lower);
            if index == 0 {
                cursor.dotted_word();
            }
            while let Some(first) = cursor.rest().chars().next() {
                let word = cursor.word();
                let text = if word.is_empty() { first.to_string() } else { word.to_owned() };
                if word.is_empty() {
                    cursor.eat(&text);
                }
                let touches_operand = cursor.position() == lower.len() && index < last;
                tokens.push(Token { text, ends_word: !word.is_empty() && !touches_operand });
            }
        }
    }

    fn mentions(&self, variable: usize) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Operand(it) if it.variable == variable))
    }
}

/// `<name=0x1f>`, or `<name>` for an operand whose bits the records do not place.
struct RawField {
    name: String,
    stored_bits: u64,
    /// Converts the slot's value, if that is not the field itself.
    inner: Option<Arc<dyn Spelling>>,
}

impl Spelling for RawField {
    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        let field = self.inner.as_ref().map_or(value as u64, |inner| inner.encode(value));
        match self.stored_bits {
            0 => line.unknown(&self.name),
            stored_bits => line.raw(&self.name, field & stored_bits),
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        cursor.expect("<")?;
        cursor.expect(&self.name.to_ascii_lowercase())?;
        if self.stored_bits == 0 {
            return cursor.expect(">").map(|()| 0);
        }
        cursor.expect("=")?;
        let field = Cursor::new(cursor.word()).integer()? as u64;
        cursor.expect(">").filter(|()| field & !self.stored_bits == 0)?;
        self.inner.as_ref().map_or(Some(field as Value), |inner| inner.decode(field))
    }

    fn expectation(&self) -> String {
        let RawField { name, stored_bits, .. } = self;
        let written = match stored_bits {
            0 => format!("`<{name}>`"),
            _ => format!("its raw field, from `<{name}=0>` to `<{name}={stored_bits:#x}>`"),
        };
        format!("written as {written}, since only the target's C++ knows its syntax")
    }
}
