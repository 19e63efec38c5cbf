//! All that is known of one register.

use serde::Serialize;
use tdgrok_tablegen::{Record, RecordId};
use utoipa::ToSchema;

use super::Manual;
use super::register_file::is_tuples;
use super::registers::spellings;
use crate::error::Error;
use crate::model::{Id, RegisterId};
use crate::reply::Place;

/// Its lists of registers are in the order of their numbers.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct RegisterPage {
    pub name: String,
    /// The value of its enumerator, which `Reg:488` shows.
    pub number: usize,
    /// It has one for each flavour. A negative one means that the flavour has none.
    pub dwarf: Vec<i64>,
    /// What an assembler takes.
    pub spellings: Vec<String>,
    /// The value of `HWEncoding`.
    pub encoding: u16,
    /// Its parts, and theirs.
    pub sub_registers: Vec<String>,
    pub super_registers: Vec<String>,
    /// All that share a bit with it, those two lists included.
    pub overlaps: Vec<String>,
    /// The classes that the records define. Those that llvm-tblgen infers are not listed.
    pub classes: Vec<String>,
    /// The `CalleeSavedRegs` that list it.
    pub saved_by: Vec<String>,
    /// Those under which a call keeps its value, also as a part of another.
    pub preserved_by: Vec<String>,
    /// The `CallingConv` records that pass or return a value in it.
    pub passed_in: Vec<String>,
    /// Its own record, or the `RegisterTuples` that makes it.
    pub record: String,
    pub source: Place,
}

impl Manual {
    /// Takes a register's name in any letter case, a way to write it, or its number.
    pub fn register(&self, text: &str) -> Result<RegisterPage, Error> {
        let (isa, file) = (&*self.isa, self.register_file());
        let numbered = || self.register_numbered(text.trim().parse().ok()?);
        let known = isa.registers.iter().map(|it| it.name.as_str());
        let found = numbered()
            .or_else(|| self.register_named(text))
            .or_else(|| self.register_spelled(text));
        let id = found.ok_or_else(|| isa.unknown("register", text.trim(), known))?;
        let (register, record, overlaps) =
            (isa.register(id), self.record_of_register(id), file.overlapping(id));
        let names = |ids: &mut dyn Iterator<Item = &RegisterId>| {
            let mut ids = Vec::from_iter(ids);
            ids.sort_by_key(|it| file.numbers[it.index()]);
            Vec::from_iter(ids.into_iter().map(|&it| isa.register(it).name.clone()))
        };
        let name = |record: RecordId| self.records.record(record).name().to_owned();
        let is_above = |other: &&RegisterId| file.parts_of(isa, **other).binary_search(&id).is_ok();
        let classes = isa.register_classes.iter().filter(|it| it.members.contains(&id));
        let save_lists = || file.save_lists.iter();
        Ok(RegisterPage {
            name: register.name.clone(),
            number: file.numbers[id.index()],
            dwarf: dwarf_numbers(record),
            spellings: spellings(register),
            encoding: register.encoding,
            sub_registers: names(&mut file.parts_of(isa, id).iter()),
            super_registers: names(&mut overlaps.iter().filter(is_above)),
            overlaps: names(&mut overlaps.iter()),
            classes: classes.map(|it| it.name.clone()).collect(),
            saved_by: save_lists()
                .filter(|it| it.saved.contains(&id))
                .map(|it| name(it.record))
                .collect(),
            preserved_by: save_lists()
                .filter(|it| it.is_preserved[id.index()])
                .map(|it| name(it.record))
                .collect(),
            passed_in: file
                .conventions
                .iter()
                .filter(|it| it.1.contains(&id))
                .map(|it| name(it.0))
                .collect(),
            record: record.name().to_owned(),
            source: self.source(record),
        })
    }

    /// The names of all registers and tuples, in the order of their numbers.
    pub fn register_names(&self) -> impl Iterator<Item = &str> {
        self.register_file().in_order.iter().map(|&id| self.isa.register(id).name.as_str())
    }

    /// The registers that a `CalleeSavedRegs` record lists, in its order.
    pub fn saved_registers(&self, record: Record) -> Option<Vec<&str>> {
        let lists = record.is_a("CalleeSavedRegs").then(|| &self.register_file().save_lists)?;
        let list = lists.iter().find(|it| it.record == record.id())?;
        Some(list.saved.iter().map(|&id| self.isa.register(id).name.as_str()).collect())
    }

    pub(super) fn register_numbered(&self, number: usize) -> Option<RegisterId> {
        self.register_file().in_order.get(number.checked_sub(1)?).copied()
    }

    /// MIR writes a name in lower case, after a `$`.
    pub(super) fn register_named(&self, text: &str) -> Option<RegisterId> {
        let (name, by_name) = (text.trim().trim_start_matches('$'), &self.register_file().by_name);
        let in_any_case =
            || self.isa.registers.iter().position(|it| it.name.eq_ignore_ascii_case(name));
        let found = by_name.get(name).or_else(|| by_name.get(&name.to_ascii_uppercase())).copied();
        found.or_else(|| in_any_case().map(RegisterId::new))
    }

    pub(super) fn register_spelled(&self, text: &str) -> Option<RegisterId> {
        let wanted = text.trim().trim_start_matches(['$', '%']);
        let is_wanted = |it: &String| {
            !it.is_empty() && it.trim_start_matches(['$', '%']).eq_ignore_ascii_case(wanted)
        };
        let mut registers = self.isa.registers.iter();
        registers
            .position(|it| is_wanted(&it.asm_name) || it.alt_names.iter().any(is_wanted))
            .map(RegisterId::new)
    }

    pub(super) fn record_of_register(&self, id: RegisterId) -> Record<'_> {
        self.records.record(self.register_file().records[id.index()])
    }
}

fn dwarf_numbers(register: Record) -> Vec<i64> {
    /// An alias that names itself would never end.
    const LONGEST_CHAIN: usize = 8;
    let chain = std::iter::successors(Some(register).filter(|&it| !is_tuples(it)), |it| {
        it.record("DwarfAlias")
    });
    let numbers =
        chain.take(LONGEST_CHAIN).last().into_iter().flat_map(|it| it.list("DwarfNumbers"));
    numbers.filter_map(|it| it.as_int()).collect()
}
