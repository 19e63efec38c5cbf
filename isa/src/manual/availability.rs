//! Which CPUs have an instruction, and what they need for it.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::Serialize;
use tdgrok_tablegen::{Record, Value};
use utoipa::ToSchema;

use super::filter::distinct;
use crate::manual_style::ManualStyle;
use crate::model::{Condition, FeatureId, Instruction, Isa, Mode, Predicate, Processor};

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

/// What a form's list of CPUs rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Basis {
    /// Its own predicates.
    Predicates,
    /// The predicates of the patterns that select it.
    Patterns,
    /// The predicates of forms like it.
    Siblings,
    /// The records do not tell. The list leaves out only the CPUs that lack its kind of encoding.
    Untold,
}

/// The conditions that many instructions share.
pub(super) struct Requirement {
    pub(super) predicates: Vec<Predicate>,
    pub(super) basis: Basis,
    pub(super) availability: Availability,
    /// The features that it asks for.
    pub(super) features: Vec<FeatureId>,
    /// This is indexed like the model's CPUs.
    pub(super) is_met: Vec<bool>,
    processor: OnceLock<Option<Processor>>,
}

/// An instruction's `Predicates`, its mode, a feature that it needs without saying so, and a
/// predicate that it does not need after all.
type Stated<'a> = (Option<Value<'a>>, Option<Mode>, Option<FeatureId>, Option<&'static str>);

/// Numbers the lists of `Predicates` as it meets them.
#[derive(Default)]
pub(super) struct Requirements<'a> {
    numbers: FxHashMap<Stated<'a>, usize>,
    list: Vec<Requirement>,
}

impl<'a> Requirements<'a> {
    pub(super) fn of(
        &mut self,
        instruction: Instruction,
        record: Record<'a>,
        hidden_need: Option<FeatureId>,
        style: &dyn ManualStyle,
    ) -> usize {
        let waived = style.waived_predicate(instruction);
        *self
            .numbers
            .entry((record.value("Predicates"), instruction.mode(), hidden_need, waived))
            .or_insert_with(|| {
                self.list.push(Requirement::stated(instruction, record, hidden_need, style));
                self.list.len() - 1
            })
    }

    pub(super) fn finish(self) -> Vec<Requirement> {
        self.list
    }
}

impl Requirement {
    pub(super) fn new(
        isa: &Isa,
        predicates: Vec<Predicate>,
        compiler_predicates: Vec<String>,
        basis: Basis,
    ) -> Requirement {
        let is_met = cpus_that_meet(isa, &predicates);
        let cpus = isa.cpus.iter().zip(&is_met).filter(|(_, is_met)| **is_met);
        let availability = Availability {
            needs: predicates.iter().map(|predicate| Need::new(isa, predicate)).collect(),
            cpus: cpus.map(|(cpu, _)| cpu.name.clone()).collect(),
            compiler_predicates,
        };
        let features = distinct(predicates.iter().flat_map(|it| it.condition.wanted()));
        Requirement {
            features,
            predicates,
            basis,
            availability,
            is_met,
            processor: OnceLock::new(),
        }
    }

    pub(super) fn holds(&self, processor: &Processor) -> bool {
        self.predicates.iter().all(|predicate| processor.meets(&predicate.condition))
    }

    /// A processor on which the assembler and the compiler both have `form`, which must have this
    /// requirement.
    pub(super) fn processor(
        &self,
        form: Instruction,
        style: &dyn ManualStyle,
    ) -> Option<&Processor> {
        let find = || {
            let isa = form.isa();
            let companions = self
                .features
                .iter()
                .filter_map(|it| style.companion(&isa.features[it.index()].name));
            let companions = companions.filter_map(|name| isa.feature(name)).map(Condition::Has);
            let others: Vec<_> = companions.chain(form.mode().map(Mode::condition)).collect();
            let conditions = form.predicates().chain(&self.predicates).map(|it| &it.condition);
            isa.processor_that_meets(&conditions.chain(&others).collect::<Vec<_>>())
        };
        self.processor.get_or_init(find).as_ref()
    }

    fn stated(
        instruction: Instruction,
        record: Record,
        hidden_need: Option<FeatureId>,
        style: &dyn ManualStyle,
    ) -> Requirement {
        let isa = instruction.isa();
        let (mut predicates, mut compiler_predicates) = (Vec::new(), Vec::new());
        for listed in distinct(record.list("Predicates").filter_map(Value::as_record)) {
            let name = listed.readable();
            if style.waived_predicate(instruction) == Some(&name) {
                continue;
            }
            let assembler = || instruction.predicates().find(|it| it.name == name).cloned();
            match style.compiler_tests().and_then(|it| it.predicate(listed, isa)).or_else(assembler)
            {
                Some(predicate) => predicates.push(predicate),
                None if matches!(listed.string("CondString"), Some("" | "true")) => {}
                None => compiler_predicates.push(name),
            }
        }
        predicates.extend(hidden_need.map(|feature| Predicate {
            name: "no predicate says so, but LLVM requires it".to_owned(),
            description: String::new(),
            condition: Condition::Has(feature),
        }));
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
        Requirement::new(isa, predicates, compiler_predicates, Basis::Predicates)
    }
}

impl Need {
    /// A longer list of features is harder to read than a description.
    const MOST_FEATURES: usize = 5;

    fn new(isa: &Isa, predicate: &Predicate) -> Need {
        let mut features = distinct(predicate.condition.wanted());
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

/// Tells of each of the model's CPUs whether it meets all the predicates.
pub(super) fn cpus_that_meet(isa: &Isa, predicates: &[Predicate]) -> Vec<bool> {
    isa.cpus.iter().map(|cpu| predicates.iter().all(|it| it.holds(&cpu.features))).collect()
}

pub(super) fn spell(isa: &Isa, condition: &Condition, is_nested: bool) -> String {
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
