//! An instruction's pseudo instruction, and its counterparts on other CPUs.
//!
//! A target says which instructions belong together with `InstrMapping` records. Each groups the
//! instructions of a class into rows by the values of some fields, and marks one in each row as
//! its key. A row whose key alone is a pseudo instruction lists that one's real forms.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use tdgrok_isa::{Instruction, InstructionId, Isa};
use tdgrok_tablegen::{Record, RecordId, Records};
use utoipa::ToSchema;

use super::Evaluations;
use crate::error::Result;
use crate::snapshot::Target;

/// About what the tables of [`Relatives`] take for each instruction.
const BYTES_PER_INSTRUCTION: usize = 128;

/// The same instruction on other CPUs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Sibling {
    pub record: String,
    pub cpus: Vec<String>,
}

/// The relatives of every instruction of a target, from one pass over each mapping.
pub(super) struct Relatives {
    isa: Arc<Isa>,
    rows: Vec<Row>,
    row_of: FxHashMap<RecordId, usize>,
    by_asm_string: FxHashMap<String, Vec<InstructionId>>,
}

struct Row {
    pseudo: RecordId,
    real: Vec<RecordId>,
}

/// An `InstrMapping` record.
struct Mapping<'a> {
    class: &'a str,
    row_fields: Vec<&'a str>,
    /// The fields that mark a row's key, with their values there.
    key: Vec<(&'a str, &'a str)>,
}

impl Evaluations<'_> {
    /// `None` for a root that has no `Target` record.
    pub(super) fn relatives(self, target: &Target) -> Result<Option<Arc<Relatives>>> {
        let load = || {
            let relatives = Relatives::new(&*self.records(target)?, self.isa(target)?);
            let bytes = relatives.isa.instructions().count() * BYTES_PER_INSTRUCTION;
            Ok((relatives, bytes))
        };
        target.target_record.is_some().then(|| self.cached_with_isa(target, load)).transpose()
    }
}

impl Relatives {
    fn new(records: &Records, isa: Arc<Isa>) -> Relatives {
        let rows: Vec<Row> = Mapping::all(records).flat_map(|it| it.rows(records)).collect();
        let mut row_of = FxHashMap::default();
        for (index, Row { pseudo, real }) in rows.iter().enumerate() {
            for &record in real.iter().chain([pseudo]) {
                row_of.entry(record).or_insert(index);
            }
        }
        let mut by_asm_string = FxHashMap::<_, Vec<_>>::default();
        for instruction in isa.instructions().filter(|it| it.has_encoding()) {
            let namesakes = by_asm_string.entry(instruction.asm_string().to_owned()).or_default();
            namesakes.push(instruction.id());
        }
        Relatives { isa, rows, row_of, by_asm_string }
    }

    pub(super) fn opcode(&self, record: Record<'_>) -> Option<u32> {
        self.isa.find(record.name())?.opcode()
    }

    /// The name of an instruction's pseudo instruction, and its counterparts on other CPUs.
    pub(super) fn pseudo_and_siblings(
        &self,
        records: &Records,
        record: Record<'_>,
    ) -> (Option<String>, Vec<Sibling>) {
        let name = |id: RecordId| (id != record.id()).then(|| records.record(id).name());
        let row = self.row_of.get(&record.id()).map(|&index| &self.rows[index]);
        let siblings = match row {
            Some(row) => row.real.iter().filter_map(|&id| self.isa.find(name(id)?)).collect(),
            None => self.isa.find(record.name()).map(|it| self.namesakes(it)).unwrap_or_default(),
        };
        let pseudo = row.and_then(|row| name(row.pseudo)).map(str::to_owned);
        (pseudo, siblings.into_iter().map(Sibling::new).collect())
    }

    /// The instructions that are written as this one is, and that no CPU has together with it.
    fn namesakes(&self, instruction: Instruction<'_>) -> Vec<Instruction<'_>> {
        if !instruction.has_encoding() {
            return Vec::new();
        }
        let cpus = instruction.cpus();
        let is_elsewhere = |other: &Instruction<'_>| {
            let theirs = other.cpus();
            !theirs.is_empty() && theirs.iter().all(|cpu| !cpus.contains(cpu))
        };
        let alike = self.by_asm_string.get(instruction.asm_string()).into_iter().flatten();
        alike.map(|&id| self.isa.instruction(id)).filter(is_elsewhere).collect()
    }
}

impl Sibling {
    fn new(instruction: Instruction<'_>) -> Sibling {
        let cpus = instruction.cpus().into_iter().map(str::to_owned).collect();
        Sibling { record: instruction.name().to_owned(), cpus }
    }
}

impl<'a> Mapping<'a> {
    fn all(records: &'a Records) -> impl Iterator<Item = Mapping<'a>> {
        records.derived_from("InstrMapping").filter_map(|mapping| {
            let strings = |field| mapping.list(field).filter_map(|it| it.as_str());
            Some(Mapping {
                class: mapping.string("FilterClass")?,
                row_fields: strings("RowFields").collect(),
                key: strings("ColFields").zip(strings("KeyCol")).collect(),
            })
        })
    }

    /// They come in no order, but no record is in two.
    fn rows(&self, records: &Records) -> Vec<Row> {
        #[expect(clippy::mutable_key_type, reason = "a value hashes as its id alone")]
        let mut by_values = FxHashMap::<_, Vec<Record<'_>>>::default();
        for record in records.derived_from(self.class) {
            let values: Vec<_> = self.row_fields.iter().map(|it| record.value(it)).collect();
            by_values.entry(values).or_default().push(record);
        }
        by_values.into_values().filter_map(|members| self.row(members)).collect()
    }

    /// `None` unless the key alone is a pseudo instruction.
    fn row(&self, members: Vec<Record<'_>>) -> Option<Row> {
        let (pseudos, real): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|it| it.flag("isPseudo"));
        let [pseudo] = pseudos[..] else { return None };
        let is_key = self.key.iter().all(|&(field, key)| {
            pseudo.value(field).is_some_and(|value| value.to_string().trim_matches('"') == key)
        });
        let real: Vec<RecordId> = real.into_iter().map(Record::id).collect();
        (is_key && !real.is_empty()).then_some(Row { pseudo: pseudo.id(), real })
    }
}
