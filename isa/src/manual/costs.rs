//! What the manual knows of costs beyond the scheduling models: which CPUs have an instruction.

use super::Manual;
use crate::cost::Costed;
use crate::error::Error;
use crate::model::Instruction;

impl Manual {
    /// What an instruction costs under each model, whatever its operands.
    pub fn costs(&self, instruction: Instruction) -> Vec<Costed> {
        let cpus = self.requirement(instruction).availability.cpus.iter().map(String::as_str);
        self.isa.costs_by_model(self.target.cost_style(), instruction, &Vec::from_iter(cpus))
    }

    /// The instructions that some CPU of a model has, and for which the model has no rule.
    pub fn missed_by(&self, model: &str) -> Result<Vec<Instruction<'_>>, Error> {
        let name = self.isa.model(model)?.name;
        let mut models = self.isa.schedule_models.iter().zip(self.isa.cpus_by_model());
        let Some((model, cpus)) = models.find(|it| it.0.name() == name) else {
            return Ok(Vec::new());
        };
        let missed = self.isa.instructions().filter(|&it| {
            self.isa.is_missed(model, it.id())
                && cpus.iter().any(|&cpu| self.requirement(it).is_met[cpu])
                && !self.record(it).flag("hasNoSchedulingInfo")
        });
        Ok(missed.collect())
    }
}
