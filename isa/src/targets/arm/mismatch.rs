//! Says why a statement fits no form.

use std::ptr;

use super::arguments::{Argument, Arguments};
use super::cpu::THUMB_MODE;
use super::form::{Operand, Stop};
use super::kinds::Turn;
use super::matcher::{Matcher, Statement};
use super::mnemonic::{ALWAYS, Mnemonic};
use super::vocabulary::Member;
use crate::error::excerpt;
use crate::syntax::Miss;

/// A message lists this many of a mnemonic's suffixes.
const SUFFIX_LIMIT: usize = 12;
/// It lists this many of the things that an operand can be.
const CHOICE_LIMIT: usize = 4;

/// The text of each operand as it was typed, and the number of arguments up to its end.
pub(super) type Typed<'a> = [(&'a str, usize)];

#[derive(Clone, Copy)]
struct Attempt<'a> {
    member: &'a Member,
    stop: Stop<'a>,
    /// How many arguments were understood.
    reached: usize,
    /// The first argument of what did not fit.
    start: usize,
}

impl<'a> Matcher<'a> {
    /// `readings` are those whose stem is known. The likeliest cause comes first.
    #[cold]
    pub(super) fn mismatches(self, readings: &[Statement], typed: &Typed) -> Vec<Miss> {
        let members = |is_available: bool| {
            readings.iter().flat_map(move |&statement| {
                let family = self.families.get(statement.mnemonic.stem).into_iter();
                let members = family.flat_map(move |it| match is_available {
                    true => it.available(self.plans),
                    false => it.unavailable(self.plans),
                });
                members.map(move |member| (statement, member))
            })
        };
        let fits = |&(statement, member): &(Statement, &Member)| {
            self.attempt(&member.form, statement, false).is_some()
        };
        let mut elsewhere: Vec<_> = members(false).filter(fits).map(|(_, member)| member).collect();
        elsewhere.sort_by_key(|member| self.distance(member));
        let (same_mode, other_mode): (Vec<_>, Vec<_>) =
            elsewhere.into_iter().partition(|it| !self.distance(it).0);

        let mut misses: Vec<_> = same_mode.into_iter().map(unavailable).collect();
        let objections = members(true).filter_map(|(statement, member)| {
            let operation = self.attempt(&member.form, statement, false)?;
            let reason = self.objection(&member.form, statement, operation)?;
            Some(invalid(member, reason.to_owned()))
        });
        let objections: Vec<_> = objections.collect();
        let mut own: Vec<_> = members(true).collect();
        if !own.iter().any(|(statement, member)| is_named(*statement, member)) {
            // The operands of a form that needs a feature are worth checking too.
            let near = members(false)
                .filter(|(statement, it)| is_named(*statement, it) && !self.distance(it).0);
            let near: Vec<_> = near.collect();
            misses.extend(
                near.iter()
                    .map(|(_, member)| *member)
                    .min_by_key(|it| self.distance(it))
                    .map(unavailable),
            );
            own.extend(near);
        }
        misses.extend(self.nearest(&own, typed));
        misses.extend(objections);
        misses.extend(other_mode.into_iter().map(unavailable));
        if misses.is_empty() {
            misses.extend(
                members(false)
                    .map(|(_, member)| member)
                    .min_by_key(|it| self.distance(it))
                    .map(unavailable),
            );
        }
        misses
    }

    /// Whether a form is of the other mode, and how many of its predicates fail.
    fn distance(self, member: &Member) -> (bool, usize) {
        let (machine, isa) = (&self.plans.cpu.machine, self.plans.cpu.isa());
        let predicates = isa.predicates_of(member.requirement);
        let conditions = predicates.clone().map(|predicate| &predicate.condition);
        let changes = isa.changes_to_meet(conditions, machine.features()).unwrap_or_default();
        let unmet = predicates.filter(|predicate| !predicate.holds(machine.features()));
        (changes.iter().any(|change| change.ends_with(THUMB_MODE)), unmet.count())
    }

    /// What is wrong with the statement, for the forms that read furthest into it.
    fn nearest(self, members: &[(Statement, &'a Member)], typed: &Typed) -> Option<Miss> {
        let &(statement, first) = members.first()?;
        let named: Vec<_> =
            members.iter().filter(|(statement, it)| is_named(*statement, it)).collect();
        if named.is_empty() {
            return Some(invalid(first, misnamed(members)));
        }
        if let Some(reason) =
            statement.arguments.iter().find_map(|it| needs_more_than_bytes(*it, &first.form.stem))
        {
            return Some(invalid(first, reason.to_owned()));
        }
        let usable = named.iter().filter(|(statement, it)| {
            !self.is_wrong_branch(&it.form, statement.mnemonic.condition)
        });
        let mut attempts: Vec<_> =
            usable.filter_map(|(statement, it)| attempt(*statement, it)).collect();
        let best = attempts.iter().map(Attempt::promise).max();
        attempts.retain(|attempt| Some(attempt.promise()) == best);
        Some(invalid(attempts.first()?.member, self.describe(&attempts, typed)))
    }

    /// One sentence for attempts that all stopped at the same place.
    fn describe(self, attempts: &[Attempt], typed: &Typed) -> String {
        let Attempt { member, stop, reached, start } = attempts[0];
        let at = |index: usize| typed.iter().position(|&(_, end)| end > index);
        let found = at(start).map(|first| {
            let last = at(reached.saturating_sub(1)).unwrap_or(first).max(first);
            excerpt(&typed[first..=last].iter().map(|it| it.0).collect::<Vec<_>>().join(", "))
        });
        let instead =
            found.as_ref().map_or("but the statement ends".to_owned(), |it| format!("not `{it}`"));
        let operand = match stop {
            Stop::End => {
                return format!(
                    "`{}` is more than the instruction takes",
                    found.unwrap_or_default()
                );
            }
            Stop::Text(text) => {
                return format!(
                    "`{}` must come next, {instead}",
                    text.printed.trim_matches([' ', ','])
                );
            }
            Stop::Operand(operand) => operand,
        };
        let (name, names) = (&operand.name, &self.plans.cpu.names);
        let earlier =
            member.form.operands.iter().find(|it| it.place.mask() & operand.place.mask() != 0);
        if let Some(earlier) = earlier.filter(|_| operand.is_repeat) {
            let relation = if name.ends_with('2') { "follow from" } else { "be the same as" };
            return format!(
                "operand `{name}` has no bits of its own, so it must {relation} `{}`, {instead}",
                earlier.name
            );
        }
        let part = |operand: &Operand| operand.kind.faulty_part(reached - start, names);
        let mut choices = Vec::new();
        for attempt in attempts {
            if let Stop::Operand(other) = attempt.stop {
                let choice = part(other).map_or_else(|| other.kind.expectation(names), |it| it.1);
                choices.extend(Some(choice).filter(|choice| !choices.contains(choice)));
            }
        }
        choices.truncate(CHOICE_LIMIT);
        let subject = part(operand).map_or(String::new(), |(part, _)| format!("the {part} of "));
        format!("{subject}operand `{name}` must be {}, {instead}", choices.join(", or "))
    }
}

impl Attempt<'_> {
    /// Of two that read as far, a wide form takes all that a narrow one does, and a record's own
    /// number is plainer than its negative.
    fn promise(&self) -> impl Ord + use<> {
        let (is_operand, is_direct, is_in_address) = match self.stop {
            Stop::Operand(Operand { kind, .. }) => {
                let is_indirect = kind.complement(0).is_some() || kind.turn() == Turn::Last;
                (true, !is_indirect, kind.base(0).is_some())
            }
            Stop::Text(_) | Stop::End => (false, true, false),
        };
        let is_tie = matches!(self.stop, Stop::Operand(operand) if operand.is_repeat && self.reached > self.start);
        (self.reached, is_in_address || is_tie, self.start, is_direct, is_operand, self.member.size)
    }
}

fn is_named(statement: Statement, member: &Member) -> bool {
    statement.is_named_by(&member.form) && member.form.has_suffixes(statement.suffixes)
}

fn attempt<'a>(statement: Statement, member: &'a Member) -> Option<Attempt<'a>> {
    let fresh = Arguments {
        rest: statement.arguments,
        word: member.form.constant_bits,
        is_approved: false,
    };
    let position = |arguments: Arguments| statement.arguments.len() - arguments.rest.len();
    let mut arguments = fresh;
    let stop = member.form.read(&mut arguments).err()?;
    let mut start = arguments;
    if let Stop::Operand(failed) = stop {
        start = fresh;
        for operand in &member.form.operands {
            start.rest = &start.rest[operand.before.tokens.len()..];
            if ptr::eq(operand, failed) {
                break;
            }
            start.word |= operand.place.spread(operand.kind.read(&mut start)?);
        }
    }
    Some(Attempt { member, stop, reached: position(arguments), start: position(start) })
}

/// Says which part of the mnemonic no form has.
fn misnamed(members: &[(Statement, &Member)]) -> String {
    let fitting = members.iter().filter(|(statement, member)| statement.is_named_by(&member.form));
    let mut suffixes: Vec<&str> =
        fitting.map(|(_, member)| member.form.suffix_text.as_str()).collect();
    suffixes.sort_unstable_by_key(|suffix| (suffix.len(), *suffix));
    suffixes.dedup();
    let Mnemonic { stem, sets_flags, condition, turns, .. } = members[0].0.mnemonic;
    let listed =
        suffixes.iter().take(SUFFIX_LIMIT).map(|it| if it.is_empty() { "none" } else { it });
    let more = if suffixes.len() > SUFFIX_LIMIT { ", …" } else { "" };
    match suffixes[..] {
        [] if sets_flags => format!("`{stem}` has no form here that takes `s`"),
        [] if condition != ALWAYS => format!("`{stem}` cannot have a condition"),
        [] if !turns.is_empty() => format!("`{stem}` has no form here that takes `{turns}`"),
        [] => format!("`{stem}` needs `ie` or `id` here"),
        [""] => format!("`{stem}` takes no suffix after a dot"),
        _ => format!(
            "the suffix of `{stem}` must be one of {}{more}",
            listed.collect::<Vec<_>>().join(", ")
        ),
    }
}

fn needs_more_than_bytes(argument: Argument, stem: &str) -> Option<&'static str> {
    match (argument, stem) {
        (Argument::Literal(_), "ldr") => Some(
            "no single move makes this number, so it needs a literal pool: use `movw` and `movt`, \
             or load it from `[pc, #offset]`",
        ),
        (Argument::Name(_), "b" | "bl" | "blx" | "cbz" | "cbnz" | "adr" | "ldr") => {
            Some("a label has no value here: give its distance in bytes, as in `#8`")
        }
        _ => None,
    }
}

fn invalid(member: &Member, reason: String) -> Miss {
    Miss::Invalid { instruction: Some(member.form.instruction), reason }
}

fn unavailable(member: &Member) -> Miss {
    let Member { form, requirement, .. } = member;
    let mnemonic = format!("{}{}", form.stem, form.suffix_text);
    Miss::UnavailableAlias { instruction: form.instruction, mnemonic, requirement: *requirement }
}
