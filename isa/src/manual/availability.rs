//! Which CPUs have an instruction, and what they need for it.

use rustc_hash::FxHashMap;
use serde::Serialize;
use tdgrok_tablegen::{Record, Value};
use utoipa::ToSchema;

use super::filter::distinct;
use crate::manual_style::ManualStyle;
use crate::model::{Condition, FeatureId, FeatureSet, Instruction, Isa, Mode, Predicate};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Availability {
    /// All of these must hold.
    pub needs: Vec<Need>,
    /// The CPUs that meet them with no feature added.
    pub cpus: Vec<String>,
    /// Predicates that only the compiler's C++ can test. They have no say in `cpus`.
    pub compiler_predicates: Vec<String>,
}

/// A predicate that depends on a CPU's features.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Need {
    pub predicate: String,
    pub description: String,
    /// The condition in words, such as `zbb or zbkb`. It is empty where the description says it
    /// better.
    pub condition: String,
    /// The features that the condition asks for.
    pub features: Vec<String>,
}

/// One list of `Predicates`, which many instructions share.
pub(super) struct Requirement {
    predicates: Vec<Predicate>,
    pub(super) availability: Availability,
    /// The features that it asks for.
    pub(super) features: Vec<FeatureId>,
    /// This is indexed like the model's CPUs.
    pub(super) is_met: Vec<bool>,
}

/// Numbers requirements as it meets them.
#[derive(Default)]
pub(super) struct Requirements<'a> {
    numbers: FxHashMap<(Option<Value<'a>>, Option<Mode>), usize>,
    list: Vec<Requirement>,
}

impl<'a> Requirements<'a> {
    pub(super) fn of(
        &mut self,
        instruction: Instruction,
        record: Record<'a>,
        style: &dyn ManualStyle,
    ) -> usize {
        *self.numbers.entry((record.value("Predicates"), instruction.mode())).or_insert_with(|| {
            self.list.push(Requirement::new(instruction, record, style));
            self.list.len() - 1
        })
    }

    pub(super) fn finish(self) -> Vec<Requirement> {
        self.list
    }
}

impl Requirement {
    fn new(instruction: Instruction, record: Record, style: &dyn ManualStyle) -> Requirement {
        let isa = instruction.isa();
        let (mut predicates, mut compiler_predicates) = (Vec::new(), Vec::new());
        for listed in distinct(record.list("Predicates").filter_map(Value::as_record)) {
            let name = listed.readable();
            let assembler = || instruction.predicates().find(|it| it.name == name).cloned();
            match style.predicate(listed, isa).or_else(assembler) {
                Some(predicate) => predicates.push(predicate),
                None if matches!(listed.string("CondString"), Some("" | "true")) => {}
                None => compiler_predicates.push(name),
            }
        }
        // A mode is worth a mention only where it rules out a CPU that the predicates let in.
        let mut admitted =
            isa.cpus.iter().filter(|cpu| predicates.iter().all(|it| it.holds(&cpu.features)));
        if let Some(mode) = instruction.mode()
            && admitted.any(|cpu| !mode.holds(&cpu.features))
        {
            let name = format!("decoder namespace {}", instruction.decoder_namespace());
            let description = String::new();
            predicates.push(Predicate { name, description, condition: mode.condition() });
        }

        let holds = |features| predicates.iter().all(|it| it.holds(features));
        let is_met: Vec<bool> = isa.cpus.iter().map(|cpu| holds(&cpu.features)).collect();
        let cpus = isa.cpus.iter().zip(&is_met).filter(|(_, is_met)| **is_met);
        let availability = Availability {
            needs: predicates.iter().map(|predicate| Need::new(isa, predicate)).collect(),
            cpus: cpus.map(|(cpu, _)| cpu.name.clone()).collect(),
            compiler_predicates,
        };
        let features = distinct(predicates.iter().flat_map(|it| wanted(&it.condition)));
        Requirement { features, predicates, availability, is_met }
    }

    pub(super) fn holds(&self, features: &FeatureSet) -> bool {
        self.predicates.iter().all(|predicate| predicate.holds(features))
    }
}

impl Need {
    /// A longer list of features is harder to read than a description.
    const MOST_FEATURES: usize = 5;

    fn new(isa: &Isa, predicate: &Predicate) -> Need {
        let mut features = distinct(wanted(&predicate.condition));
        let mut condition = spell(isa, &predicate.condition, false);
        if features.len() > Self::MOST_FEATURES && !predicate.description.is_empty() {
            features.clear();
            condition.clear();
        }
        Need {
            predicate: predicate.name.clone(),
            description: predicate.description.clone(),
            condition,
            features: features.iter().map(|it| isa.features[it.index()].name.clone()).collect(),
        }
    }

    /// The shortest way to say it.
    pub fn brief(&self) -> &str {
        let texts = [&self.condition, &self.description];
        texts.into_iter().find(|text| !text.is_empty()).unwrap_or(&self.predicate)
    }
}

/// The features that a condition asks for, as opposed to those that it rules out.
fn wanted(condition: &Condition) -> Vec<FeatureId> {
    match condition {
        Condition::Has(feature) => vec![*feature],
        Condition::Not(_) => Vec::new(),
        Condition::All(parts) | Condition::Any(parts) => parts.iter().flat_map(wanted).collect(),
    }
}

fn spell(isa: &Isa, condition: &Condition, is_nested: bool) -> String {
    let (parts, word) = match condition {
        Condition::Has(feature) => return isa.features[feature.index()].name.clone(),
        Condition::Not(inner) => return format!("not {}", spell(isa, inner, true)),
        Condition::All(parts) => (parts, " and "),
        Condition::Any(parts) => (parts, " or "),
    };
    if let [only] = parts.as_slice() {
        return spell(isa, only, is_nested);
    }
    let text = parts.iter().map(|part| spell(isa, part, true)).collect::<Vec<_>>().join(word);
    if is_nested { format!("({text})") } else { text }
}
