//! Registers, tuples and classes, with the little language of sets that lists their members.

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_tablegen::{Dag, Record, RecordId, Records, Value};

use super::builder::{Builder, listed, text};
use crate::model::{Id, Register, RegisterClass, RegisterId};

/// No `sequence` lists more registers than `HWEncoding` can number.
const SEQUENCE_LIMIT: usize = 1 << 16;

/// The names of the registers that `RegisterTuples` records make, each with the record.
pub fn register_tuples(records: &Records) -> Vec<(String, RecordId)> {
    let mut sets = Sets::new(records);
    let made_by = |record: Record| {
        let id = record.id();
        sets.tuples(record).into_iter().map(move |members| (members.join("_"), id))
    };
    records.derived_from("RegisterTuples").flat_map(made_by).collect()
}

impl Builder<'_> {
    pub(super) fn add_registers(&mut self) {
        for record in self.source.derived_from("Register") {
            let alt_names = record.list("AltNames").filter_map(|name| name.as_str());
            self.add_register(Register {
                name: record.name().to_owned(),
                asm_name: text(record, "AsmName"),
                alt_names: alt_names.map(str::to_owned).collect(),
                encoding: record.int("HWEncoding").unwrap_or(0) as u16,
                sub_registers: self.register_ids(listed(record, "SubRegs").map(|it| it.name())),
            });
        }

        let mut sets = Sets::new(self.source.records);
        for record in self.source.derived_from("RegisterTuples") {
            let mut asm_names = record.list("RegAsmNames").filter_map(|name| name.as_str());
            for members in sets.tuples(record) {
                let sub_registers = self.register_ids(members.iter().map(String::as_str));
                self.add_register(Register {
                    name: members.join("_"),
                    asm_name: asm_names.next().unwrap_or_default().to_owned(),
                    alt_names: Vec::new(),
                    encoding: sub_registers.first().map_or(0, |&it| self.isa.register(it).encoding),
                    sub_registers,
                });
            }
        }

        for record in self.source.derived_from("RegisterClass") {
            let type_size = || listed(record, "RegTypes").next()?.int("Size");
            let size = record.int("Size").filter(|&size| size > 0).or_else(type_size);
            let members = self.register_ids(sets.members(record).iter().map(String::as_str));
            self.register_classes.insert(record.id(), Id::new(self.isa.register_classes.len()));
            self.isa.register_classes.push(RegisterClass {
                name: record.name().to_owned(),
                size: size.unwrap_or(0) as u32,
                members,
            });
        }
    }

    fn add_register(&mut self, register: Register) {
        self.registers.insert(register.name.clone(), Id::new(self.isa.registers.len()));
        self.isa.registers.push(register);
    }

    fn register_ids<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<RegisterId> {
        names.filter_map(|name| self.registers.get(name).copied()).collect()
    }
}

/// Evaluates sets to the names of their registers, in order.
pub(crate) struct Sets<'a> {
    records: &'a Records,
    known: FxHashMap<RecordId, Vec<String>>,
}

impl<'a> Sets<'a> {
    pub(crate) fn new(records: &'a Records) -> Self {
        Sets { records, known: FxHashMap::default() }
    }

    /// The members of each tuple: one register from each list of `SubRegs`.
    fn tuples(&mut self, record: Record) -> Vec<Vec<String>> {
        let lists: Vec<_> = record.list("SubRegs").map(|list| self.evaluate(list)).collect();
        let count = lists.iter().map(Vec::len).min().unwrap_or(0);
        (0..count).map(|index| lists.iter().map(|list| list[index].clone()).collect()).collect()
    }

    fn members(&mut self, record: Record) -> Vec<String> {
        let is_tuples = record.is_a("RegisterTuples");
        let field = if record.is_a("CalleeSavedRegs") { "SaveList" } else { "MemberList" };
        if !is_tuples && record.value(field).is_none() {
            return vec![record.name().to_owned()];
        }
        if let Some(members) = self.known.get(&record.id()) {
            return members.clone();
        }
        // A class that lists itself finds itself empty.
        self.known.insert(record.id(), Vec::new());
        let members: Vec<_> = match record.value(field) {
            Some(list) if !is_tuples => self.evaluate(list),
            _ => self.tuples(record).into_iter().map(|members| members.join("_")).collect(),
        };
        self.known.insert(record.id(), members.clone());
        members
    }

    pub(crate) fn evaluate(&mut self, value: Value) -> Vec<String> {
        let mut members = if let Some(record) = value.as_record() {
            self.members(record)
        } else if let Some(dag) = value.as_dag() {
            self.apply(dag).unwrap_or_default()
        } else {
            value.as_list().into_iter().flatten().flat_map(|item| self.evaluate(item)).collect()
        };
        let mut seen = FxHashSet::default();
        members.retain(|name| seen.insert(name.clone()));
        members
    }

    fn apply(&mut self, dag: Dag) -> Option<Vec<String>> {
        let operator = dag.operator().as_record()?.name();
        let arguments: Vec<_> = dag.args().map(|(value, _)| value).collect();
        if operator == "sequence" {
            return self.sequence(&arguments);
        }
        let sets: Vec<_> = arguments.iter().map(|&argument| self.evaluate(argument)).collect();
        let (first, others) = sets.split_first()?;
        let others: FxHashSet<&String> = others.iter().flatten().collect();
        let is_in_others = |name: &String| others.contains(name);
        let amount = || arguments.get(1)?.as_int();
        let count = || usize::try_from(amount()?).ok();
        let rotated = |amount: i64| {
            let (head, tail) =
                first.split_at(amount.checked_rem_euclid(first.len() as i64)? as usize);
            Some([tail, head].concat())
        };
        let members = first.iter().cloned();
        Some(match operator {
            "add" => sets.concat(),
            "sub" => members.filter(|name| !is_in_others(name)).collect(),
            "and" => members.filter(is_in_others).collect(),
            "shl" => members.skip(count()?).collect(),
            "trunc" => members.take(count()?).collect(),
            "decimate" => members.step_by(count()?.max(1)).collect(),
            "rotl" => rotated(amount()?)?,
            "rotr" => rotated(amount()?.checked_neg()?)?,
            "interleave" => {
                let longest = sets.iter().map(Vec::len).max()?;
                let round = |index| sets.iter().filter_map(move |set| set.get(index).cloned());
                (0..longest).flat_map(round).collect()
            }
            _ => return None,
        })
    }

    /// `(sequence "R%u", first, last, step)`
    fn sequence(&mut self, arguments: &[Value]) -> Option<Vec<String>> {
        let format = arguments.first()?.as_str()?;
        let (first, last) = (arguments.get(1)?.as_int()?, arguments.get(2)?.as_int()?);
        let step = arguments.get(3).map_or(Some(1), |step| step.as_int())?.unsigned_abs().max(1);
        let distances = (0..=first.abs_diff(last)).step_by(step as usize).take(SEQUENCE_LIMIT);
        let mut members = Vec::new();
        for distance in distances.map(|distance| distance as i64) {
            let number =
                (if first <= last { first + distance } else { first - distance }).to_string();
            let name = ["%u", "%d", "%i"]
                .iter()
                .fold(format.to_owned(), |name, it| name.replace(it, &number));
            members.extend(self.members(self.records.get(&name)?));
        }
        Some(members)
    }
}
