//! An instruction's pseudo instruction, and its counterparts on other CPUs.
//!
//! A target says which instructions belong together with `InstrMapping` records. Each groups the
//! instructions of a class into rows by the values of some fields, and marks one in each row as
//! its key. A row whose key alone is a pseudo instruction lists that one's real forms.

mod families;

use serde::Serialize;
use tdgrok_isa::{Instruction, Isa};
use tdgrok_tablegen::{Record, Records};
use utoipa::ToSchema;

pub(super) use self::families::Families;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Sibling {
    pub record: String,
    pub cpus: Vec<String>,
}

/// An `InstrMapping` record.
struct Mapping<'a> {
    class: &'a str,
    row_fields: Vec<&'a str>,
    /// The fields that mark a row's key, with their values there.
    key: Vec<(&'a str, &'a str)>,
}

/// A pseudo instruction, and its real forms.
type Row<'a> = (Record<'a>, Vec<Record<'a>>);

/// The name of the pseudo instruction, and the siblings.
pub(super) fn relatives(
    records: &Records,
    isa: &Isa,
    record: Record<'_>,
) -> (Option<String>, Vec<Sibling>) {
    let row = Mapping::all(records).filter(|it| record.is_a(it.class)).find_map(|mapping| {
        let is_in_row = |other: &Record<'_>| {
            mapping.row_fields.iter().all(|field| other.value(field) == record.value(field))
        };
        mapping.split(records.derived_from(mapping.class).filter(is_in_row).collect())
    });
    relatives_among(isa, record, row, isa.instructions())
}

/// With no row, the siblings are the namesakes among `candidates`.
fn relatives_among<'a>(
    isa: &'a Isa,
    record: Record<'_>,
    row: Option<Row<'_>>,
    candidates: impl Iterator<Item = Instruction<'a>>,
) -> (Option<String>, Vec<Sibling>) {
    let (pseudo, siblings): (_, Vec<Instruction<'_>>) = match row {
        Some((pseudo, real)) => {
            let others = real.iter().filter(|other| other.id() != record.id());
            let pseudo = (pseudo.id() != record.id()).then(|| pseudo.name().to_owned());
            (pseudo, others.filter_map(|other| isa.find(other.name())).collect())
        }
        None => {
            (None, isa.find(record.name()).map(|it| namesakes(it, candidates)).unwrap_or_default())
        }
    };
    let siblings = siblings.into_iter().map(|instruction| Sibling {
        record: instruction.name().to_owned(),
        cpus: instruction.cpus().into_iter().map(str::to_owned).collect(),
    });
    (pseudo, siblings.collect())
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

    /// `None` unless the key alone is a pseudo instruction.
    fn split(&self, row: Vec<Record<'a>>) -> Option<Row<'a>> {
        let (pseudos, real): (Vec<_>, Vec<_>) = row.into_iter().partition(|it| it.flag("isPseudo"));
        let [pseudo] = pseudos[..] else { return None };
        let is_key = self.key.iter().all(|&(field, key)| {
            pseudo.value(field).is_some_and(|value| value.to_string().trim_matches('"') == key)
        });
        (is_key && !real.is_empty()).then_some((pseudo, real))
    }
}

/// The instructions that are written as this one is, and that no CPU has together with it.
fn namesakes<'a>(
    instruction: Instruction<'a>,
    candidates: impl Iterator<Item = Instruction<'a>>,
) -> Vec<Instruction<'a>> {
    if instruction.encoding().is_none() {
        return Vec::new();
    }
    let cpus = instruction.cpus();
    let is_elsewhere = |other: &Instruction<'_>| {
        let theirs = other.cpus();
        !theirs.is_empty() && theirs.iter().all(|cpu| !cpus.contains(cpu))
    };
    candidates
        .filter(|other| other.asm_string() == instruction.asm_string())
        .filter(|other| other.encoding().is_some() && is_elsewhere(other))
        .collect()
}
