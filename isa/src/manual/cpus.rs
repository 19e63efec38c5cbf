//! CPUs and their features.

use rustc_hash::FxHashSet;
use serde::Serialize;
use utoipa::ToSchema;

use super::availability::Requirement;
use super::filter::mentions;
use super::{Manual, Processor};
use crate::error::Error;
use crate::model::{Cpu, FeatureId, FeatureSet, Id};
use crate::reply::Place;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FeatureEntry {
    /// The name that `features` takes.
    pub name: String,
    pub record: String,
    pub description: String,
    pub implies: Vec<String>,
    pub implied_by: Vec<String>,
    pub cpus: Vec<String>,
    /// How many mnemonics have a form that asks for it, or for what it implies.
    pub mnemonics: usize,
    pub source: Option<Place>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CpuEntry {
    pub name: String,
    /// Its features, with those that they imply.
    pub features: Vec<String>,
    /// How many mnemonics it has.
    pub mnemonics: usize,
    /// The CPU listed before it whose features are nearest to its own, but which has other instructions.
    pub nearest_earlier: Option<String>,
    pub source: Option<Place>,
}

impl Manual {
    /// Lists features by name. If a processor is given, it lists only those that this has.
    pub fn features(&self, text: &str, processor: Option<&Processor>) -> Vec<FeatureEntry> {
        let counts = self.mnemonics_by_requirement();
        let is_wanted = |id: &FeatureId| {
            let feature = &self.isa.features[id.index()];
            mentions([&*feature.name, &feature.record, &feature.description], text)
                && processor.is_none_or(|it| it.features.contains(*id))
                // Where several records share a name, the name means the first.
                && self.isa.feature(&feature.name) == Some(*id)
        };
        let wanted = (0..self.isa.features.len()).map(FeatureId::new).filter(is_wanted);
        let mut entries: Vec<_> = wanted.map(|id| self.feature_entry(id, &counts)).collect();
        entries.sort_by(|left, right| left.name.cmp(&right.name));
        entries
    }

    pub fn feature(&self, name: &str) -> Result<FeatureEntry, Error> {
        Ok(self.feature_entry(self.feature_id(name)?, &self.mnemonics_by_requirement()))
    }

    /// Lists CPUs in the target's order. If a feature is given, it lists only those that have it.
    pub fn cpus(&self, text: &str, feature: &str) -> Result<Vec<CpuEntry>, Error> {
        let feature = Some(feature).filter(|it| !it.trim().is_empty());
        let feature = feature.map(|name| self.feature_id(name)).transpose()?;
        let wanted = self.isa.cpus.iter().enumerate().filter(|(_, cpu)| {
            mentions([cpu.name.as_str()], text)
                && feature.is_none_or(|it| cpu.features.contains(it))
        });
        let tested = self.tested_features();
        Ok(wanted.map(|(index, cpu)| self.cpu_entry(index, cpu, &tested)).collect())
    }

    pub fn cpu(&self, name: &str) -> Result<CpuEntry, Error> {
        let name = self.processor(name, "")?.cpu;
        let mut cpus = self.isa.cpus.iter().enumerate();
        let found = cpus
            .find(|(_, cpu)| cpu.name == name)
            .map(|(at, cpu)| self.cpu_entry(at, cpu, &self.tested_features()));
        found.ok_or_else(|| self.isa.unknown("CPU", &name, std::iter::empty()))
    }

    /// The name under which a `SubtargetFeature` record is listed, if it has one.
    pub fn feature_name(&self, record: &str) -> Option<&str> {
        let name = &self.isa.features.iter().find(|it| it.record == record)?.name;
        Some(&self.isa.features[self.isa.feature(name)?.index()].name)
    }

    /// A CPU's entry, with the features and the mnemonics that some changes leave it.
    pub fn changed_cpu(&self, name: &str, changes: &str) -> Result<CpuEntry, Error> {
        let (entry, processor) = (self.cpu(name)?, self.processor(name, changes)?);
        if changes.trim().is_empty() {
            return Ok(entry);
        }
        let (features, mnemonics) =
            (self.names_of(processor.features.iter()), self.mnemonics_on(&processor));
        Ok(CpuEntry { features, mnemonics: mnemonics.len(), ..entry })
    }

    pub(super) fn feature_id(&self, name: &str) -> Result<FeatureId, Error> {
        self.isa.feature_named(name.trim().trim_start_matches('+'))
    }

    pub(super) fn names_of(&self, features: impl Iterator<Item = FeatureId>) -> Vec<String> {
        let names = features.map(|feature| self.isa.features[feature.index()].name.clone());
        let mut names: Vec<String> = names.filter(|name| !name.is_empty()).collect();
        names.sort();
        names.dedup();
        names
    }

    fn feature_entry(&self, id: FeatureId, mnemonics: &[Vec<usize>]) -> FeatureEntry {
        let brought = mnemonics.iter().zip(self.brought_by(id)).filter(|it| it.1);
        let features = &self.isa.features;
        let feature = &features[id.index()];
        let implying = (0..features.len()).filter(|&other| features[other].implies.contains(&id));
        let cpus = self.isa.cpus.iter().filter(|cpu| cpu.features.contains(id));
        FeatureEntry {
            name: feature.name.clone(),
            record: feature.record.clone(),
            description: feature.description.clone(),
            implies: self.names_of(feature.implies.iter().copied()),
            implied_by: self.names_of(implying.map(FeatureId::new)),
            cpus: cpus.map(|cpu| cpu.name.clone()).collect(),
            mnemonics: FxHashSet::from_iter(brought.flat_map(|it| it.0)).len(),
            source: self.source_of(&feature.record),
        }
    }

    fn cpu_entry(&self, index: usize, cpu: &Cpu, tested: &FeatureSet) -> CpuEntry {
        let has = |form| self.requirement(form).is_met[index];
        let differs = |&other: &usize| {
            self.requirements.iter().any(|it| it.is_met[index] != it.is_met[other])
        };
        let distance = |&other: &usize| {
            let theirs = &self.isa.cpus[other].features;
            tested.iter().filter(|&it| cpu.features.contains(it) != theirs.contains(it)).count()
        };
        let nearest = (0..index).filter(differs).min_by_key(distance);
        CpuEntry {
            name: cpu.name.clone(),
            features: self.names_of(cpu.features.iter()),
            mnemonics: self.mnemonics.iter().filter(|it| self.forms_of(it).any(has)).count(),
            nearest_earlier: nearest.map(|other| self.isa.cpus[other].name.clone()),
            source: self.source_of(&cpu.record),
        }
    }

    /// The features that some instruction asks for. The others only tune the compiler.
    fn tested_features(&self) -> FeatureSet {
        self.requirements.iter().flat_map(|it| it.features.iter().copied()).collect()
    }

    /// Tells of each requirement whether a feature brings its forms: they ask for it, or they ask for
    /// one that it implies and the default CPU then has them.
    pub(super) fn brought_by(&self, feature: FeatureId) -> Vec<bool> {
        let mut implied = FeatureSet::default();
        self.isa.switch(&mut implied, feature, true);
        let with_it = self.processor("", &self.isa.features[feature.index()].name).ok();
        let brings = |it: &Requirement| {
            it.features.contains(&feature)
                || it.features.iter().any(|&asked| implied.contains(asked))
                    && with_it.as_ref().is_some_and(|processor| it.holds(processor))
        };
        self.requirements.iter().map(brings).collect()
    }

    /// The mnemonics that have each requirement, by their positions.
    fn mnemonics_by_requirement(&self) -> Vec<Vec<usize>> {
        let mut lists = vec![Vec::new(); self.requirements.len()];
        self.rows.iter().for_each(|row| lists[row.requirement].extend(row.mnemonic));
        lists
    }
}
