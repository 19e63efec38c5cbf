//! Puts into words the lines that decide a cost.

use super::reply::CostRule;
use super::walk::{Outcome, Step};
use crate::model::schedule::{
    Itinerary, ListRule, ReadWrite, SchedModel, Schedule, Statement, entry,
};
use crate::model::{Instruction, ReadWriteId};
use crate::reply::Place;

/// Every list that applies to an instruction. All but the `chosen` one are overridden.
pub(super) fn of_instruction(
    schedule: &Schedule,
    model: &SchedModel,
    instruction: Instruction,
    chosen: Option<&ListRule>,
) -> Vec<CostRule> {
    let class = schedule.class(instruction.id());
    let listed = |kind: &'static str, list: &ListRule, cause: String| CostRule {
        overridden: chosen.is_none_or(|it| !std::ptr::eq(it, list)),
        ..rule(schedule, kind, &list.statement, names(schedule, &list.list) + &cause)
    };
    let own = (!class.own.list.is_empty()).then(|| CostRule {
        record: instruction.name().to_owned(),
        ..listed("Sched", &class.own, String::new())
    });
    let by_name = model.matches_of(instruction.id()).iter().map(|found| {
        let matched = model.rule(found);
        let pattern = found.pattern.map(|it| &matched.patterns[it as usize].0);
        let cause = pattern.map(|it| format!(", by instregex \"{it}\"")).unwrap_or_default();
        listed("InstRW", &matched.rule, cause)
    });
    let by_itinerary = entry(&model.itinerary_rules, &class.itinerary)
        .map(|list| listed("ItinRW", list, format!(", for {}", class.itinerary)));
    let mut rules: Vec<CostRule> = own.into_iter().chain(by_name).chain(by_itinerary).collect();
    rules.sort_by_key(|it| it.overridden);
    rules
}

pub(super) fn add_steps(schedule: &Schedule, outcomes: &[Outcome], rules: &mut Vec<CostRule>) {
    for outcome in outcomes {
        for &(read_write, step) in &outcome.steps {
            let mut rule = of_step(schedule, read_write, step);
            if let Step::Variant(choice) = step
                && outcome.assumed.iter().any(|it| std::ptr::eq(it.0, choice))
            {
                rule.text += ", which is not known here";
            }
            if !rules.contains(&rule) {
                rules.push(rule);
            }
        }
    }
}

pub(super) fn of_itinerary(schedule: &Schedule, class: &str, itinerary: &Itinerary) -> CostRule {
    let cycles = Vec::from_iter(itinerary.operand_cycles.iter().map(i32::to_string)).join(", ");
    let operands =
        if cycles.is_empty() { cycles } else { format!(", with operands at cycles {cycles}") };
    rule(schedule, "InstrItinData", &itinerary.statement, format!("{class}{operands}"))
}

pub(super) fn place(schedule: &Schedule, statement: &Statement) -> Place {
    let Statement { path, line, column, .. } = *statement;
    Place { path: schedule.paths[path as usize].clone(), line, column }
}

fn of_step(schedule: &Schedule, it: &ReadWrite, step: Step) -> CostRule {
    let (kind, statement, text) = match step {
        Step::Alias(alias, statement) => ("SchedAlias", statement, names(schedule, &[alias])),
        Step::Sequence(writes, 1) => ("WriteSequence", &it.statement, names(schedule, writes)),
        Step::Sequence(writes, repeat) => {
            ("WriteSequence", &it.statement, format!("{}, {repeat} times", names(schedule, writes)))
        }
        Step::Variant(choice) => {
            let selected = names(schedule, &choice.selected.list);
            match choice.title.as_str() {
                "NoSchedPred" => ("SchedVar", &it.statement, format!("{selected} by default")),
                title => ("SchedVar", &it.statement, format!("{selected} if {title}")),
            }
        }
        Step::Write(write, statement) if write.is_unsupported => {
            ("WriteRes", statement, "unsupported".to_owned())
        }
        Step::Write(write, statement) => {
            let resources = write.uses.iter().map(|it| &*schedule.resource(it.0).statement.record);
            let resources: String = resources.flat_map(|name| [", ", name]).collect();
            let text =
                format!("latency {}, micro-ops {}{resources}", write.latency, write.micro_ops);
            ("WriteRes", statement, text)
        }
        Step::Advance(advance, statement) => {
            let writes = match advance.writes.len() {
                0 => String::new(),
                1..=4 => format!(" after {}", names(schedule, &advance.writes)),
                count => format!(" after {count} kinds of write"),
            };
            ("ReadAdvance", statement, format!("advance {}{writes}", advance.cycles))
        }
    };
    rule(schedule, kind, statement, format!("{}: {text}", it.statement.record))
}

fn rule(schedule: &Schedule, kind: &'static str, statement: &Statement, text: String) -> CostRule {
    let (record, place) = (statement.record.clone(), place(schedule, statement));
    CostRule { kind, record, text, overridden: false, place }
}

fn names(schedule: &Schedule, list: &[ReadWriteId]) -> String {
    Vec::from_iter(list.iter().map(|&id| &*schedule.read_write(id).statement.record)).join(", ")
}
