//! Features, CPUs, and the predicates that the assembler tests.

use tdgrok_tablegen::{Record, Value};

use super::builder::{Builder, listed, text};
use crate::conventions::LITTLE_ENDIAN;
use crate::model::{
    Condition, Cpu, DefaultFeature, Feature, FeatureId, FeatureSet, Id, Mode, Predicate,
    RequirementId,
};

impl Builder<'_> {
    pub(super) fn add_features(&mut self) {
        let records: Vec<_> = self.source.derived_from("SubtargetFeature").collect();
        let ids = records.iter().enumerate().map(|(index, it)| (it.id(), FeatureId::new(index)));
        self.features = ids.collect();
        let features = records.iter().map(|&record| Feature {
            name: text(record, "Name"),
            record: record.name().to_owned(),
            description: text(record, "Desc"),
            flag: flag_of(record),
            implies: self.features_in(record, "Implies"),
        });
        self.isa.features = features.collect();
        self.add_byte_orders();
        self.add_default_features();

        for record in self.source.derived_from("Processor") {
            self.add_cpu(record);
        }
        let mut preferred = self.conventions.default_cpus.iter().chain(&["generic"]);
        let default_cpu = preferred.find_map(|name| self.isa.cpu(name)).or(self.isa.cpus.first());
        self.isa.default_cpu = default_cpu.map(|cpu| cpu.name.clone()).unwrap_or_default();

        for record in self.source.derived_from("Predicate") {
            self.add_predicate(record);
        }
    }

    /// The `Predicates` of an instruction or an alias.
    pub(super) fn requirement(&mut self, record: Record) -> RequirementId {
        let mut predicates = Vec::new();
        for predicate in listed(record, "Predicates").filter_map(|it| self.predicates.get(&it.id()))
        {
            if !predicates.contains(predicate) {
                predicates.push(*predicate);
            }
        }
        self.requirements.intern(&predicates)
    }

    /// The feature on which the use of a decoder namespace depends, if there is one.
    pub(super) fn mode_of(&self, namespace: &str) -> Option<Mode> {
        let mut modes = self.conventions.namespace_modes.iter();
        let (_, change) = modes.find(|(start, _)| namespace.starts_with(start))?;
        let feature = self.isa.feature(change.trim_start_matches('-'))?;
        let mode = Mode { feature, is_on: !change.starts_with('-') };
        let release = self.source.records.dialect().version();
        (release >= self.conventions.namespace_modes_since).then_some(mode)
    }

    fn add_byte_orders(&mut self) {
        let modes = self.conventions.byte_order_modes;
        let goes_by_triple = modes.iter().any(|(names, _)| names.contains(&LITTLE_ENDIAN));
        if goes_by_triple && self.isa.feature(LITTLE_ENDIAN).is_none() {
            self.isa.features.push(Feature {
                name: LITTLE_ENDIAN.to_owned(),
                record: String::new(),
                description: "Little-endian instructions, which LLVM selects by the triple"
                    .to_owned(),
                flag: String::new(),
                implies: Vec::new(),
            });
        }
        let modes = modes.iter().filter_map(|&(names, order)| {
            Some((names.iter().map(|name| self.isa.feature(name)).collect::<Option<_>>()?, order))
        });
        self.isa.byte_order_modes = modes.collect();
        self.isa.byte_order = self.conventions.byte_order;
    }

    fn add_default_features(&mut self) {
        let defaults = self.conventions.default_features.iter().filter_map(|(feature, unless)| {
            let (feature, unless) = self.isa.feature(feature).zip(self.isa.feature(unless))?;
            Some(DefaultFeature { feature, unless })
        });
        self.isa.default_features = defaults.collect();
        let modes = self.conventions.exclusive_modes.iter();
        self.isa.exclusive_modes = modes.filter_map(|name| self.isa.feature(name)).collect();
    }

    fn add_cpu(&mut self, record: Record) {
        let mut features = FeatureSet::default();
        // llvm-mc tunes for the CPU that it assembles for, and some expansions depend on that.
        for field in ["Features", "TuneFeatures"] {
            for feature in self.features_in(record, field) {
                self.isa.switch(&mut features, feature, true);
            }
        }
        let declared = features.clone();
        self.isa.add_default_features(&mut features);
        let (name, record) = (text(record, "Name"), record.name().to_owned());
        self.isa.cpus.push(Cpu { name, record, features, declared });
    }

    fn add_predicate(&mut self, record: Record) {
        let condition = match record.value("AssemblerCondDag") {
            Some(dag) => self.condition(dag),
            None => self.listed_condition(record.string("AssemblerCondString").unwrap_or_default()),
        };
        if let Some(condition) = condition.filter(|_| record.flag("AssemblerMatcherPredicate")) {
            self.predicates.insert(record.id(), Id::new(self.isa.predicates.len()));
            let (name, description) = (record.readable(), text(record, "PredicateName"));
            self.isa.predicates.push(Predicate { name, description, condition });
        }
    }

    /// `(all_of FeatureA, (not FeatureB))`
    fn condition(&self, value: Value) -> Option<Condition> {
        if let Some(feature) = value.as_record() {
            return self.features.get(&feature.id()).copied().map(Condition::Has);
        }
        let dag = value.as_dag()?;
        let parts = dag.args().map(|(part, _)| self.condition(part)).collect::<Option<Vec<_>>>()?;
        match dag.operator().as_record()?.name() {
            "all_of" => Some(Condition::All(parts)),
            "any_of" => Some(Condition::Any(parts)),
            "not" => Some(Condition::Not(Box::new(Condition::All(parts)))),
            _ => None,
        }
    }

    /// `"FeatureA,!FeatureB"`, as LLVM 10 has it.
    fn listed_condition(&self, list: &str) -> Option<Condition> {
        let has = |name| self.features.get(&self.source.records.get(name)?.id()).copied();
        let parts = list.split(',').map(str::trim).map(|part| match part.strip_prefix('!') {
            Some(name) => Some(Condition::Not(Box::new(Condition::Has(has(name)?)))),
            None => has(part).map(Condition::Has),
        });
        parts.collect::<Option<_>>().map(Condition::All)
    }

    fn features_in(&self, record: Record, field: &str) -> Vec<FeatureId> {
        listed(record, field).filter_map(|it| self.features.get(&it.id()).copied()).collect()
    }
}

fn flag_of(feature: Record) -> String {
    // `FieldName` was called `Attribute` before LLVM 17.
    let field = feature.string("FieldName").or(feature.string("Attribute"));
    feature.string("Value").filter(|value| *value != "true").or(field).unwrap_or("").to_owned()
}
