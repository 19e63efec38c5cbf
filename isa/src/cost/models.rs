//! A scheduling model as a whole.

use serde::Serialize;
use utoipa::ToSchema;

use super::rules::place;
use crate::error::Error;
use crate::model::schedule::{SchedModel, entry};
use crate::model::{InstructionId, Isa};
use crate::reply::Place;

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct ModelEntry {
    pub name: String,
    pub cpus: Vec<String>,
    pub issue_width: u32,
    /// llvm-mca does not take such a model.
    pub has_only_itineraries: bool,
    pub resources: Vec<ResourceEntry>,
    pub source: Place,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct ResourceEntry {
    pub name: String,
    pub units: u32,
    /// Only a group has these.
    pub members: Vec<String>,
    pub source: Place,
}

impl Isa {
    /// The scheduling models that some CPU has, in the order of their first CPUs.
    pub fn models(&self) -> Vec<ModelEntry> {
        let schedule = &*self.schedule;
        let name = |id| schedule.resource(id).statement.record.clone();
        let resource = |id| {
            let resource = schedule.resource(id);
            let (members, source) = (
                resource.members.iter().copied().map(name).collect(),
                place(schedule, &resource.statement),
            );
            ResourceEntry { name: name(id), units: resource.units, members, source }
        };
        let models = self.schedule_models.iter().zip(self.cpus_by_model());
        let entries = models.map(|(model, cpus)| ModelEntry {
            name: model.name().to_owned(),
            cpus: cpus.into_iter().map(|it| self.cpus[it].name.clone()).collect(),
            issue_width: model.issue_width,
            has_only_itineraries: !model.has_resources,
            resources: model.resources.iter().copied().map(resource).collect(),
            source: place(schedule, &model.statement),
        });
        entries.collect()
    }

    /// The model with this name, in any letter case.
    pub fn model(&self, name: &str) -> Result<ModelEntry, Error> {
        let found = self.models().into_iter().find(|it| it.name.eq_ignore_ascii_case(name.trim()));
        let known = self.schedule_models.iter().map(|it| it.name());
        found.ok_or_else(|| self.unknown("scheduling model", name, known))
    }

    /// Whether a model has no rule at all for an instruction.
    pub(crate) fn is_missed(&self, model: &SchedModel, instruction: InstructionId) -> bool {
        match model.has_resources {
            true => model.list_for(&self.schedule, instruction).is_none(),
            false => {
                entry(&model.itineraries, &self.schedule.class(instruction).itinerary).is_none()
            }
        }
    }
}
