//! The text and operands that follow a mnemonic.

use std::sync::Arc;

use super::plan::Plan;
use super::raw::RawField;
use super::{Packer, Values, Variables};
use crate::model::Instruction;
use crate::operands::{Spelling, Value};
use crate::syntax::asm_string::Piece;
use crate::syntax::{Cursor, Line, is_identifier_byte};

pub(super) struct Template {
    steps: Vec<Step>,
    /// The values before any operand is read.
    defaults: Values,
}

enum Step {
    Text { printed: String, tokens: Vec<Token> },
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
    /// Where the thing that did not fit starts.
    pub(super) start: Cursor<'a>,
    /// How far it was understood.
    pub(super) reached: Cursor<'a>,
    pub(super) expected: Expected<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Expected<'a> {
    Token(&'a Token),
    Operand(&'a Operand),
    End,
}

impl Template {
    /// The variables are the slots of the instruction's plan.
    pub(super) fn of_record(
        packer: &Packer,
        instruction: Instruction,
        pieces: &[Piece],
    ) -> Template {
        let plan = packer.plan(instruction.id());
        let defaults = plan.slots.iter().map(|slot| slot.implied().unwrap_or(0)).collect();
        let mut template = Template { steps: Vec::new(), defaults };
        let operands = instruction.operands();
        // Tied operands share a slot, but each can be written in a way of its own.
        let spelled = |operand: usize| {
            let slot =
                plan.only_slot(operand).filter(|&slot| plan.slots[slot].spelling.is_some())?;
            let stored_bits = plan.slots[slot].stored_bits();
            Some((packer.spellings.get(operands[operand].kind, stored_bits)?, slot))
        };

        for piece in pieces {
            let (name, modifier) = match piece {
                Piece::Operand { name, modifier } => (name, modifier),
                Piece::Text(text) => {
                    template.push_text(text);
                    continue;
                }
            };
            let operand = operands.iter().position(|operand| operand.name == *name);
            match operand.filter(|_| modifier.is_empty()).and_then(spelled) {
                Some((spelling, slot)) => {
                    template.push_operand(name, spelling, slot, Some(plan.slots[slot].operand))
                }
                None => template.push_unspelled(plan, name, operand),
            }
        }
        // A field that the syntax never mentions would otherwise be lost.
        for (index, slot) in plan.slots.iter().enumerate() {
            if !slot.fields.is_empty() && slot.implied().is_none() && !template.mentions(index) {
                template.push_text(" ");
                template.push_raw(plan, index);
            }
        }
        template.tokenized()
    }

    /// Gives `None` unless the pieces name the variables, all of them and nothing else.
    pub(super) fn of_alias(pieces: &[Piece], Variables(variables): &Variables) -> Option<Template> {
        let mut template =
            Template { steps: Vec::new(), defaults: Values::from_elem(0, variables.len()) };
        for piece in pieces {
            match piece {
                Piece::Text(text) => template.push_text(text),
                Piece::Operand { name, .. } => {
                    let variable = variables.iter().position(|(other, _)| other == name)?;
                    template.push_operand(name, variables[variable].1.clone(), variable, None);
                }
            }
        }
        (0..variables.len())
            .all(|variable| template.mentions(variable))
            .then(|| template.tokenized())
    }

    #[inline]
    pub(super) fn print(&self, variables: &[Value], line: &mut Line) {
        for step in &self.steps {
            match step {
                // Nearly all text is one of these two, which then take no call of `memcpy`.
                Step::Text { printed, .. } if printed == " " => _ = line.text(" "),
                Step::Text { printed, .. } if printed == ", " => _ = line.text(", "),
                Step::Text { printed, .. } => _ = line.text(printed),
                Step::Operand(operand) => {
                    let start = line.position();
                    operand.spelling.print(variables[operand.variable], variables, line);
                    if let Some(index) = operand.index {
                        line.mark(index, start);
                    }
                }
            }
        }
    }

    #[inline]
    pub(super) fn parse<'a>(&'a self, mut cursor: Cursor<'a>) -> Result<Values, Stop<'a>> {
        let stop_at = |start, expected| Stop { start, reached: start, expected };
        let mut values = Values::from_slice(&self.defaults);
        for step in &self.steps {
            match step {
                Step::Text { tokens, .. } => {
                    if let Some(missing) = tokens.iter().find(|token| !token.eat(&mut cursor)) {
                        return Err(stop_at(cursor, Expected::Token(missing)));
                    }
                }
                Step::Operand(operand) => {
                    let stop = stop_at(cursor, Expected::Operand(operand));
                    let parsed = operand.spelling.parse(&mut cursor, &values);
                    let known = &mut values[operand.variable];
                    let agreed = parsed.filter(|value| !operand.is_repeat || value == known);
                    *known = agreed.ok_or(Stop { reached: cursor, ..stop })?;
                }
            }
        }
        if cursor.at_end() { Ok(values) } else { Err(stop_at(cursor, Expected::End)) }
    }

    /// Adds the raw fields of an operand, or of the part of one that has this name.
    fn push_unspelled(&mut self, plan: &Plan, name: &str, operand: Option<usize>) {
        let leaves = plan.leaves.iter();
        let mut slots = leaves
            .filter(|leaf| {
                operand.map_or(plan.slots[leaf.slot].name == name, |it| it == leaf.operand)
            })
            .peekable();
        if slots.peek().is_none() {
            self.push_text(&format!("<{name}>"));
        }
        slots.for_each(|leaf| self.push_raw(plan, leaf.slot));
    }

    fn push_raw(&mut self, plan: &Plan, index: usize) {
        let slot = &plan.slots[index];
        self.push_operand(&slot.name, Arc::new(RawField::new(slot)), index, None);
    }

    fn push_operand(
        &mut self,
        name: &str,
        spelling: Arc<dyn Spelling>,
        variable: usize,
        index: Option<usize>,
    ) {
        let (name, is_repeat) = (name.to_owned(), self.mentions(variable));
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

    fn tokenized(mut self) -> Template {
        let last = self.steps.len().saturating_sub(1);
        for (index, step) in self.steps.iter_mut().enumerate() {
            let Step::Text { printed, tokens } = step else { continue };
            let lower = printed.to_ascii_lowercase();
            let mut cursor = Cursor::new(&lower);
            while let Some(first) = cursor.rest().chars().next() {
                let word = cursor.identifier();
                let text = if word.is_empty() { first.to_string() } else { word.to_owned() };
                if word.is_empty() {
                    cursor.eat_text(&text);
                }
                let touches_operand = cursor.at_end() && !lower.ends_with(' ') && index < last;
                tokens.push(Token { text, ends_word: !word.is_empty() && !touches_operand });
            }
        }
        self
    }

    fn mentions(&self, variable: usize) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Operand(it) if it.variable == variable))
    }
}

impl Token {
    #[inline]
    fn eat(&self, cursor: &mut Cursor) -> bool {
        let after = cursor.rest().as_bytes().get(self.text.len());
        !(self.ends_word && after.is_some_and(|&byte| is_identifier_byte(byte)))
            && cursor.eat_text(&self.text)
    }
}
