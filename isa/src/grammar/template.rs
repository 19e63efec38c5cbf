//! The text and operands that follow a mnemonic.

use std::sync::Arc;

use super::raw::{self, RawField};
use super::{Idiom, Packer, Values, Variables};
use crate::model::{Instruction, InstructionId};
use crate::operands::{Shape, Spelling, Value};
use crate::syntax::asm_string::Piece;
use crate::syntax::{Cursor, Line, is_identifier_byte};

pub(super) struct Template {
    steps: Vec<Step>,
    /// The values before any operand is read.
    defaults: Values,
    /// Has a one for each ASCII character that the text can start with.
    first_characters: u128,
}

enum Step {
    Text { printed: String, tokens: Vec<Token> },
    Operand(Operand),
}

pub(super) struct Token {
    pub(super) text: String,
    /// Whether a letter or digit right after it would make it another word.
    ends_word: bool,
    /// The value of a constant such as `#16`, which can be written as any number can.
    number: Option<f64>,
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
pub(super) struct Stop<'a> {
    /// Where the thing that did not fit starts.
    pub(super) start: Cursor<'a>,
    /// How far it was understood.
    pub(super) reached: Cursor<'a>,
    pub(super) expected: Expected<'a>,
}

pub(super) enum Expected<'a> {
    Token(&'a Token),
    Operand(&'a Operand),
    End,
    /// Each operand is right, but they do not go together for this reason.
    Rule(String),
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
        let mut template = Template::new(defaults);
        let operands = instruction.operands();
        // Tied operands share a slot, but each can be written in a way of its own.
        let spelled = |operand: usize| {
            let slot =
                plan.only_slot(operand).filter(|&slot| plan.slots[slot].spelling.is_some())?;
            Some((packer.spellings.get(operands[operand].kind, plan.slots[slot].shape())?, slot))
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
                None if template.push_parts(packer, instruction, name, operand).is_some() => {}
                None => template.push_unspelled(packer, instruction.id(), name, operand),
            }
        }
        // A field that the syntax never mentions would otherwise be lost.
        for (index, slot) in plan.slots.iter().enumerate() {
            if !slot.fields.is_empty() && slot.implied().is_none() && !template.mentions(index) {
                template.push_text(" ");
                template.push_raw(packer, instruction.id(), index);
            }
        }
        template.tokenized(packer)
    }

    /// Gives `None` unless the pieces name the variables, all of them and nothing else.
    pub(super) fn of_alias(
        packer: &Packer,
        pieces: &[Piece],
        Variables { named: variables, tied }: &Variables,
    ) -> Option<Template> {
        let mut template = Template::new(Values::from_elem(0, variables.len()));
        for piece in pieces {
            match piece {
                Piece::Text(text) => template.push_text(text),
                Piece::Operand { name, .. } => {
                    let named = variables.iter().zip(0..).map(|(it, at)| (&it.0, &it.1, at));
                    let mut all = named.chain(tied.iter().map(|it| (&it.0, &it.1, it.2)));
                    let (_, spelling, variable) = all.find(|it| it.0 == name)?;
                    template.push_operand(name, spelling.clone(), variable, None);
                }
            }
        }
        (0..variables.len())
            .all(|variable| template.mentions(variable))
            .then(|| template.tokenized(packer))
    }

    /// The variables are the slots of the instruction's plan, and need not all be named.
    pub(super) fn of_idiom(
        packer: &Packer,
        instruction: InstructionId,
        pieces: &[Piece],
        idiom: &Idiom,
    ) -> Option<Template> {
        let slots = &packer.plan(instruction).slots;
        let mut template = Template::new(Values::from_elem(0, slots.len()));
        for piece in pieces {
            match piece {
                Piece::Text(text) => template.push_text(text),
                Piece::Operand { name, .. } => {
                    let &(_, index, spell) = idiom.operands.iter().find(|it| it.0 == name)?;
                    let slot = slots.get(index)?;
                    let site = packer.spellings.site(slot.kind, slot.shape());
                    let spelling = spell.map_or(slot.spelling.clone(), |spell| spell(site))?;
                    template.push_operand(name, spelling, index, None);
                }
            }
        }
        Some(template.tokenized(packer))
    }

    #[inline]
    pub(super) fn can_start(&self, cursor: Cursor) -> bool {
        cursor.peek().is_none_or(|byte| self.first_characters >> (byte & 0x7f) & 1 == 1)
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
                    let start = cursor;
                    let parsed = operand.spelling.parse(&mut cursor, &values);
                    let known = &mut values[operand.variable];
                    let agreed = parsed.filter(|value| !operand.is_repeat || value == known);
                    *known = agreed.ok_or(Stop {
                        start,
                        reached: cursor,
                        expected: Expected::Operand(operand),
                    })?;
                }
            }
        }
        if cursor.at_end() { Ok(values) } else { Err(stop_at(cursor, Expected::End)) }
    }

    fn new(defaults: Values) -> Template {
        Template { steps: Vec::new(), defaults, first_characters: u128::MAX }
    }

    /// Adds an operand whose parts have fields of their own, or the one part that has this name.
    fn push_parts(
        &mut self,
        packer: &Packer,
        instruction: Instruction,
        name: &str,
        operand: Option<usize>,
    ) -> Option<()> {
        let plan = packer.plan(instruction.id());
        let Some(operand) = operand else {
            let index = plan.slots.iter().position(|slot| slot.name == name)?;
            let slot = &plan.slots[index];
            self.push_operand(name, slot.spelling.clone()?, index, Some(slot.operand));
            return Some(());
        };
        let separator = packer
            .spellings
            .get(instruction.operands()[operand].kind, Shape::default())?
            .separator()?;
        let parts = plan.leaves.iter().filter(|leaf| leaf.operand == operand);
        let parts = parts.map(|leaf| Some((leaf.slot, plan.slots[leaf.slot].spelling.clone()?)));
        for (index, (slot, spelling)) in parts.collect::<Option<Vec<_>>>()?.into_iter().enumerate()
        {
            if index > 0 {
                self.push_text(separator);
            }
            self.push_operand(&plan.slots[slot].name, spelling, slot, Some(operand));
        }
        Some(())
    }

    /// Adds the raw fields of an operand, or of the part of one that has this name.
    fn push_unspelled(
        &mut self,
        packer: &Packer,
        id: InstructionId,
        name: &str,
        operand: Option<usize>,
    ) {
        let plan = packer.plan(id);
        let leaves = plan.leaves.iter();
        let mut slots = leaves
            .filter(|leaf| {
                operand.map_or(plan.slots[leaf.slot].name == name, |it| it == leaf.operand)
            })
            .peekable();
        if slots.peek().is_none() {
            self.push_text(&format!("<{name}>"));
        }
        slots.for_each(|leaf| self.push_raw(packer, id, leaf.slot));
    }

    fn push_raw(&mut self, packer: &Packer, id: InstructionId, index: usize) {
        let slot = &packer.plan(id).slots[index];
        let spelling = RawField::new(slot, raw::advice(packer, id, slot.operand));
        self.push_operand(&slot.name, Arc::new(spelling), index, None);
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

    fn tokenized(mut self, packer: &Packer) -> Template {
        self.steps.retain(|step| !matches!(step, Step::Text { printed, .. } if printed.is_empty()));
        let conventions = packer.machine.conventions();
        let has_constants =
            conventions.declares_every_operand && conventions.immediate_prefix == "#";
        let last = self.steps.len().saturating_sub(1);
        for (index, step) in self.steps.iter_mut().enumerate() {
            let Step::Text { printed, tokens } = step else { continue };
            let lower = printed.to_ascii_lowercase();
            let mut cursor = Cursor::new(&lower);
            while let Some(first) = cursor.rest().chars().next() {
                let start = cursor;
                let constant = |it: &mut Cursor| it.require("#").and_then(|()| number(it));
                if has_constants && let number @ Some(_) = cursor.attempt(constant) {
                    tokens.push(Token {
                        text: start.until(cursor).to_owned(),
                        ends_word: false,
                        number,
                    });
                    continue;
                }
                let word = cursor.identifier();
                let text = if word.is_empty() { first.to_string() } else { word.to_owned() };
                if word.is_empty() {
                    cursor.eat_text(&text);
                }
                let touches_operand = cursor.at_end() && !lower.ends_with(' ') && index < last;
                tokens.push(Token {
                    text,
                    ends_word: !word.is_empty() && !touches_operand,
                    number: None,
                });
            }
        }
        let is_blank =
            |step: &&Step| matches!(step, Step::Text { tokens, .. } if tokens.is_empty());
        if let Some(Step::Operand(operand)) = self.steps.iter().find(|step| !is_blank(step)) {
            self.first_characters = operand.spelling.first_characters();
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
        if self.number.is_some() {
            return self.eat_constant(cursor);
        }
        let after = cursor.rest().as_bytes().get(self.text.len());
        !(self.ends_word && after.is_some_and(|&byte| is_identifier_byte(byte)))
            && cursor.eat_text(&self.text)
    }

    fn eat_constant(&self, cursor: &mut Cursor) -> bool {
        let is_float = self.text.contains('.');
        let read = |cursor: &mut Cursor| {
            cursor.eat(b'#');
            let has_point = cursor.peek_word().contains('.');
            let value = if is_float {
                cursor.float().filter(|_| has_point)?
            } else {
                cursor.integer()? as f64
            };
            (Some(value.to_bits()) == self.number.map(f64::to_bits)).then_some(())
        };
        cursor.attempt(read).is_some()
    }
}

fn number(cursor: &mut Cursor) -> Option<f64> {
    cursor.float().or_else(|| Some(cursor.integer()? as f64))
}
