//! Features, the CPUs that have them and the predicates that test them.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{FeatureId, Id};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Feature {
    /// This is the name that `--features` takes.
    pub(crate) name: String,
    pub(crate) record: String,
    pub(crate) description: String,
    /// What the compiler's C++ calls it: the flag that it sets, or its value of an `enum`.
    pub(crate) flag: String,
    pub(crate) implies: Vec<FeatureId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cpu {
    pub(crate) name: String,
    pub(crate) record: String,
    /// These include the features that they imply, and the target's defaults.
    pub(crate) features: FeatureSet,
    /// These leave out the target's defaults, because a user's choices must come before those.
    pub(crate) declared: FeatureSet,
}

/// A feature that is switched on after the CPU and the user have chosen, unless another is on.
#[derive(Serialize, Deserialize)]
pub(crate) struct DefaultFeature {
    pub(crate) feature: FeatureId,
    pub(crate) unless: FeatureId,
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

impl Predicate {
    pub(crate) fn holds(&self, features: &FeatureSet) -> bool {
        self.condition.holds(features)
    }
}

impl Condition {
    pub(crate) fn holds(&self, features: &FeatureSet) -> bool {
        match self {
            Condition::Has(feature) => features.contains(*feature),
            Condition::Not(inner) => !inner.holds(features),
            Condition::All(parts) => parts.iter().all(|part| part.holds(features)),
            Condition::Any(parts) => parts.iter().any(|part| part.holds(features)),
        }
    }

    /// Whether it can come out as `wanted` if features other than the `fixed` ones are added.
    pub(crate) fn can_be(&self, wanted: bool, features: &FeatureSet, fixed: &FeatureSet) -> bool {
        let can_be = |part: &Condition| part.can_be(wanted, features, fixed);
        match self {
            Condition::Has(it) => {
                features.contains(*it) == wanted || wanted && !fixed.contains(*it)
            }
            Condition::Not(inner) => inner.can_be(!wanted, features, fixed),
            Condition::All(parts) if wanted => parts.iter().all(can_be),
            Condition::Any(parts) if !wanted => parts.iter().all(can_be),
            Condition::All(parts) | Condition::Any(parts) => parts.iter().any(can_be),
        }
    }

    /// The features that it asks for, as opposed to those that it rules out.
    pub(crate) fn wanted(&self) -> Vec<FeatureId> {
        match self {
            Condition::Has(feature) => vec![*feature],
            Condition::Not(_) => Vec::new(),
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().flat_map(Condition::wanted).collect()
            }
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

impl FromIterator<FeatureId> for FeatureSet {
    fn from_iter<I: IntoIterator<Item = FeatureId>>(features: I) -> FeatureSet {
        let mut set = FeatureSet::default();
        features.into_iter().for_each(|feature| set.insert(feature));
        set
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
