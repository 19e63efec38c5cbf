//! Finds the form that a statement is written in, or the ones that it comes nearest to.

use std::cmp::Reverse;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::form::{Form, Forms};
use super::template::{Expected, Stop};
use super::{Idiom, Operation, Rewriter};
use crate::error::excerpt;
use crate::machine::Machine;
use crate::model::{InstructionId, RequirementId};
use crate::syntax::{Cursor, Miss, Refusal, asm_string, lower_case};

pub(super) struct Matcher {
    /// Each list is in the order in which its forms are tried.
    by_mnemonic: FxHashMap<Box<str>, Vec<Entry>>,
    /// The forms whose mnemonic runs on into an operand, as `b$cond` does. The longest comes first.
    by_stem: Vec<(Box<str>, Vec<Entry>)>,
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
        let mut by_stem = FxHashMap::default();
        let mut add = |asm_string: &str, instruction, source, requirement| {
            let is_available = machine.meets(requirement);
            let entry =
                Entry { instruction, source, requirement, is_available, form: OnceLock::new() };
            let word = asm_string::first_word(asm_string, machine.variant());
            let rest = asm_string.trim_ascii_start().strip_prefix(&*word).unwrap_or_default();
            let word = if is_hint(rest) { [&word, &rest[..1]].concat().into() } else { word };
            let is_stem = rest.starts_with('$') && !word.is_empty();
            let table = if is_stem { &mut by_stem } else { &mut by_mnemonic };
            match table.get_mut(&*lower_case(&word)) {
                Some(entries) => entries.push(entry),
                None => _ = table.insert(lower_case(&word).into(), vec![entry]),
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
        for entries in by_mnemonic.values_mut().chain(by_stem.values_mut()) {
            entries.sort_by_cached_key(|entry| entry.turn(machine, rewriter));
        }
        let mut by_stem = Vec::from_iter(by_stem);
        by_stem.sort_by(|(left, _), (right, _)| right.cmp(left));
        Matcher { by_mnemonic, by_stem }
    }

    pub(super) fn parse(
        &self,
        forms: &Forms,
        text: &str,
        wants_reasons: bool,
    ) -> Result<Operation, Refusal> {
        let text = lower_case(text);
        let start = Cursor::new(&text);
        let mut after_mnemonic = start;
        let word = after_mnemonic.word();
        let written =
            &start.rest()[..word.len() + usize::from(is_hint(&start.rest()[word.len()..]))];
        let written = if self.entries(written).is_some() { written } else { word };
        let named = self
            .entries(written)
            .or_else(|| self.entries(&renamed(&forms.packer.machine, written)?));
        let stemmed = || {
            self.by_stem.iter().filter(|(stem, _)| written.starts_with(&**stem)).flat_map(
                |(stem, entries)| {
                    let after_stem = Cursor::new(&start.rest()[stem.len()..]);
                    entries.iter().map(move |entry| (entry, after_stem))
                },
            )
        };
        let named = named.filter(|_| !written.is_empty()).unwrap_or_default();
        // In some languages a statement starts with its result: `r1 = add(r2, r3)`.
        let unnamed = || self.entries("").unwrap_or_default().iter().map(move |it| (it, start));
        let entries = || {
            let named = named.iter().map(move |entry| (entry, after_mnemonic));
            named.chain(std::iter::once_with(move || stemmed().chain(unnamed())).flatten())
        };
        let attempt = |(entry, cursor): (&'_ Entry, Cursor)| {
            let form = entry.form(forms).filter(|form| form.can_start(cursor))?;
            form.parse(&forms.packer, cursor).ok()
        };

        if let Some(operation) = entries().filter(|it| it.0.is_available).find_map(attempt) {
            return Ok(operation);
        }
        if !wants_reasons {
            return Err(Refusal::default());
        }
        let elsewhere = entries().filter(|&it| !it.0.is_available && attempt(it).is_some());
        let mut misses: Vec<_> = elsewhere.map(|(entry, _)| entry.unavailable(written)).collect();
        if misses.is_empty() {
            // A stem such as `b` starts many words that are no form of it.
            let is_meant = |(entry, cursor): &(&Entry, Cursor)| {
                let stop = entry.form(forms).and_then(|it| it.parse(&forms.packer, *cursor).err());
                let is_stem = cursor.rest().len() > after_mnemonic.rest().len()
                    && cursor.rest().len() < start.rest().len();
                !is_stem
                    || start.until(*cursor).ends_with('.')
                    || stop.is_some_and(|it| it.start.rest().len() <= after_mnemonic.rest().len())
            };
            misses = nearest_forms(forms, start, written, entries().filter(is_meant));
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
    fn turn(&self, machine: &Machine, rewriter: &dyn Rewriter) -> impl Ord + use<> {
        let isa = machine.isa();
        let instruction = isa.instruction(self.instruction);
        let indirectness = (
            !instruction.is_in_use(machine.features()),
            rewriter.turn(instruction),
            instruction.is_pseudo(),
            match self.source {
                Source::Own => 0,
                Source::Alias(index) if isa.aliases[index].is_coded => 1,
                Source::Alias(_) => 2,
                Source::Idiom(_) => 3,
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

/// Whether what follows a mnemonic's word is a branch hint, as in `beq+ 0, 8`.
fn is_hint(rest: &str) -> bool {
    matches!(rest.as_bytes(), [b'+' | b'-'] | [b'+' | b'-', b' ' | b'\t', ..])
}

fn renamed(machine: &Machine, mnemonic: &str) -> Option<String> {
    let mut aliases = machine.isa().mnemonic_aliases.iter();
    let alias = aliases.find(|it| it.from == mnemonic && machine.meets(it.requirement))?;
    Some(alias.to.to_ascii_lowercase())
}
