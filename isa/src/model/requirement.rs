//! Finds features and CPUs by name, and tells which of them meet a requirement.

use super::{Condition, Cpu, Feature, FeatureId, FeatureSet, Id, Isa, Predicate, RequirementId};
use crate::error::Error;

impl Isa {
    /// The names come in the target's order.
    pub fn cpu_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.cpus.iter().map(|cpu| cpu.name.as_str())
    }

    /// The names that `--features` takes. Several records can share one.
    pub fn feature_names(&self) -> impl Iterator<Item = &str> {
        self.features.iter().map(|feature| feature.name.as_str())
    }

    /// The CPU of this name, in any letter case.
    pub(crate) fn cpu(&self, name: &str) -> Option<&Cpu> {
        let exact = self.cpus.iter().find(|cpu| cpu.name == name);
        exact.or_else(|| self.cpus.iter().find(|cpu| cpu.name.eq_ignore_ascii_case(name)))
    }

    /// The feature with this name, in any letter case, or with this record name.
    pub(crate) fn feature(&self, name: &str) -> Option<FeatureId> {
        let is_named =
            |feature: &Feature| feature.name.eq_ignore_ascii_case(name) || feature.record == name;
        self.features.iter().position(is_named).filter(|_| !name.is_empty()).map(FeatureId::new)
    }

    /// Finds a feature whose name a user typed, or else offers the nearest names.
    pub(crate) fn feature_named(&self, name: &str) -> Result<FeatureId, Error> {
        self.feature(name).ok_or_else(|| self.unknown("feature", name, self.feature_names()))
    }

    pub(crate) fn predicates_of(
        &self,
        requirement: RequirementId,
    ) -> impl Iterator<Item = &Predicate> + Clone {
        self.requirements[requirement.index()].iter().map(|id| &self.predicates[id.index()])
    }

    pub(crate) fn meets(&self, requirement: RequirementId, features: &FeatureSet) -> bool {
        self.predicates_of(requirement).all(|predicate| predicate.holds(features))
    }

    pub(crate) fn cpus_that_meet(&self, requirement: RequirementId) -> impl Iterator<Item = &Cpu> {
        self.cpus.iter().filter(move |cpu| self.meets(requirement, &cpu.features))
    }

    /// Switches a feature on with all that it implies, or off with all that imply it.
    pub(crate) fn switch(&self, features: &mut FeatureSet, feature: FeatureId, is_on: bool) {
        if self.exclusive_modes.contains(&feature) {
            return self.switch_mode(features, feature, is_on);
        }
        let mut reached = FeatureSet::default();
        let mut pending = vec![feature];
        while let Some(feature) = pending.pop() {
            if reached.contains(feature) {
                continue;
            }
            reached.insert(feature);
            if is_on {
                features.insert(feature);
                pending.extend(&self.features[feature.index()].implies);
            } else {
                features.remove(feature);
                let implies = |id: &FeatureId| self.features[id.index()].implies.contains(&feature);
                pending.extend(features.iter().filter(implies));
            }
        }
    }

    /// To switch off the mode that is on is to choose the first of the others.
    fn switch_mode(&self, features: &mut FeatureSet, mode: FeatureId, is_on: bool) {
        let others = || self.exclusive_modes.iter().copied().filter(move |&it| it != mode);
        let other = || others().find(|&it| features.contains(it)).or(others().next());
        let chosen = if is_on { Some(mode) } else { other() };
        self.exclusive_modes.iter().for_each(|&it| features.remove(it));
        chosen.into_iter().for_each(|it| features.insert(it));
    }

    /// The one of the exclusive modes that is on, or that would be if none was chosen.
    pub(crate) fn mode_among(&self, features: &FeatureSet) -> Option<FeatureId> {
        let modes = &self.exclusive_modes;
        modes.iter().find(|&&it| features.contains(it)).or(modes.first()).copied()
    }

    /// The changes, such as `+zba`, with which `features` would meet all the conditions.
    pub(crate) fn changes_to_meet<'a>(
        &self,
        mut conditions: impl Iterator<Item = &'a Condition> + Clone,
        features: &FeatureSet,
    ) -> Option<Vec<String>> {
        let mut features = features.clone();
        let mut changes = Vec::new();
        for condition in conditions.clone() {
            self.force(condition, true, &mut features, &mut changes);
        }
        conditions.all(|condition| condition.holds(&features)).then_some(changes)
    }

    fn force(
        &self,
        condition: &Condition,
        wanted: bool,
        features: &mut FeatureSet,
        changes: &mut Vec<String>,
    ) {
        let takes_all = matches!(condition, Condition::All(_)) == wanted;
        match condition {
            _ if condition.holds(features) == wanted => {}
            Condition::Has(feature) => {
                self.switch(features, *feature, wanted);
                let mode = self.mode_among(features);
                let mode = mode.filter(|_| self.exclusive_modes.contains(feature));
                let sign = if wanted || mode.is_some() { '+' } else { '-' };
                let name = &self.features[mode.unwrap_or(*feature).index()].name;
                changes.push(format!("{sign}{name}"));
            }
            Condition::Not(inner) => self.force(inner, !wanted, features, changes),
            Condition::All(parts) | Condition::Any(parts) => {
                // `+all` meets every predicate that names it, and so tells the user nothing.
                let is_all = |part: &&Condition| matches!(part, Condition::Has(it) if self.features[it.index()].name == "all");
                let first = parts.iter().find(|part| !is_all(part)).or(parts.first());
                for part in
                    if takes_all { parts } else { first.map_or(&[][..], std::slice::from_ref) }
                {
                    self.force(part, wanted, features, changes);
                }
            }
        }
    }
}
