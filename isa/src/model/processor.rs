//! A CPU with changes to its features: the one that a user names, or one that has an instruction.

use super::{Condition, FeatureSet, Instruction, Isa, Mode};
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
    /// If it is set, the processor stands for any that adds features other than these.
    pub(crate) fixed_features: Option<FeatureSet>,
}

impl Processor {
    /// Whether it stands for its CPU with any of the target's extensions.
    pub fn has_every_extension(&self) -> bool {
        self.fixed_features.is_some()
    }

    pub(crate) fn meets(&self, condition: &Condition) -> bool {
        match &self.fixed_features {
            Some(fixed) => condition.can_be(true, &self.features, fixed),
            None => condition.holds(&self.features),
        }
    }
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
        let features = self.with_mode(features);
        let cpu = cpu.map(|cpu| cpu.name.clone()).unwrap_or_default();
        Ok(Processor { cpu, changes: changes.trim().to_owned(), features, fixed_features: None })
    }

    /// The processor that meets the conditions with the fewest changes, unless they contradict
    /// each other. Among equals it prefers the default CPU, and then the first.
    pub(crate) fn processor_that_meets(&self, conditions: &[&Condition]) -> Option<Processor> {
        let cpus = self.cpu(self.default_cpu()).into_iter().chain(&self.cpus);
        let cpus = cpus.map(|cpu| (cpu.name.as_str(), self.with_mode(cpu.features.clone())));
        let none = self.with_mode(FeatureSet::default());
        let cpus = cpus.chain(self.cpus.is_empty().then_some(("", none)));
        let meets = |features: &FeatureSet| conditions.iter().all(|it| it.holds(features));
        if let Some((cpu, _)) = cpus.clone().find(|(_, features)| meets(features)) {
            return self.processor(cpu, "").ok();
        }
        let adapted = cpus.filter_map(|(cpu, features)| {
            let changes = self.changes_to_meet(conditions.iter().copied(), &features)?;
            let processor = self.processor(cpu, &changes.join(",")).ok()?;
            // Taking a feature away makes a CPU that does not exist sooner than adding one does.
            let removals = changes.iter().filter(|change| change.starts_with('-')).count();
            meets(&processor.features).then_some(((removals, changes.len()), processor))
        });
        adapted.min_by_key(|(cost, _)| *cost).map(|(_, processor)| processor)
    }

    /// A CPU has no mode of its own, so only a processor gets one.
    fn with_mode(&self, mut features: FeatureSet) -> FeatureSet {
        self.mode_among(&features).into_iter().for_each(|mode| features.insert(mode));
        features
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
    /// Finds a processor on which the assembler takes the instruction.
    pub(crate) fn processor(self) -> Option<Processor> {
        let mode = self.mode().map(Mode::condition);
        let conditions = self.predicates().map(|it| &it.condition).chain(&mode);
        self.isa().processor_that_meets(&conditions.collect::<Vec<_>>())
    }
}
