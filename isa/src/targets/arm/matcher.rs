//! Finds the first form that a statement fits.

use super::arguments::{Argument, Arguments};
use super::binding::Infix;
use super::block::{Block, Mask};
use super::form::Form;
use super::mnemonic::{ALWAYS, Mnemonic};
use super::plan::{Operation, Plan, Plans};
use super::vocabulary::{Families, Member};

#[derive(Clone, Copy)]
pub(super) struct Statement<'a> {
    pub(super) mnemonic: Mnemonic<'a>,
    pub(super) suffixes: &'a [u64],
    pub(super) arguments: &'a [Argument<'a>],
}

/// It matches statements that stand at one place in a stream.
#[derive(Clone, Copy)]
pub(super) struct Matcher<'a> {
    pub(super) plans: &'a Plans,
    pub(super) families: &'a Families,
    pub(super) block: Block,
}

#[derive(Clone, Copy)]
pub(super) struct Match<'a> {
    pub(super) member: &'a Member,
    pub(super) operation: Operation<'a>,
}

/// The forms that a search tries.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    All,
    Narrow,
    /// All but the pseudos.
    Real,
    /// The real ones of 32 bits, for a statement whose registers another form has approved.
    Approved,
}

impl Statement<'_> {
    /// Whether the form has a place for each part of the mnemonic.
    #[inline]
    pub(super) fn is_named_by(&self, form: &Form) -> bool {
        let Mnemonic { sets_flags, condition, turns, effect, .. } = self.mnemonic;
        let takes_turns = || {
            form.takes(Infix::ItMask)
                || form.takes(Infix::VptMask)
                || (turns.len() == 1 && form.takes(Infix::Turn))
        };
        (!sets_flags || form.takes(Infix::Flags))
            && (condition == ALWAYS || form.takes(Infix::Condition))
            && (turns.is_empty() || takes_turns())
            && effect.is_some() == form.takes(Infix::Effect)
    }
}

impl<'a> Matcher<'a> {
    #[inline]
    pub(super) fn search(self, statement: Statement, scope: Scope) -> Option<Match<'a>> {
        let members = self.families.get(statement.mnemonic.stem)?.available(self.plans).iter();
        let mut members = members.filter(|member| match scope {
            Scope::All => true,
            Scope::Narrow => member.size == 2,
            Scope::Real => member.expansion.is_none(),
            Scope::Approved => member.expansion.is_none() && member.size == 4,
        });
        members.find_map(|member| {
            let operation = self.attempt(&member.form, statement, scope == Scope::Approved)?;
            self.objection(&member.form, statement, operation)
                .is_none()
                .then_some(Match { member, operation })
        })
    }

    #[inline]
    pub(super) fn attempt(
        self,
        form: &Form,
        statement: Statement,
        is_approved: bool,
    ) -> Option<Operation<'a>> {
        if !form.has_suffixes(statement.suffixes) {
            return None;
        }
        let mut arguments =
            Arguments { rest: statement.arguments, word: form.constant_bits, is_approved };
        if form.read(&mut arguments).is_err() || !statement.is_named_by(form) {
            return None;
        }
        let plan = self.plans.get(form.instruction);
        let Mnemonic { condition, .. } = statement.mnemonic;
        let operation = Operation { plan, word: plan.blank | arguments.word, condition };
        Some(Operation {
            word: operation.word | infix_bits(plan, statement.mnemonic, operation),
            ..operation
        })
    }

    /// Why a form that fits cannot be used here. Another form of the mnemonic may do.
    #[inline]
    pub(super) fn objection(
        self,
        form: &Form,
        statement: Statement,
        operation: Operation,
    ) -> Option<&'static str> {
        let Operation { plan, condition, .. } = operation;
        let is_in_block = self.block.condition().is_some();
        if plan.infix(Infix::Flags).is_some_and(|place| place.is_empty()) && plan.size == 2 {
            return match (statement.mnemonic.sets_flags || form.sets_flags, is_in_block) {
                (true, true) => Some("its 16-bit form cannot set the flags in an IT block"),
                (false, false) => {
                    Some("outside an IT block its 16-bit form sets the flags, so it needs `s`")
                }
                (_, true) if form.stem == "lsl" && operation.get("imm5") == Some(0) => {
                    Some("its 16-bit form cannot shift by 0 in an IT block")
                }
                _ => None,
            };
        }
        if plan.size == 2 && form.stem == "ldm" {
            let is_marked = statement.arguments.contains(&Argument::Mark(b'!'));
            return (is_marked == operation.loads_its_base())
                .then_some("its 16-bit form has `!` just when the base is not in the list");
        }
        self.is_wrong_branch(form, condition)
            .then_some("a branch has a condition in its own bits only outside an IT block")
    }

    #[inline]
    pub(super) fn is_wrong_branch(self, form: &Form, condition: u32) -> bool {
        let needs_own_condition = condition != ALWAYS && self.block.condition().is_none();
        let has_own_condition =
            || self.plans.get(form.instruction).stored(Infix::Condition).is_some();
        self.plans.cpu.is_thumb && form.stem == "b" && needs_own_condition != has_own_condition()
    }
}

#[inline]
fn infix_bits(plan: &Plan, mnemonic: Mnemonic, operation: Operation) -> u32 {
    let bits = |infix, field: &dyn Fn() -> u32| {
        plan.stored(infix).map_or(0, |place| place.spread(field()))
    };
    bits(Infix::Condition, &|| mnemonic.condition)
        | bits(Infix::Flags, &|| mnemonic.sets_flags.into())
        | bits(Infix::Effect, &|| mnemonic.effect.unwrap_or(0))
        | bits(Infix::VptMask, &|| Mask::Vpt.encode(mnemonic.turns))
        | bits(Infix::ItMask, &|| {
            Mask::It(operation.nth(0).unwrap_or(ALWAYS)).encode(mnemonic.turns)
        })
}
