//! Follows a list of reads and writes through aliases, sequences and variants to their definitions.
//!
//! Where a predicate cannot be decided the walk forks. The first outcome takes every such predicate
//! to be false, as llvm-mca does with those that are C++.

use super::verdict::Judge;
use crate::model::schedule::{
    Advance, Definition, ListRule, ReadWrite, SchedModel, Schedule, Statement, Test, Variant,
    Write, entry,
};
use crate::model::{InstructionId, ReadWriteId, TestId};

/// These bound a model whose aliases go round in a circle, or whose variants multiply.
const MOST_STEPS: usize = 2000;
const MOST_OUTCOMES: usize = 40;

/// The predicates that a walk has met, with their verdicts.
pub(super) type Asked = Vec<(TestId, Option<bool>)>;

pub(super) struct Walker<'a, 'j> {
    schedule: &'a Schedule,
    model: &'a SchedModel,
    judge: &'a Judge<'a, 'j>,
    asked: Asked,
}

#[derive(Clone)]
pub(super) struct Outcome<'a> {
    pub(super) list: &'a ListRule,
    /// Each operand's writes happen one after another.
    pub(super) writes: Vec<Vec<&'a Write>>,
    pub(super) advances: Vec<&'a Advance>,
    pub(super) steps: Vec<(&'a ReadWrite, Step<'a>)>,
    /// The undecided predicates, as this outcome takes them.
    pub(super) assumed: Vec<(&'a Variant, bool)>,
    /// Why it has no cost. It goes on from the model's name.
    pub(super) fault: Option<String>,
    /// Whether there were more outcomes than are kept.
    pub(super) is_cut_short: bool,
    /// The last comes first. Each says whether it starts an operand.
    pending: Vec<(ReadWriteId, bool)>,
}

/// What a read or a write turned out to be.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Alias(ReadWriteId, &'a Statement),
    Sequence(&'a [ReadWriteId], u32),
    Variant(&'a Variant),
    Write(&'a Write, &'a Statement),
    Advance(&'a Advance, &'a Statement),
}

impl<'a, 'j> Walker<'a, 'j> {
    pub(super) fn new(
        schedule: &'a Schedule,
        model: &'a SchedModel,
        judge: &'a Judge<'a, 'j>,
    ) -> Self {
        Walker { schedule, model, judge, asked: Asked::new() }
    }

    /// Gives no outcome if the model has no list for the instruction.
    pub(super) fn of_instruction(mut self, id: InstructionId) -> (Vec<Outcome<'a>>, Asked) {
        let has_variant = |outcomes: &[Outcome]| {
            outcomes.iter().flat_map(|it| &it.steps).any(|it| matches!(it.1, Step::Variant(_)))
        };
        let mut outcomes = self.of_list(self.model.list_for(self.schedule, id));
        // llvm-tblgen lets the variants of an `ItinRW` decide, even beside a plain list.
        if !has_variant(&outcomes) {
            let class = &self.schedule.class(id).itinerary;
            let by_itinerary = self.of_list(entry(&self.model.itinerary_rules, class));
            outcomes = if has_variant(&by_itinerary) { by_itinerary } else { outcomes };
        }
        (outcomes, self.asked)
    }

    fn of_list(&mut self, list: Option<&'a ListRule>) -> Vec<Outcome<'a>> {
        let (mut waiting, mut done) = (Vec::from_iter(list.map(Outcome::before)), Vec::new());
        while let Some(mut outcome) = waiting.pop() {
            while let Some((id, starts_operand)) =
                outcome.pending.pop().filter(|_| outcome.fault.is_none())
            {
                self.step(id, starts_operand, &mut outcome, &mut waiting);
                if outcome.steps.len() + outcome.pending.len() > MOST_STEPS {
                    outcome.fault =
                        Some("has aliases or sequences for it that do not end".to_owned());
                }
            }
            outcome.is_cut_short = done.len() + 1 == MOST_OUTCOMES && !waiting.is_empty();
            waiting.retain(|_| !outcome.is_cut_short);
            done.push(outcome);
        }
        done
    }

    fn step(
        &mut self,
        id: ReadWriteId,
        starts_operand: bool,
        outcome: &mut Outcome<'a>,
        forks: &mut Vec<Outcome<'a>>,
    ) {
        let (model, it) = (self.model, self.schedule.read_write(id));
        let name = &it.statement.record;
        if starts_operand && it.is_write {
            outcome.writes.push(Vec::new());
        }
        let step = match (&it.definition, entry(&model.aliases, &id)) {
            (_, Some((alias, statement))) => Some(Step::Alias(*alias, statement)),
            (Definition::Variant { choices, .. }, _) => {
                let chosen = self.choose(it, choices, outcome, forks);
                outcome.fault =
                    chosen.is_none().then(|| format!("has no variant of `{name}` for it"));
                chosen.map(Step::Variant)
            }
            (Definition::Sequence { writes, repeat }, _) => Some(Step::Sequence(writes, *repeat)),
            (Definition::Write(write), _) => Some(Step::Write(write, &it.statement)),
            (Definition::Advance(advance), _) => Some(Step::Advance(advance, &it.statement)),
            (Definition::Open, _) if it.is_write => {
                let found = entry(&model.writes, &id);
                outcome.fault = found.is_none().then(|| format!("has no `WriteRes` for `{name}`"));
                found.map(|(write, statement)| Step::Write(write, statement))
            }
            (Definition::Open, _) => {
                entry(&model.advances, &id).map(|it| Step::Advance(&it.0, &it.1))
            }
        };
        step.into_iter().for_each(|step| outcome.take(self.schedule, it, step));
    }

    /// Leaves a fork for each undecided predicate that comes before the first true one.
    fn choose(
        &mut self,
        variant: &'a ReadWrite,
        choices: &'a [Variant],
        outcome: &mut Outcome<'a>,
        forks: &mut Vec<Outcome<'a>>,
    ) -> Option<&'a Variant> {
        let is_default =
            |it: &&Variant| matches!(self.schedule.tests[it.test.index()], Test::Constant(true));
        let default = choices.iter().rfind(is_default);
        for choice in Vec::from_iter(choices.iter().filter(|it| !is_default(it))) {
            let assumed = outcome.assumed.iter().find(|it| it.0.test == choice.test);
            match assumed.map(|it| it.1).or_else(|| self.ask(choice.test)) {
                Some(true) => return Some(choice),
                Some(false) => {}
                None => {
                    if forks.len() < MOST_OUTCOMES {
                        let fork = forks.push_mut(outcome.clone());
                        fork.assumed.push((choice, true));
                        fork.take(self.schedule, variant, Step::Variant(choice));
                    }
                    outcome.assumed.push((choice, false));
                }
            }
        }
        default
    }

    fn ask(&mut self, test: TestId) -> Option<bool> {
        let known = self.asked.iter().find(|it| it.0 == test).copied();
        known.unwrap_or_else(|| *self.asked.push_mut((test, self.judge.verdict(test)))).1
    }
}

impl<'a> Outcome<'a> {
    fn before(list: &'a ListRule) -> Self {
        let (writes, advances, steps, assumed, fault, is_cut_short) = Default::default();
        let pending = list.list.iter().rev().map(|&it| (it, true)).collect();
        Outcome { list, writes, advances, steps, assumed, fault, is_cut_short, pending }
    }

    fn take(&mut self, schedule: &Schedule, it: &'a ReadWrite, step: Step<'a>) {
        let unsupported = || format!("marks `{}` as unsupported", it.statement.record);
        match step {
            Step::Alias(alias, _) => self.pending.push((alias, false)),
            Step::Sequence(writes, repeat) => {
                let count = writes.len().saturating_mul(repeat as usize).min(MOST_STEPS);
                self.pending.extend(writes.iter().rev().cycle().take(count).map(|&it| (it, false)));
            }
            Step::Variant(choice) => {
                let is_variadic =
                    matches!(it.definition, Definition::Variant { is_variadic: true, .. });
                let selected = choice.selected.list.iter().enumerate().rev();
                let selected =
                    selected.filter(|(_, id)| schedule.read_write(**id).is_write == it.is_write);
                self.pending.extend(selected.map(|(index, &id)| (id, is_variadic && index > 0)));
            }
            Step::Write(write, _) => {
                self.writes.last_mut().into_iter().for_each(|operand| operand.push(write));
                self.fault = write.is_unsupported.then(unsupported);
            }
            Step::Advance(advance, _) => {
                self.advances.push(advance);
                self.fault = advance.is_unsupported.then(unsupported);
            }
        }
        self.steps.push((it, step));
    }
}
