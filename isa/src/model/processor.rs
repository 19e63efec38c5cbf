//! A CPU with changes to its features: the one that a user names, or one that has an instruction.

use super::{FeatureSet, Instruction, Isa};
use crate::byte_order::ByteOrder;
use crate::error::Error;

/// A CPU, with any changes to its features.
#[derive(Clone)]
pub struct Processor {
    /// Its name, which is empty if the target defines no CPU.
    pub cpu: String,
    /// The changes are written as `--features` takes them.
    pub changes: String,
    pub(crate) features: FeatureSet,
}

impl Isa {
    /// The CPU that is used when none is named. It is empty if the target defines none.
    pub fn default_cpu(&self) -> &str {
        &self.default_cpu
    }

    /// The named CPU or else the default one, after `changes` such as `+zba,-c` are applied from
    /// left to right. A name with no sign is switched on, since a URL turns `+` into a space.
    pub(crate) fn processor(&self, cpu: &str, changes: &str) -> Result<Processor, Error> {
        let cpu = match cpu.trim() {
            "" => self.cpu(self.default_cpu()),
            name => {
                Some(self.cpu(name).ok_or_else(|| self.unknown("CPU", name, self.cpu_names()))?)
            }
        };
        let mut features = cpu.map(|cpu| cpu.declared.clone()).unwrap_or_default();
        for change in changes.split([',', ' ', '\t']).filter(|change| !change.is_empty()) {
            let feature = self.feature_named(change.strip_prefix(['+', '-']).unwrap_or(change))?;
            self.switch(&mut features, feature, !change.starts_with('-'));
        }
        self.add_default_features(&mut features);
        let cpu = cpu.map(|cpu| cpu.name.clone()).unwrap_or_default();
        Ok(Processor { cpu, changes: changes.trim().to_owned(), features })
    }

    pub(crate) fn add_default_features(&self, features: &mut FeatureSet) {
        for default in &self.default_features {
            if !features.contains(default.unless) {
                features.insert(default.feature);
            }
        }
    }

    pub(crate) fn byte_order_with(&self, features: &FeatureSet) -> ByteOrder {
        let mut modes = self.byte_order_modes.iter();
        let mode = modes.find(|(needed, _)| needed.iter().all(|&it| features.contains(it)));
        mode.map_or(self.byte_order, |(_, order)| *order)
    }
}

impl Instruction<'_> {
    /// Finds a processor that has the instruction, unless its predicates contradict each other. It
    /// prefers a CPU that needs no changes, and among equals the default CPU.
    pub(crate) fn processor(self) -> Option<Processor> {
        let (isa, requirement) = (self.isa(), self.requirement());
        let adapted = |cpu: &str, features: &FeatureSet| {
            let changes = isa.changes_to_meet(requirement, self.mode(), features)?;
            let processor = isa.processor(cpu, &changes.join(",")).ok()?;
            isa.meets(requirement, &processor.features).then_some(processor)
        };
        if isa.cpus.is_empty() {
            return adapted("", &FeatureSet::default());
        }
        let mut cpus: Vec<_> = isa.cpu(isa.default_cpu()).into_iter().chain(&isa.cpus).collect();
        cpus.sort_by_cached_key(|cpu| {
            (!isa.meets(requirement, &cpu.features), !self.is_in_use(&cpu.features))
        });
        cpus.into_iter().find_map(|cpu| adapted(&cpu.name, &cpu.features))
    }
}
