//! Reads the scheduling models.

mod models;
mod predicates;
mod statements;

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Record, RecordId};

use self::predicates::Tests;
use self::statements::Statements;
use super::builder::{Interner, Source, listed};
use crate::instregex::Instregexes;
use crate::model::schedule::{
    Advance, Definition, ListRule, ReadWrite, Resource, SchedClass, SchedModel, Schedule, Variant,
    Write,
};
use crate::model::{Id, InstructionId, Isa, Lazy, ReadWriteId, ResourceId, SchedClassId};

struct Reader<'a> {
    source: Source<'a>,
    regexes: &'a Instregexes<'a>,
    /// This is indexed by `RecordId`.
    instructions: Vec<Option<InstructionId>>,
    read_writes: FxHashMap<RecordId, ReadWriteId>,
    resources: FxHashMap<RecordId, ResourceId>,
    /// The units of a kind of resource that each model counts for itself, by the kind and the model.
    units_of_kinds: FxHashMap<(RecordId, Option<RecordId>), ResourceId>,
    statements: Statements<'a>,
}

pub(super) fn read<'a>(
    isa: &Isa,
    source: Source<'a>,
    regexes: &'a Instregexes<'a>,
) -> (Schedule, Vec<Lazy<SchedModel>>) {
    let model_of = |cpu: Record<'a>| {
        let model = cpu.record("SchedModel").filter(|it| !it.flag("NoModel"));
        let itineraries = cpu.record("ProcItin").filter(|it| it.list("IID").next().is_some());
        model.or(itineraries)
    };
    let cpu_models: Vec<_> = source.derived_from("Processor").map(model_of).collect();
    if cpu_models.iter().all(Option::is_none) {
        return Default::default();
    }
    let records =
        isa.instructions().filter_map(|it| Some((it.id(), source.records.get(it.name())?)));
    let records: Vec<(InstructionId, Record)> = records.collect();
    let mut reader = Reader::new(source, regexes, &records);
    let mut classes = Interner::<SchedClass, SchedClassId>::new();
    let class_of = records.iter().map(|it| classes.intern(&reader.class(it.1)));
    let class_of = class_of.collect();

    let mut tests = Tests::new(isa);
    let read_writes = source.derived_from("SchedReadWrite");
    let read_writes = read_writes.map(|it| reader.read_write(it, &mut tests)).collect();
    let tests = tests.finish(&reader.instructions);
    let resources = resource_records(source).map(|it| reader.resource(it)).collect();
    let (models, cpu_models) = reader.models(&cpu_models);
    let (paths, classes) = (reader.statements.into_paths(), classes.into_values().collect());
    (Schedule { paths, cpu_models, class_of, classes, read_writes, resources, tests }, models)
}

impl<'a> Reader<'a> {
    fn new(
        source: Source<'a>,
        regexes: &'a Instregexes<'a>,
        records: &[(InstructionId, Record)],
    ) -> Self {
        let mut instructions = vec![None; source.records.len()];
        records.iter().for_each(|(id, record)| instructions[record.id().index()] = Some(*id));
        let resources: FxHashMap<_, _> = numbered(resource_records(source));
        let units_of_kinds = resource_records(source).filter_map(|it| {
            let key = (it.record("Kind")?.id(), it.record("SchedModel").map(Record::id));
            Some((key, resources[&it.id()]))
        });
        Reader {
            source,
            regexes,
            instructions,
            read_writes: numbered(source.derived_from("SchedReadWrite")),
            units_of_kinds: units_of_kinds.collect(),
            resources,
            statements: Statements::new(source),
        }
    }

    fn class(&mut self, instruction: Record) -> SchedClass {
        let list = self.list(instruction, "SchedRW");
        let written = instruction.field("SchedRW").filter(|_| !list.is_empty());
        let statement = written.and_then(|it| it.written_at()).map(|it| self.statements.at(it, ""));
        let itinerary = instruction.record("Itinerary").map(Record::name);
        SchedClass {
            own: ListRule { statement: statement.unwrap_or_default(), list },
            itinerary: itinerary.filter(|&it| it != "NoItinerary").unwrap_or_default().to_owned(),
        }
    }

    fn list(&self, record: Record, field: &str) -> Vec<ReadWriteId> {
        listed(record, field).filter_map(|it| self.read_writes.get(&it.id()).copied()).collect()
    }

    fn read_write(&mut self, record: Record<'a>, tests: &mut Tests<'a, '_>) -> ReadWrite {
        let definition = if record.is_a("SchedVariant") {
            let choices = listed(record, "Variants").filter_map(|variant| {
                let predicate = variant.record("Predicate")?;
                let test = tests.id(predicate);
                let (statement, list) =
                    (self.statements.of(predicate), self.list(variant, "Selected"));
                let title = predicate.readable();
                Some(Variant { test, title, selected: ListRule { statement, list } })
            });
            Definition::Variant { choices: choices.collect(), is_variadic: record.flag("Variadic") }
        } else if record.is_a("WriteSequence") {
            let repeat = record.int("Repeat").unwrap_or(1).clamp(0, u32::MAX.into()) as u32;
            Definition::Sequence { writes: self.list(record, "Writes"), repeat }
        } else if record.is_a("ProcWriteResources") {
            Definition::Write(self.write(record))
        } else if record.is_a("ProcReadAdvance") {
            Definition::Advance(self.advance(record))
        } else {
            Definition::Open
        };
        let (statement, is_write) = (self.statements.of(record), record.is_a("SchedWrite"));
        ReadWrite { statement, is_write, definition }
    }

    fn write(&self, record: Record) -> Write {
        // Both lists had other names before LLVM 18.
        let mut releases =
            numbers(record, "ReleaseAtCycles").chain(numbers(record, "ResourceCycles"));
        let mut acquires =
            numbers(record, "AcquireAtCycles").chain(numbers(record, "StartAtCycles"));
        let uses = listed(record, "ProcResources").filter_map(|kind| {
            let (acquire, release) = (acquires.next().unwrap_or(0), releases.next().unwrap_or(1));
            Some((self.units(kind, record)?, acquire, release))
        });
        Write {
            latency: number(record, "Latency", 1),
            micro_ops: number(record, "NumMicroOps", 1),
            is_unsupported: record.flag("Unsupported"),
            uses: uses.collect(),
        }
    }

    fn advance(&self, record: Record) -> Advance {
        Advance {
            cycles: number(record, "Cycles", 0),
            is_unsupported: record.flag("Unsupported"),
            writes: self.list(record, "ValidWrites"),
        }
    }

    fn resource(&mut self, record: Record) -> Resource {
        let members = || listed(record, "Resources");
        let units = members().chain([record]).filter_map(|it| it.int("NumUnits"));
        Resource {
            statement: self.statements.of(record),
            units: units.map(|it| it.clamp(0, u16::MAX.into()) as u32).sum(),
            parent: record.record("Super").and_then(|it| self.units(it, record)),
            members: members().filter_map(|it| self.units(it, record)).collect(),
        }
    }

    /// The resource that a kind stands for in the model of `user`.
    fn units(&self, kind: Record, user: Record) -> Option<ResourceId> {
        let of_model =
            || self.units_of_kinds.get(&(kind.id(), Some(user.record("SchedModel")?.id())));
        self.resources.get(&kind.id()).or_else(of_model).copied()
    }
}

fn resource_records(source: Source<'_>) -> impl Iterator<Item = Record<'_>> {
    source.derived_from("ProcResourceUnits").chain(source.derived_from("ProcResGroup"))
}

fn numbered<'a, I: Id>(records: impl Iterator<Item = Record<'a>>) -> FxHashMap<RecordId, I> {
    records.enumerate().map(|(index, record)| (record.id(), I::new(index))).collect()
}

fn number(record: Record, field: &str, default: i32) -> i32 {
    record.int(field).map_or(default, |it| it as i32)
}

fn numbers<'a>(record: Record<'a>, field: &str) -> impl Iterator<Item = i32> + use<'a> {
    record.list(field).filter_map(|it| it.as_int()).map(|it| it as i32)
}
