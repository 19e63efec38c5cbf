//! What an instruction costs under a scheduling model. No pipeline is simulated.
//!
//! `walk` follows a list of reads and writes down to their definitions, asking `verdict` about each
//! variant. `sum` adds those up as llvm-mca's Instruction Info does, and `rules` words the lines that
//! took part. `models` describes a whole model.

mod models;
mod reply;
mod rules;
mod sum;
mod verdict;
mod walk;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::models::{ModelEntry, ResourceEntry};
pub use self::reply::{Cost, CostChoice, CostRule, Costed, Costs, ResourceUse};
use self::verdict::Judge;
use self::walk::{Asked, Walker};
use crate::cost_style::{CostStyle, Instance};
use crate::error::{Error, ErrorKind};
use crate::model::schedule::{SchedModel, Schedule, entry};
use crate::model::{Instruction, InstructionId, Isa};

/// Gives the costs of one model. It remembers each, with the verdicts that led to it.
pub(crate) struct Coster<'a> {
    isa: &'a Isa,
    schedule: &'a Schedule,
    model: &'a SchedModel,
    style: &'a dyn CostStyle,
    cpu: &'a str,
    known: FxHashMap<InstructionId, Vec<(Asked, Arc<Cost>)>>,
    /// See [`CostStyle::scheduled_as`].
    state: u64,
}

impl<'a> Coster<'a> {
    /// `cpu` is spelled as the records do.
    pub(crate) fn new(isa: &'a Isa, style: &'a dyn CostStyle, cpu: &'a str) -> Result<Self, Error> {
        let position = isa.cpus.iter().position(|it| it.name == cpu);
        let model =
            position.and_then(|it| isa.model_of_cpu(it)).ok_or_else(|| isa.no_model(cpu))?;
        let (schedule, known) = (&*isa.schedule, FxHashMap::default());
        Ok(Coster { isa, schedule, model, style, cpu, known, state: 0 })
    }

    /// Whether no instruction so far has changed what the next ones cost.
    pub(crate) fn is_unchanged(&self) -> bool {
        self.state == 0
    }

    pub(crate) fn empty_costs(&self) -> Costs {
        Costs { cpu: self.cpu.to_owned(), ..Costs::default() }
    }

    pub(crate) fn of_instance(&mut self, instance: Instance) -> Arc<Cost> {
        let pseudo = self.style.scheduled_as(instance, &mut self.state);
        let id = pseudo.unwrap_or(instance.instruction.id());
        let judge = self.judge(instance.instruction, Some(instance));
        let is_same = |asked: &Asked| asked.iter().all(|&(test, it)| judge.verdict(test) == it);
        if let Some((_, cost)) = self.known.get(&id).into_iter().flatten().find(|it| is_same(&it.0))
        {
            return Arc::clone(cost);
        }
        let (mut cost, mut asked) = self.work_out(id, &judge);
        if let Some(twin) =
            self.style.twin(instance.instruction).filter(|_| self.isa.is_missed(self.model, id))
            && !self.isa.is_missed(self.model, twin)
        {
            let (lacking, name) = (cost.notes.concat(), self.isa.instruction(twin).name());
            (cost, asked) = self.work_out(twin, &judge);
            cost.notes.push(format!(
                "{lacking}, so this is the cost of `{name}`, which has the same bits"
            ));
        }
        if pseudo.is_some() {
            let name = self.isa.instruction(id).name();
            cost.notes
                .push(format!("after the instructions before it, it costs what `{name}` does"));
        }
        Arc::clone(&self.known.entry(id).or_default().push_mut((asked, cost.into())).1)
    }

    /// With no operands to go by, a variant that tests them gives choices.
    pub(crate) fn of_record(&self, instruction: Instruction) -> Costed {
        let (cost, _) = self.work_out(instruction.id(), &self.judge(instruction, None));
        let (record, text) = (instruction.name().to_owned(), instruction.title().to_owned());
        Costed { record, text, line: 1, cpus: Vec::new(), cost: cost.into() }
    }

    fn judge<'j>(&self, instruction: Instruction, instance: Option<Instance<'j>>) -> Judge<'a, 'j> {
        Judge {
            schedule: self.schedule,
            style: self.style,
            instruction: instruction.id(),
            instance,
        }
    }

    fn work_out(&self, id: InstructionId, judge: &Judge) -> (Cost, Asked) {
        let Coster { isa, schedule, model, .. } = *self;
        let mut cost = Cost { model: model.name().to_owned(), ..Cost::default() };
        let lacks = || format!("{} says nothing of `{}`", model.name(), isa.instruction(id).name());
        if !model.has_resources {
            let class = &schedule.class(id).itinerary;
            match entry(&model.itineraries, class) {
                Some(itinerary) => {
                    sum::itinerary(model, itinerary, &mut cost);
                    cost.rules.push(rules::of_itinerary(schedule, class, itinerary));
                }
                None => cost.notes.push(lacks()),
            }
            return (cost, Asked::new());
        }
        let (outcomes, asked) = Walker::new(schedule, model, judge).of_instruction(id);
        let chosen = outcomes.first().map(|it| it.list);
        cost.rules = rules::of_instruction(schedule, model, isa.instruction(id), chosen);
        rules::add_steps(schedule, &outcomes, &mut cost.rules);
        match outcomes.is_empty() {
            true => cost.notes.push(lacks()),
            false => sum::outcomes(isa, model, &outcomes, &mut cost),
        }
        (cost, asked)
    }
}

impl Isa {
    /// `cpu` is a position in the CPUs.
    pub(crate) fn model_of_cpu(&self, cpu: usize) -> Option<&SchedModel> {
        Some(&self.schedule_models[(*self.schedule.cpu_models.get(cpu)?)? as usize])
    }

    /// The positions of each model's CPUs.
    pub(crate) fn cpus_by_model(&self) -> Vec<Vec<usize>> {
        let mut cpus = vec![Vec::new(); self.schedule_models.len()];
        for (cpu, model) in self.schedule.cpu_models.iter().enumerate() {
            model.iter().for_each(|&model| cpus[model as usize].push(cpu));
        }
        cpus
    }

    /// What a record costs under each model of the CPUs that have it. If no CPU with a model has it
    /// by default, it is every model.
    pub(crate) fn costs_by_model(
        &self,
        style: &dyn CostStyle,
        instruction: Instruction,
        its_cpus: &[&str],
    ) -> Vec<Costed> {
        let names =
            |cpus: Vec<usize>| Vec::from_iter(cpus.into_iter().map(|it| &*self.cpus[it].name));
        let mut models = Vec::from_iter(self.cpus_by_model().into_iter().map(names));
        let is_anywhere = models.iter().flatten().any(|cpu| its_cpus.contains(cpu));
        models
            .iter_mut()
            .for_each(|cpus| cpus.retain(|cpu| !is_anywhere || its_cpus.contains(cpu)));
        let costs = models.into_iter().filter_map(|cpus| {
            let costed = Coster::new(self, style, cpus.first()?).ok()?.of_record(instruction);
            Some(Costed { cpus: cpus.into_iter().map(str::to_owned).collect(), ..costed })
        });
        costs.collect()
    }

    pub(crate) fn no_model(&self, cpu: &str) -> Error {
        let firsts = self.cpus_by_model().into_iter().filter_map(|cpus| cpus.last().copied());
        let others = Vec::from_iter(firsts.map(|it| self.cpus[it].name.as_str())).join(", ");
        let detail = match others.as_str() {
            "" => format!("no CPU of {} has a scheduling model", self.name),
            _ => {
                format!("`{cpu}` has no scheduling model; these are among those that do: {others}")
            }
        };
        Error::new(ErrorKind::Refused, detail)
    }
}
