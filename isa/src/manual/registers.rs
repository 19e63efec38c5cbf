//! Registers and their classes.

use serde::Serialize;
use utoipa::ToSchema;

use super::Manual;
use super::filter::{distinct, mentions};
use crate::error::Error;
use crate::model::{Id, Register, RegisterClass, RegisterClassId, RegisterId};
use crate::reply::Place;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RegisterEntry {
    /// Its record's name, or for a tuple, the name that LLVM makes up.
    pub name: String,
    /// What an assembler takes.
    pub spellings: Vec<String>,
    /// The value of `HWEncoding`.
    pub encoding: u16,
    pub sub_registers: Vec<String>,
    pub classes: Vec<String>,
    /// A tuple has none.
    pub source: Option<Place>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RegisterClassEntry {
    pub name: String,
    /// The size is in bits, or 0 where it depends on the CPU.
    pub size: u32,
    pub value_types: Vec<String>,
    pub register_count: usize,
    /// The first and the last, in the order of allocation.
    pub first_and_last: Vec<String>,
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

    /// The register classes whose names hold `text`.
    pub fn register_classes(&self, text: &str) -> Vec<RegisterClassEntry> {
        let classes = self.isa.register_classes.iter();
        let wanted = classes.filter(|class| mentions([class.name.as_str()], text));
        wanted.map(|class| self.class_entry(class)).collect()
    }

    pub fn register_class(&self, name: &str) -> Result<RegisterClassEntry, Error> {
        Ok(self.class_entry(self.isa.register_class(self.class_id(name)?)))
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
}

pub(super) fn spellings(register: &Register) -> Vec<String> {
    let names = std::iter::once(&register.asm_name).chain(&register.alt_names);
    distinct(names.filter(|name| !name.is_empty()).cloned())
}
