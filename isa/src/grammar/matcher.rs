//! Finds the form that a statement is written in, or the ones that it comes nearest to.

use std::cmp::Reverse;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::form::{Form, Forms};
use super::template::{Expected, Stop};
use super::{Idiom, Operation, Rewriter};
use crate::error::excerpt;
use crate::machine::Machine;
use crate::model::{InstructionId, Isa, RequirementId};
use crate::syntax::{Cursor, Miss, Refusal, asm_string, lower_case};

pub(super) struct Matcher {
    /// Each list is in the order in which its forms are tried.
    by_mnemonic: FxHashMap<Box<str>, Vec<Entry>>,
}

struct Entry {
    instruction: InstructionId,
    source: Source,
    /// An alias's requirement replaces the record's, as in LLVM.
    requirement: RequirementId,
    is_available: bool,
    form: OnceLock<Option<Form>>,
}

#[derive(Clone, Copy)]
enum Source {
    Own,
    /// This is an index into the model's aliases.
    Alias(usize),
    Idiom(&'static Idiom),
}

impl Matcher {
    pub(super) fn new(machine: &Machine, rewriter: &dyn Rewriter) -> Matcher {
        let isa = machine.isa();
        let mut by_mnemonic: FxHashMap<Box<str>, Vec<Entry>> = FxHashMap::default();
        let mut add = |asm_string: &str, instruction, source, requirement| {
            let is_available = machine.meets(requirement);
            let entry =
                Entry { instruction, source, requirement, is_available, form: OnceLock::new() };
            let word = asm_string::first_word(asm_string, machine.variant());
            match by_mnemonic.get_mut(&*lower_case(&word)) {
                Some(entries) => entries.push(entry),
                None => _ = by_mnemonic.insert(lower_case(&word).into(), vec![entry]),
            }
        };
        for instruction in
            isa.instructions().filter(|&it| !it.is_codegen_only() && rewriter.assembles(it))
        {
            let (id, requirement) = (instruction.id(), instruction.requirement());
            let mut is_replaced = false;
            for idiom in rewriter.idioms(instruction) {
                is_replaced |=
                    asm_string::first_word(idiom.asm_string, 0) == instruction.mnemonic();
                add(idiom.asm_string, id, Source::Idiom(idiom), requirement);
            }
            if !is_replaced {
                add(instruction.asm_string(), id, Source::Own, requirement);
            }
        }
        for (index, alias) in isa.aliases.iter().enumerate() {
            if rewriter.assembles(isa.instruction(alias.instruction))
                && rewriter.assembles_alias(alias)
            {
                add(&alias.asm_string, alias.instruction, Source::Alias(index), alias.requirement);
            }
        }
        by_mnemonic
            .values_mut()
            .for_each(|entries| entries.sort_by_cached_key(|entry| entry.turn(isa, rewriter)));
        Matcher { by_mnemonic }
    }

    pub(super) fn parse(&self, forms: &Forms, text: &str) -> Result<Operation, Refusal> {
        let text = lower_case(text);
        let start = Cursor::new(&text);
        let mut after_mnemonic = start;
        let written = after_mnemonic.word();
        let named = self
            .entries(written)
            .or_else(|| self.entries(&renamed(&forms.packer.machine, written)?));
        // In `b.eq`, the mnemonic ends at the dot and the rest is an operand.
        let named = named.or_else(|| {
            let stem = &written[..=written.rfind('.')?];
            after_mnemonic = start;
            after_mnemonic.advance(stem.len());
            self.entries(stem)
        });
        let named = named.filter(|_| !written.is_empty()).unwrap_or_default();
        // In some languages a statement starts with its result: `r1 = add(r2, r3)`.
        let unnamed = || self.entries("").unwrap_or_default().iter().map(move |it| (it, start));
        let entries = || {
            let named = named.iter().map(move |entry| (entry, after_mnemonic));
            named.chain(std::iter::once_with(unnamed).flatten())
        };
        let attempt = |(entry, cursor): (&'_ Entry, Cursor)| {
            let form = entry.form(forms).filter(|form| form.can_start(cursor))?;
            form.parse(&forms.packer, cursor).ok()
        };

        if let Some(operation) = entries().filter(|it| it.0.is_available).find_map(attempt) {
            return Ok(operation);
        }
        let elsewhere = entries().filter(|&it| !it.0.is_available && attempt(it).is_some());
        let mut misses: Vec<_> = elsewhere.map(|(entry, _)| entry.unavailable(written)).collect();
        if misses.is_empty() {
            misses = nearest_forms(forms, start, written, entries());
        }
        if misses.is_empty() {
            let first_word = text.split_whitespace().next().unwrap_or_default();
            misses.push(Miss::UnknownMnemonic(first_word.to_owned()));
        }
        Err(Refusal(misses))
    }

    #[inline]
    fn entries(&self, key: &str) -> Option<&[Entry]> {
        self.by_mnemonic.get(key).map(Vec::as_slice)
    }
}

impl Entry {
    /// Where several forms fit, a real instruction beats an alias and a macro, a short form beats
    /// one with an operand left out, and a CPU's own form beats one that any CPU has.
    fn turn(&self, isa: &Isa, rewriter: &dyn Rewriter) -> impl Ord + use<> {
        let instruction = isa.instruction(self.instruction);
        let indirectness = (
            rewriter.turn(instruction),
            instruction.is_pseudo(),
            match self.source {
                Source::Own => 0,
                Source::Alias(_) => 1,
                Source::Idiom(_) => 2,
            },
        );
        let demands = isa.predicates_of(self.requirement).count();
        (!self.is_available, indirectness, instruction.operands().len(), Reverse(demands))
    }

    #[inline]
    fn form(&self, forms: &Forms) -> Option<&Form> {
        let build = || match self.source {
            Source::Idiom(idiom) => forms.idiom(self.instruction, idiom),
            Source::Alias(index) => forms.alias(&forms.packer.isa().aliases[index]),
            Source::Own => Some(forms.own(self.instruction)),
        };
        self.form.get_or_init(build).as_ref()
    }

    fn unavailable(&self, mnemonic: &str) -> Miss {
        let Entry { instruction, requirement, .. } = *self;
        if matches!(self.source, Source::Own) {
            return Miss::Unavailable(instruction);
        }
        Miss::UnavailableAlias { instruction, mnemonic: mnemonic.to_owned(), requirement }
    }
}

/// What is wrong with the statement, for each of the forms that read furthest into it.
#[cold]
fn nearest_forms<'a>(
    forms: &Forms,
    statement: Cursor<'a>,
    mnemonic: &str,
    entries: impl Iterator<Item = (&'a Entry, Cursor<'a>)>,
) -> Vec<Miss> {
    let stops = entries.filter_map(|(entry, cursor)| {
        Some((entry, entry.form(forms)?.parse(&forms.packer, cursor).err()?))
    });
    let left = |stop: &Stop| stop.reached.rest().len();
    let mut stops: Vec<_> = stops.filter(|(_, stop)| left(stop) < statement.rest().len()).collect();
    let least_left = stops.iter().map(|(_, stop)| left(stop)).min();
    stops.retain(|(_, stop)| Some(left(stop)) == least_left);
    stops.sort_by_key(|(entry, stop)| {
        (!entry.is_available, !matches!(stop.expected, Expected::Operand(_) | Expected::Rule(_)))
    });

    let mut misses: Vec<_> = stops
        .iter()
        .map(|(entry, stop)| Miss::Invalid {
            instruction: Some(entry.instruction),
            reason: complaint(statement, stop),
        })
        .collect();
    if let Some((entry, _)) = stops.first().filter(|(entry, _)| !entry.is_available) {
        misses.insert(0, entry.unavailable(mnemonic));
    }
    misses
}

fn complaint<'a>(statement: Cursor<'a>, stop: &Stop<'a>) -> String {
    let (rest, unread) = (stop.start.rest(), stop.reached.rest());
    let after_comma = unread.find(',').map_or(0, |comma| unread.len() - comma);
    let found = match rest[..rest.len() - after_comma].trim_start_matches([',', ' ']).trim() {
        "" if rest.is_empty() => "but the statement ends".to_owned(),
        "" => format!("not `{}`", excerpt(rest)),
        next => format!("not `{}`", excerpt(next)),
    };
    match &stop.expected {
        Expected::Rule(reason) => reason.clone(),
        Expected::Operand(operand) if operand.is_repeat => {
            format!("operand `{}` must equal the one that it is tied to, {found}", operand.name)
        }
        Expected::Operand(operand) => {
            format!(
                "operand `{}` must be {}, {found}",
                operand.name,
                operand.spelling.expectation()
            )
        }
        Expected::Token(token) if token.text == "," && rest.is_empty() => {
            "it takes more operands".to_owned()
        }
        Expected::Token(token) => {
            let before = excerpt(statement.until(stop.start));
            format!("`{}` must follow `{before}`, {found}", token.text)
        }
        Expected::End => format!("`{}` is more than the instruction takes", excerpt(rest)),
    }
}

fn renamed(machine: &Machine, mnemonic: &str) -> Option<String> {
    let mut aliases = machine.isa().mnemonic_aliases.iter();
    let alias = aliases.find(|it| it.from == mnemonic && machine.meets(it.requirement))?;
    Some(alias.to.to_ascii_lowercase())
}
