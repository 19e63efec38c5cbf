//! What a scheduling model misses, says twice, or says of nothing.

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_tablegen::{Record, Records, Value};

use super::{Gravity, Mistakes};
use crate::model::schedule::{Definition, ListRule, Match, SchedModel, Schedule, entry};
use crate::model::{Instruction, Isa, ReadWriteId};

const BACKEND: &str = "subtarget";
/// A message names this many of a list.
const NAMED: usize = 3;

struct Checker<'a> {
    isa: &'a Isa,
    schedule: &'a Schedule,
    model: &'a SchedModel,
    record: Record<'a>,
    records: &'a Records,
    instructions: &'a [(Instruction<'a>, Record<'a>)],
}

pub(super) fn check<'a>(
    isa: &'a Isa,
    instructions: &'a [(Instruction<'a>, Record<'a>)],
    records: &'a Records,
    mistakes: &mut Mistakes,
) {
    let mut lacking_models = FxHashMap::<usize, Vec<Record>>::default();
    for model in &isa.schedule_models {
        let Some(record) = records.get(model.name()) else { continue };
        let checker =
            Checker { isa, schedule: &isa.schedule, model, record, records, instructions };
        checker.idle_rules(mistakes);
        checker.overlaps(mistakes);
        checker.undefined_reads_and_writes(mistakes);
        checker.missed().for_each(|it| lacking_models.entry(it).or_default().push(record));
    }
    let mut lacking_models = Vec::from_iter(lacking_models);
    lacking_models.sort_unstable_by_key(|it| it.0);
    for (position, models) in lacking_models {
        let (instruction, record) = instructions[position];
        let names = some_of(models.iter().map(|it| it.name()));
        let message = format!("`{}` has no scheduling information in {names}", instruction.name());
        if let Some(mistake) = mistakes.add(record, BACKEND, message) {
            let hint = "give it a `Sched<[...]>` or an `InstRW`, or name one of its predicates in the \
                        model's `UnsupportedFeatures`";
            mistake.hint = Some(hint.to_owned());
            let labelled = models
                .iter()
                .map(|it| (it.span(), "this model says that it is complete".to_owned()));
            mistake.related.extend(labelled.take(NAMED));
        }
    }
}

impl<'a> Checker<'a> {
    /// The positions of the instructions that a complete model must have, and lacks.
    fn missed(&self) -> impl Iterator<Item = usize> {
        let Checker { schedule, model, record, .. } = *self;
        let unsupported: Vec<Value> = record.list("UnsupportedFeatures").collect();
        let is_missed = move |&(instruction, record): &(Instruction, Record)| {
            let class = schedule.class(instruction.id());
            let has_itinerary = !class.itinerary.is_empty();
            // An empty list that is written out is a way to say nothing on purpose.
            let is_left_empty = || record.value("SchedRW").is_some_and(|it| it.as_list().is_some());
            let is_covered = schedule.has_write(&class.own.list)
                || has_itinerary && !model.itineraries.is_empty()
                || !model.matches_of(instruction.id()).is_empty()
                || !has_itinerary
                    && class.own.list.is_empty()
                    && is_left_empty()
                    && !self.is_in_any_rule(instruction);
            !is_covered
                && !record.flag("hasNoSchedulingInfo")
                && !record.list("Predicates").any(|it| unsupported.contains(&it))
        };
        let checked = if record.flag("CompleteModel") { self.instructions } else { &[] };
        checked.iter().enumerate().filter(move |it| is_missed(it.1)).map(|it| it.0)
    }

    fn is_in_any_rule(&self, instruction: Instruction) -> bool {
        self.isa.schedule_models.iter().any(|it| !it.matches_of(instruction.id()).is_empty())
    }

    fn idle_rules(&self, mistakes: &mut Mistakes) {
        let used: FxHashSet<u32> = self.model.matches.iter().map(|it| it.rule).collect();
        for (rule, number) in self.model.rules.iter().zip(0..) {
            let idle = rule.patterns.iter().filter(|it| it.1);
            let idle = idle
                .map(|(pattern, _)| format!("the instregex `{pattern}` matches no instruction"));
            let is_empty = rule.patterns.is_empty() && !used.contains(&number);
            for message in
                idle.chain(is_empty.then(|| "this `InstRW` names no instruction".to_owned()))
            {
                self.record_of(&rule.rule).map(|record| mistakes.add(record, BACKEND, message));
            }
        }
    }

    /// A model may switch the check off. Two rules that disagree are then worth a note.
    fn overlaps(&self, mistakes: &mut Mistakes) {
        let is_error = self.record.int("FullInstRWOverlapCheck") != Some(0);
        let mut pairs = Vec::<(&Match, &Match, Vec<&str>)>::new();
        let mut positions = FxHashMap::default();
        for matches in
            self.model.matches.chunk_by(|left, right| left.instruction == right.instruction)
        {
            for later in &matches[1..] {
                let position =
                    *positions.entry((matches[0].rule, later.rule)).or_insert_with(|| {
                        pairs.push((&matches[0], later, Vec::new()));
                        pairs.len() - 1
                    });
                pairs[position].2.push(self.isa.instruction(later.instruction).name());
            }
        }
        for (first, later, names) in pairs {
            let [first, later] = [first, later].map(|it| &self.model.rule(it).rule);
            let Some((winner, loser)) = self.record_of(first).zip(self.record_of(later)) else {
                continue;
            };
            let (model, names) = (self.model.name(), some_of(names.into_iter()));
            let message = format!("in {model}, this `InstRW` overlaps an earlier one on {names}");
            if (is_error || first.list != later.list)
                && let Some(mistake) = mistakes.add(loser, BACKEND, message)
            {
                mistake.gravity = if is_error { Gravity::Error } else { Gravity::Note };
                mistake.related.push((winner.span(), "the earlier one, which counts".to_owned()));
            }
        }
    }

    fn undefined_reads_and_writes(&self, mistakes: &mut Mistakes) {
        let Checker { schedule, model, .. } = *self;
        if !model.has_resources {
            return;
        }
        let (mut is_seen, mut lists) =
            (vec![false; schedule.read_writes.len()], FxHashSet::default());
        for &(instruction, record) in self.instructions {
            let list = model.list_for(schedule, instruction.id()).map_or(&[][..], |it| &it.list);
            if list.iter().all(|it| is_seen[it.index()]) || !lists.insert(list) {
                continue;
            }
            let reached = self.reached_from(list);
            // llvm-tblgen does not look at the reads of an instruction that the model rules out.
            let is_ruled_out = reached
                .iter()
                .any(|id| entry(&model.writes, id).is_some_and(|it| it.0.is_unsupported));
            for id in reached {
                let it = schedule.read_write(id);
                if is_ruled_out && !it.is_write || std::mem::replace(&mut is_seen[id.index()], true)
                {
                    continue;
                }
                let (class, is_defined) = match it.is_write {
                    true => ("WriteRes", entry(&model.writes, &id).is_some()),
                    false => ("ReadAdvance", entry(&model.advances, &id).is_some()),
                };
                let name = it.statement.record.as_str();
                let is_open = matches!(it.definition, Definition::Open)
                    && entry(&model.aliases, &id).is_none();
                if !is_open || is_defined || name == "ReadDefault" {
                    continue;
                }
                let message = format!("{} has no `{class}` for `{name}`", model.name());
                if let Some(mistake) = mistakes.add(self.record, BACKEND, message) {
                    mistake.related.push((record.span(), format!("`{}` needs it", record.name())));
                }
            }
        }
    }

    /// Some reads and writes, and all that they stand for in this model.
    fn reached_from(&self, list: &[ReadWriteId]) -> Vec<ReadWriteId> {
        let (mut pending, mut reached, mut seen) =
            (list.to_vec(), Vec::new(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            reached.push(id);
            match (&self.schedule.read_write(id).definition, entry(&self.model.aliases, &id)) {
                (_, Some((alias, _))) => pending.push(*alias),
                (Definition::Sequence { writes, .. }, _) => pending.extend(writes),
                (Definition::Variant { choices, .. }, _) => {
                    pending.extend(choices.iter().flat_map(|it| &it.selected.list));
                }
                _ => {}
            }
        }
        reached
    }

    fn record_of(&self, rule: &ListRule) -> Option<Record<'a>> {
        self.records.get(&rule.statement.record)
    }
}

fn some_of<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names.len().saturating_sub(NAMED);
    let named = Vec::from_iter(names.take(NAMED).map(|it| format!("`{it}`"))).join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}
