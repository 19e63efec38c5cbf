//! Registers and their classes, features and CPUs.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Manual, Processor, distinct, mentions};
use crate::error::Error;
use crate::model::{Cpu, FeatureId, Id, Register, RegisterClass, RegisterClassId, RegisterId};
use crate::reply::Place;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RegisterEntry {
    /// Its record's name, or for a tuple, the name that LLVM makes up.
    pub name: String,
    /// What an assembler takes.
    pub spellings: Vec<String>,
    /// `HWEncoding`.
    pub encoding: u16,
    pub sub_registers: Vec<String>,
    pub classes: Vec<String>,
    /// A tuple has none.
    pub source: Option<Place>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RegisterClassEntry {
    pub name: String,
    /// In bits, or 0 where it depends on the CPU.
    pub size: u32,
    pub value_types: Vec<String>,
    pub register_count: usize,
    /// The first and the last, in the order of allocation.
    pub first_and_last: Vec<String>,
    pub source: Option<Place>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FeatureEntry {
    /// As `features` takes it.
    pub name: String,
    pub record: String,
    pub description: String,
    pub implies: Vec<String>,
    pub implied_by: Vec<String>,
    pub cpus: Vec<String>,
    /// How many mnemonics have a form that asks for it.
    pub mnemonics: usize,
    pub source: Option<Place>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CpuEntry {
    pub name: String,
    /// With those that they imply.
    pub features: Vec<String>,
    /// How many mnemonics it has.
    pub mnemonics: usize,
    /// The CPU listed before it whose instructions are nearest to its own, but not the same.
    pub nearest_earlier: Option<String>,
    pub source: Option<Place>,
}

impl Manual {
    /// The members of a class, or without one, all the registers that have a record of their own.
    pub fn registers(&self, text: &str, class: &str) -> Result<Vec<RegisterEntry>, Error> {
        let all = &self.isa.registers;
        let listed: Vec<RegisterId> = match class.trim() {
            "" => (0..all.len())
                .filter(|&index| self.records.get(&all[index].name).is_some())
                .map(RegisterId::new)
                .collect(),
            class => self.isa.register_class(self.class_id(class)?).members.clone(),
        };
        let mut classes = vec![Vec::new(); all.len()];
        for class in &self.isa.register_classes {
            class.members.iter().for_each(|member| classes[member.index()].push(&class.name));
        }
        let entries = listed.into_iter().map(|id| {
            let register = self.isa.register(id);
            let parts = register.sub_registers.iter().map(|&part| self.isa.register(part));
            RegisterEntry {
                name: register.name.clone(),
                spellings: spellings(register),
                encoding: register.encoding,
                sub_registers: parts.map(|part| part.name.clone()).collect(),
                classes: classes[id.index()].iter().map(|&name| name.clone()).collect(),
                source: self.source_of(&register.name),
            }
        });
        let is_wanted = |it: &RegisterEntry| {
            mentions(it.spellings.iter().chain([&it.name]).map(String::as_str), text)
        };
        Ok(entries.filter(is_wanted).collect())
    }

    /// Those whose name holds `text`.
    pub fn register_classes(&self, text: &str) -> Vec<RegisterClassEntry> {
        let classes = self.isa.register_classes.iter();
        let wanted = classes.filter(|class| mentions([class.name.as_str()], text));
        wanted.map(|class| self.class_entry(class)).collect()
    }

    pub fn register_class(&self, name: &str) -> Result<RegisterClassEntry, Error> {
        Ok(self.class_entry(self.isa.register_class(self.class_id(name)?)))
    }

    /// By name. With a processor, only those that it has.
    pub fn features(&self, text: &str, processor: Option<&Processor>) -> Vec<FeatureEntry> {
        let counts = self.mnemonics_by_feature();
        let is_wanted = |id: &FeatureId| {
            let feature = &self.isa.features[id.index()];
            mentions([&*feature.name, &feature.record, &feature.description], text)
                && processor.is_none_or(|it| it.features.contains(*id))
                // Where several records share a name, the name means the first.
                && self.isa.feature(&feature.name) == Some(*id)
        };
        let wanted = (0..counts.len()).map(FeatureId::new).filter(is_wanted);
        let mut entries: Vec<_> = wanted.map(|id| self.feature_entry(id, &counts)).collect();
        entries.sort_by(|left, right| left.name.cmp(&right.name));
        entries
    }

    pub fn feature(&self, name: &str) -> Result<FeatureEntry, Error> {
        Ok(self.feature_entry(self.feature_id(name)?, &self.mnemonics_by_feature()))
    }

    /// In the target's order. With a feature, only those that have it.
    pub fn cpus(&self, text: &str, feature: &str) -> Result<Vec<CpuEntry>, Error> {
        let feature = Some(feature).filter(|it| !it.trim().is_empty());
        let feature = feature.map(|name| self.feature_id(name)).transpose()?;
        let wanted = self.isa.cpus.iter().enumerate().filter(|(_, cpu)| {
            mentions([cpu.name.as_str()], text)
                && feature.is_none_or(|it| cpu.features.contains(it))
        });
        Ok(wanted.map(|(index, cpu)| self.cpu_entry(index, cpu)).collect())
    }

    pub fn cpu(&self, name: &str) -> Result<CpuEntry, Error> {
        let name = self.processor(name, "")?.cpu;
        let mut cpus = self.isa.cpus.iter().enumerate();
        let found = cpus.find(|(_, cpu)| cpu.name == name).map(|(at, cpu)| self.cpu_entry(at, cpu));
        found.ok_or_else(|| self.isa.unknown("CPU", &name, std::iter::empty()))
    }

    pub(super) fn feature_id(&self, name: &str) -> Result<FeatureId, Error> {
        self.isa.feature_named(name.trim().trim_start_matches('+'))
    }

    pub(super) fn class_id(&self, name: &str) -> Result<RegisterClassId, Error> {
        let name = name.trim();
        let known = self.isa.register_class_names();
        let exact = known.clone().position(|it| it == name);
        let index = exact.or_else(|| known.clone().position(|it| it.eq_ignore_ascii_case(name)));
        index
            .map(RegisterClassId::new)
            .ok_or_else(|| self.isa.unknown("register class", name, known))
    }

    pub(super) fn names_of(&self, features: impl Iterator<Item = FeatureId>) -> Vec<String> {
        let names = features.map(|feature| self.isa.features[feature.index()].name.clone());
        let mut names: Vec<String> = names.filter(|name| !name.is_empty()).collect();
        names.sort();
        names.dedup();
        names
    }

    fn class_entry(&self, class: &RegisterClass) -> RegisterClassEntry {
        let record = self.records.get(&class.name);
        let types = record.into_iter().flat_map(|record| record.list("RegTypes"));
        let ends = [class.members.first(), class.members.last()].into_iter().flatten();
        RegisterClassEntry {
            name: class.name.clone(),
            size: class.size,
            value_types: types.map(|it| it.readable()).collect(),
            register_count: class.members.len(),
            first_and_last: distinct(ends.map(|&it| self.isa.register(it).name.clone())),
            source: self.source_of(&class.name),
        }
    }

    fn feature_entry(&self, id: FeatureId, mnemonics: &[usize]) -> FeatureEntry {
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
            mnemonics: mnemonics[id.index()],
            source: self.source_of(&feature.record),
        }
    }

    fn cpu_entry(&self, index: usize, cpu: &Cpu) -> CpuEntry {
        let has = |form| self.requirement(form).is_met[index];
        let distance = |other: usize| {
            self.requirements.iter().filter(|it| it.is_met[index] != it.is_met[other]).count()
        };
        let earlier = (0..index).rev().map(|other| (distance(other), other));
        let nearest = earlier.filter(|(distance, _)| *distance > 0).min_by_key(|it| it.0);
        CpuEntry {
            name: cpu.name.clone(),
            features: self.names_of(cpu.features.iter()),
            mnemonics: self.mnemonics.iter().filter(|it| self.forms_of(it).any(has)).count(),
            nearest_earlier: nearest.map(|(_, other)| self.isa.cpus[other].name.clone()),
            source: self.source_of(&cpu.record),
        }
    }

    fn mnemonics_by_feature(&self) -> Vec<usize> {
        let mut counts = vec![0; self.isa.features.len()];
        for mnemonic in &self.mnemonics {
            let asked = self.forms_of(mnemonic).flat_map(|form| &self.requirement(form).features);
            distinct(asked).into_iter().for_each(|feature| counts[feature.index()] += 1);
        }
        counts
    }

    fn source_of(&self, record: &str) -> Option<Place> {
        self.records.get(record).map(|record| self.source(record))
    }
}

fn spellings(register: &Register) -> Vec<String> {
    let names = std::iter::once(&register.asm_name).chain(&register.alt_names);
    distinct(names.filter(|name| !name.is_empty()).cloned())
}
