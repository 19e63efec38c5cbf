//! Finds a CPU and features under which an instruction exists.

use crate::model::{FeatureSet, Instruction, Isa};

/// A CPU, and changes to its features.
pub struct Setting {
    pub cpu: String,
    /// As `--features` takes them; empty if the CPU has the instruction as it is.
    pub changes: String,
    pub(crate) features: FeatureSet,
}

impl Isa {
    /// Prefers a CPU that needs no changes, and among equals the default CPU.
    /// `None` if the instruction's predicates contradict each other.
    pub fn setting_for(&self, instruction: Instruction) -> Option<Setting> {
        let requirement = instruction.requirement();
        let mode = self.conventions().mode_of(instruction);
        let setting = |cpu: &str, mut changes: Vec<String>| {
            changes.extend(mode.map(|feature| format!("+{feature}")));
            let changes = changes.join(",");
            let features = self.features_of(Some(cpu), &changes).ok()?;
            let is_met = self.meets(requirement, &features);
            is_met.then(|| Setting { cpu: cpu.to_owned(), changes, features })
        };
        if self.cpus.is_empty() {
            return setting("", self.changes_to_meet(requirement, &FeatureSet::default())?);
        }
        let cpus = self.cpu(self.default_cpu()).into_iter().chain(&self.cpus);
        let mut ready = cpus.clone().filter(|cpu| self.meets(requirement, &cpu.features));
        ready.find_map(|cpu| setting(&cpu.name, Vec::new())).or_else(|| {
            cpus.clone().find_map(|cpu| {
                setting(&cpu.name, self.changes_to_meet(requirement, &cpu.features)?)
            })
        })
    }
}
