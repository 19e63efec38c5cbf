//! Adds writes and stages up to a latency, a count of micro-ops and a throughput.

use super::reply::{Cost, CostChoice, ResourceUse};
use super::walk::Outcome;
use crate::model::schedule::{Itinerary, SchedModel, Schedule};
use crate::model::{Isa, ResourceId};

/// From this release on, the cycles before a resource is taken do not count against it.
const FIRST_WITH_INTERVALS: u32 = 21;

/// A resource with the cycles at which it is taken and given back.
type Use = (ResourceId, i64, i64);

/// The first outcome gives the numbers, and the others give choices if theirs differ.
pub(super) fn outcomes(isa: &Isa, model: &SchedModel, outcomes: &[Outcome], cost: &mut Cost) {
    let mut sound =
        outcomes.iter().filter(|it| it.fault.is_none()).map(|it| of_outcome(isa, model, it));
    match &outcomes[0].fault {
        Some(fault) => cost.notes.push(format!("{} {fault}", model.name())),
        None => sound.next().into_iter().for_each(|it| {
            (cost.latency, cost.micro_ops) = (Some(it.latency), Some(it.micro_ops));
            (cost.throughput, cost.resources) = (Some(it.throughput), it.resources);
        }),
    }
    let is_same = |it: &CostChoice| {
        (Some(it.latency), Some(it.micro_ops), &it.resources)
            == (cost.latency, cost.micro_ops, &cost.resources)
    };
    let choices: Vec<CostChoice> = sound.filter(|it| !is_same(it)).collect();
    cost.choices = choices;
    if outcomes.iter().any(|it| it.is_cut_short) {
        cost.notes.push("it has more choices than are listed".to_owned());
    }
}

/// The numbers are those of `getStageLatency` and `getReciprocalThroughput`.
pub(super) fn itinerary(model: &SchedModel, itinerary: &Itinerary, cost: &mut Cost) {
    let (mut start, mut latency) = (0, 0);
    for stage in &itinerary.stages {
        latency = latency.max(start + i64::from(stage.cycles));
        start += i64::from(stage.advance);
        let (name, units) = (stage.units.join(" or "), stage.units.len() as u32);
        cost.resources.push(ResourceUse { name, cycles: stage.cycles.into(), units });
    }
    cost.latency = Some(latency);
    cost.micro_ops = Some(itinerary.micro_ops.into()).filter(|&it| it >= 0);
    cost.throughput =
        Some(busiest(cost.resources.iter().map(|it| (it.cycles, it.units))).unwrap_or(1.0));
    cost.notes.push(format!(
        "{} has only itineraries, so the latency is that of the stages",
        model.name()
    ));
}

fn of_outcome(isa: &Isa, model: &SchedModel, outcome: &Outcome) -> CostChoice {
    let schedule = &*isa.schedule;
    let latencies = outcome.writes.iter().map(|it| it.iter().map(|it| i64::from(it.latency)).sum());
    // A read that is late whatever wrote its operand delays the result.
    let late =
        outcome.advances.iter().filter(|it| it.writes.is_empty()).map(|it| -i64::from(it.cycles));
    let writes = || outcome.writes.iter().flatten();
    let micro_ops: i64 = writes().map(|it| i64::from(it.micro_ops)).sum();
    let stated =
        writes().flat_map(|it| &it.uses).map(|&(id, from, to)| (id, from.into(), to.into()));
    let implied = stated.clone().flat_map(|(id, from, to)| {
        covering(schedule, model, id).map(move |other| (other, from, to))
    });
    let busy = |(id, from, to): Use| {
        (
            if isa.release >= FIRST_WITH_INTERVALS { to - from } else { to },
            schedule.resource(id).units,
        )
    };
    let throughput = busiest(merged(stated.clone().chain(implied)).into_iter().map(busy));
    let resource = |(id, from, to): Use| {
        let resource = schedule.resource(id);
        ResourceUse {
            name: resource.statement.record.clone(),
            cycles: to - from,
            units: resource.units,
        }
    };
    CostChoice {
        when: outcome.assumed.iter().filter(|it| it.1).map(|it| it.0.title.clone()).collect(),
        latency: latencies.fold(0, i64::max) + late.fold(0, i64::max),
        micro_ops,
        throughput: throughput.unwrap_or(micro_ops as f64 / f64::from(model.issue_width)),
        resources: merged(stated).into_iter().map(resource).filter(|it| it.cycles > 0).collect(),
    }
}

/// The resources that are busy whenever this one is: those above it, and the groups that hold it.
fn covering<'a>(
    schedule: &'a Schedule,
    model: &'a SchedModel,
    id: ResourceId,
) -> impl Iterator<Item = ResourceId> + 'a {
    let resource = schedule.resource(id);
    let parents = std::iter::successors(resource.parent, |&it| schedule.resource(it).parent);
    let holds_it = move |&group: &ResourceId| {
        let members = &schedule.resource(group).members;
        let own = if resource.members.is_empty() { &[id][..] } else { &resource.members };
        group != id && own.iter().all(|it| members.contains(it))
    };
    parents.take(schedule.resources.len()).chain(model.resources.iter().copied().filter(holds_it))
}

/// Two uses of one resource come one after the other.
fn merged(uses: impl Iterator<Item = Use>) -> Vec<Use> {
    let mut merged: Vec<Use> = Vec::new();
    for used in uses {
        match merged.iter_mut().find(|it| it.0 == used.0) {
            Some(earlier) => earlier.2 += used.2,
            None => merged.push(used),
        }
    }
    merged
}

/// Takes the cycles and the units of each resource.
fn busiest(uses: impl Iterator<Item = (i64, u32)>) -> Option<f64> {
    let uses = uses.filter(|&(cycles, units)| cycles > 0 && units > 0);
    uses.map(|(cycles, units)| cycles as f64 / f64::from(units)).reduce(f64::max)
}
