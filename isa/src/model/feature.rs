//! Features, the CPUs that have them and the predicates that test them.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{FeatureId, Id, Isa, RequirementId};
use crate::error::Error;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Feature {
    /// As `--features` takes it.
    pub(crate) name: String,
    pub(crate) record: String,
    pub(crate) description: String,
    pub(crate) implies: Vec<FeatureId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cpu {
    pub(crate) name: String,
    pub(crate) record: String,
    /// With those that they imply, and the target's defaults.
    pub(crate) features: FeatureSet,
    /// Without the target's defaults, which a user's choices come before.
    pub(crate) declared: FeatureSet,
}

/// A `Predicate` record that the assembler tests.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Predicate {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) condition: Condition,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Condition {
    Has(FeatureId),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// A feature that must be on, or off, for a decoder namespace to be in use.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Mode {
    pub(crate) feature: FeatureId,
    pub(crate) is_on: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FeatureSet {
    words: SmallVec<[u64; 6]>,
}

impl Isa {
    /// In the target's order.
    pub fn cpu_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.cpus.iter().map(|cpu| cpu.name.as_str())
    }

    /// As `--features` takes them. Several records can share a name.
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
        self.features.iter().position(is_named).map(FeatureId::new)
    }

    /// The same for a name that a user typed.
    pub(crate) fn feature_named(&self, name: &str) -> Result<FeatureId, Error> {
        self.feature(name).ok_or_else(|| self.unknown("feature", name, self.feature_names()))
    }

    pub(crate) fn predicates_of(
        &self,
        requirement: RequirementId,
    ) -> impl Iterator<Item = &Predicate> {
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

    /// The changes, such as `+zba`, with which `features` would meet a requirement and any mode.
    pub(crate) fn changes_to_meet(
        &self,
        requirement: RequirementId,
        mode: Option<Mode>,
        features: &FeatureSet,
    ) -> Option<Vec<String>> {
        let mut features = features.clone();
        let mut changes = Vec::new();
        let mode = mode.map(Mode::condition);
        for condition in self.predicates_of(requirement).map(|it| &it.condition).chain(&mode) {
            self.force(condition, true, &mut features, &mut changes);
        }
        self.meets(requirement, &features).then_some(changes)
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
                let sign = if wanted { '+' } else { '-' };
                changes.push(format!("{sign}{}", self.features[feature.index()].name));
            }
            Condition::Not(inner) => self.force(inner, !wanted, features, changes),
            Condition::All(parts) | Condition::Any(parts) => {
                for part in parts.iter().take(if takes_all { parts.len() } else { 1 }) {
                    self.force(part, wanted, features, changes);
                }
            }
        }
    }
}

impl Predicate {
    pub(crate) fn holds(&self, features: &FeatureSet) -> bool {
        self.condition.holds(features)
    }
}

impl Condition {
    fn holds(&self, features: &FeatureSet) -> bool {
        match self {
            Condition::Has(feature) => features.contains(*feature),
            Condition::Not(inner) => !inner.holds(features),
            Condition::All(parts) => parts.iter().all(|part| part.holds(features)),
            Condition::Any(parts) => parts.iter().any(|part| part.holds(features)),
        }
    }
}

impl Mode {
    pub(crate) fn holds(self, features: &FeatureSet) -> bool {
        features.contains(self.feature) == self.is_on
    }

    pub(crate) fn condition(self) -> Condition {
        let has = Condition::Has(self.feature);
        if self.is_on { has } else { Condition::Not(Box::new(has)) }
    }
}

impl FeatureSet {
    pub(crate) fn contains(&self, feature: FeatureId) -> bool {
        self.word(feature.index() / 64) >> (feature.index() % 64) & 1 == 1
    }

    pub(crate) fn insert(&mut self, feature: FeatureId) {
        let word = feature.index() / 64;
        self.words.resize(self.words.len().max(word + 1), 0);
        self.words[word] |= 1 << (feature.index() % 64);
    }

    pub(crate) fn remove(&mut self, feature: FeatureId) {
        if let Some(word) = self.words.get_mut(feature.index() / 64) {
            *word &= !(1 << (feature.index() % 64));
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = FeatureId> {
        (0..self.words.len() * 64).map(FeatureId::new).filter(|&feature| self.contains(feature))
    }

    /// How many features only one of the two sets has.
    pub(crate) fn distance(&self, other: &FeatureSet) -> u32 {
        let count = self.words.len().max(other.words.len());
        (0..count).map(|index| (self.word(index) ^ other.word(index)).count_ones()).sum()
    }

    fn word(&self, index: usize) -> u64 {
        self.words.get(index).copied().unwrap_or(0)
    }
}
