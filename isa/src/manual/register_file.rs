//! What llvm-tblgen works out about a target's registers: their numbers, and which share their bits.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Record, RecordId, Value};

use super::Manual;
use crate::build::{Sets, register_tuples};
use crate::model::{Id, Isa, RegisterId, by_numbers};

/// From this release on, backends take records in the order of [`by_numbers`], and not of bytes.
const FIRST_WITH_NUMERIC_ORDER: u32 = 17;
/// From this release on, X86's tuples are sorted in among its other registers.
const FIRST_WITH_MIXED_TUPLES: u32 = 18;

/// Its lists that have an item for each register are indexed by `RegisterId`.
pub(super) struct RegisterFile {
    /// The register with the number 1 comes first.
    pub(super) in_order: Vec<RegisterId>,
    pub(super) numbers: Vec<usize>,
    pub(super) by_name: FxHashMap<String, RegisterId>,
    /// A tuple has its `RegisterTuples`.
    pub(super) records: Vec<RecordId>,
    /// Whether a register has no bits but those of its parts.
    is_covered: Vec<bool>,
    /// Two registers overlap if they share a unit. A unit is a register with no parts, or an alias.
    units: Vec<Vec<usize>>,
    holders_of_units: Vec<Vec<RegisterId>>,
    /// The registers that are covered by several parts, under the first of those.
    led: Vec<Vec<RegisterId>>,
    parts: Vec<OnceLock<Vec<RegisterId>>>,
    pub(super) save_lists: Vec<SaveList>,
    /// Each `CallingConv` with the registers that it assigns.
    pub(super) conventions: Vec<(RecordId, Vec<RegisterId>)>,
}

/// A `CalleeSavedRegs`.
pub(super) struct SaveList {
    pub(super) record: RecordId,
    pub(super) saved: Vec<RegisterId>,
    /// Whether each register keeps its value over a call.
    pub(super) is_preserved: Vec<bool>,
}

impl Manual {
    pub(super) fn register_file(&self) -> &RegisterFile {
        self.register_file.get_or_init(|| RegisterFile::new(self))
    }

    /// Sorts records as `getAllDerivedDefinitions` gives them.
    pub(super) fn sort_as_backends_do(&self, records: &mut [Record]) {
        match self.isa.release >= FIRST_WITH_NUMERIC_ORDER {
            true => records.sort_by(|left, right| by_numbers(left.name(), right.name())),
            false => records.sort_by_key(|it| it.name()),
        }
    }
}

impl RegisterFile {
    fn new(manual: &Manual) -> RegisterFile {
        let (isa, all) = (&*manual.isa, &*manual.records);
        let ids = || (0..isa.registers.len()).map(RegisterId::new);
        let makers: FxHashMap<String, RecordId> = register_tuples(all).into_iter().collect();
        let record_of = |id: RegisterId| {
            let name = &isa.register(id).name;
            let tuples = makers.get(name).map(|&it| all.record(it));
            tuples.or_else(|| all.get(name)).expect("a register comes from a record")
        };
        let records: Vec<Record> = ids().map(record_of).collect();
        let in_order = order(manual, &records);
        let mut numbers = vec![0; records.len()];
        in_order.iter().zip(1..).for_each(|(id, number)| numbers[id.index()] = number);
        let mut file = RegisterFile {
            in_order,
            numbers,
            by_name: ids().map(|id| (isa.register(id).name.clone(), id)).collect(),
            is_covered: records
                .iter()
                .map(|it| is_tuples(*it) || it.flag("CoveredBySubRegs"))
                .collect(),
            records: records.iter().map(|it| it.id()).collect(),
            units: vec![Vec::new(); records.len()],
            holders_of_units: Vec::new(),
            led: vec![Vec::new(); records.len()],
            parts: ids().map(|_| OnceLock::new()).collect(),
            save_lists: Vec::new(),
            conventions: Vec::new(),
        };
        file.add_units(isa, &records);
        let mut sets = Sets::new(all);
        let constants = Vec::from_iter(ids().filter(|id| records[id.index()].flag("isConstant")));
        let lists = all
            .derived_from("CalleeSavedRegs")
            .map(|it| file.save_list(isa, it, &mut sets, &constants));
        file.save_lists = lists.collect();
        let conventions = all.derived_from("CallingConv").map(|it| (it.id(), file.assigned_by(it)));
        file.conventions = conventions.collect();
        file
    }

    /// Every register within this one, by id. A tuple's are also the tuples that its parts make up.
    pub(super) fn parts_of(&self, isa: &Isa, id: RegisterId) -> &[RegisterId] {
        self.parts[id.index()].get_or_init(|| {
            let mut parts = stated_parts(isa, id);
            let mut next = 0;
            while let Some(part) = parts.get(next).filter(|_| self.is_covered[id.index()]) {
                for &other in &self.led[part.index()] {
                    let is_within =
                        isa.register(other).sub_registers.iter().all(|it| parts.contains(it));
                    if other != id && is_within && !parts.contains(&other) {
                        parts.push(other);
                    }
                }
                next += 1;
            }
            parts.sort_unstable();
            parts
        })
    }

    /// Every other register that shares a bit with this one, by id.
    pub(super) fn overlapping(&self, id: RegisterId) -> Vec<RegisterId> {
        let holders = self.units[id.index()].iter().flat_map(|&unit| &self.holders_of_units[unit]);
        let mut others = Vec::from_iter(holders.copied().filter(|&it| it != id));
        others.sort_unstable();
        others.dedup();
        others
    }

    fn add_units(&mut self, isa: &Isa, records: &[Record]) {
        let (mut own, mut count) = (vec![Vec::new(); records.len()], records.len());
        for (index, record) in records.iter().enumerate() {
            let aliases =
                record.list("Aliases").filter_map(|it| self.by_name.get(it.as_record()?.name()));
            for alias in aliases {
                [index, alias.index()].into_iter().for_each(|it| own[it].push(count));
                count += 1;
            }
        }
        self.holders_of_units = vec![Vec::new(); count];
        for (index, register) in isa.registers.iter().enumerate() {
            let id = RegisterId::new(index);
            for part in stated_parts(isa, id).into_iter().chain([id]) {
                let is_whole = isa.register(part).sub_registers.is_empty();
                self.units[index].extend(
                    own[part.index()].iter().copied().chain(is_whole.then_some(part.index())),
                );
            }
            self.units[index].iter().for_each(|&unit| self.holders_of_units[unit].push(id));
            if let [first, _, ..] = register.sub_registers[..]
                && self.is_covered[index]
            {
                self.led[first.index()].push(id);
            }
        }
    }

    fn save_list(
        &self,
        isa: &Isa,
        record: Record,
        sets: &mut Sets,
        constants: &[RegisterId],
    ) -> SaveList {
        let mut members = |field: &str| {
            let names = record.value(field).map(|it| sets.evaluate(it)).unwrap_or_default();
            Vec::from_iter(names.iter().filter_map(|name| self.by_name.get(name)).copied())
        };
        let (saved, others) = (members("SaveList"), members("OtherPreserved"));
        let mut is_preserved = vec![false; isa.registers.len()];
        for set in [&saved, &others, constants] {
            self.covered_by(isa, set).into_iter().for_each(|it| is_preserved[it.index()] = true);
        }
        SaveList { record: record.id(), saved, is_preserved }
    }

    /// Some registers with their parts, and those that are made of nothing else.
    fn covered_by(&self, isa: &Isa, set: &[RegisterId]) -> Vec<RegisterId> {
        let mut is_in = vec![false; isa.registers.len()];
        let with_parts = set.iter().flat_map(|&id| stated_parts(isa, id).into_iter().chain([id]));
        with_parts.for_each(|it| is_in[it.index()] = true);
        let mut has_grown = !set.is_empty();
        while std::mem::take(&mut has_grown) {
            for (index, register) in isa.registers.iter().enumerate() {
                let parts = &register.sub_registers;
                if !is_in[index]
                    && self.is_covered[index]
                    && !parts.is_empty()
                    && parts.iter().all(|it| is_in[it.index()])
                {
                    (is_in[index], has_grown) = (true, true);
                }
            }
        }
        (0..is_in.len()).filter(|&it| is_in[it]).map(RegisterId::new).collect()
    }

    fn assigned_by(&self, convention: Record) -> Vec<RegisterId> {
        let (mut seen, mut next, mut assigned) = (vec![convention], 0, Vec::new());
        while let Some(&action) = seen.get(next) {
            let inner = action.list("Actions").filter_map(Value::as_record);
            for inner in inner.chain(action.record("SubAction")).chain(action.record("CC")) {
                seen.extend((!seen.contains(&inner)).then_some(inner));
            }
            assigned.extend(
                action.list("RegList").filter_map(|it| self.by_name.get(it.as_record()?.name())),
            );
            next += 1;
        }
        assigned
    }
}

pub(super) fn is_tuples(record: Record) -> bool {
    record.is_a("RegisterTuples")
}

/// Its `SubRegs`, with theirs.
fn stated_parts(isa: &Isa, id: RegisterId) -> Vec<RegisterId> {
    let (mut parts, mut next) = (vec![id], 0);
    while let Some(&part) = parts.get(next) {
        for inner in &isa.register(part).sub_registers {
            parts.extend((!parts.contains(inner)).then_some(*inner));
        }
        next += 1;
    }
    parts.split_off(1)
}

/// The registers that have records come first, and then the tuples of each `RegisterTuples`.
fn order(manual: &Manual, records: &[Record]) -> Vec<RegisterId> {
    let isa = &*manual.isa;
    let mut makers = Vec::from_iter(manual.records.derived_from("RegisterTuples"));
    manual.sort_as_backends_do(&mut makers);
    let is_mixed = isa.release >= FIRST_WITH_MIXED_TUPLES
        && records.first().is_some_and(|it| it.is_a("X86Reg"));
    let mut ids = Vec::from_iter((0..records.len()).map(RegisterId::new));
    ids.sort_by_cached_key(|&id| {
        let group = makers.iter().position(|&it| it == records[id.index()]).filter(|_| !is_mixed);
        // A tuple takes its position from its first part.
        let firsts =
            std::iter::successors(Some(id), |&it| isa.register(it).sub_registers.first().copied());
        let model =
            firsts.take(records.len()).map(|it| records[it.index()]).find(|&it| !is_tuples(it));
        (group, model.and_then(|it| it.int("PositionOrder")), name_key(&isa.register(id).name))
    });
    ids
}

/// Names go by how many runs of digits and of letters they have, then by the letters, then by the numbers.
fn name_key(name: &str) -> impl Ord {
    let runs = Vec::from_iter(
        name.as_bytes().chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit()),
    );
    let numbers = runs.iter().skip(1).step_by(2).map(|&it| (it.len(), it));
    (runs.len(), Vec::from_iter(runs.iter().step_by(2).copied()), Vec::from_iter(numbers))
}
