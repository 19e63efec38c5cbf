//! An instruction's pseudo instruction, and its counterparts on other CPUs.
//!
//! A target says which instructions belong together with `InstrMapping` records. Each groups the
//! instructions of a class into rows by the values of some fields, and marks one in each row as
//! its key. A row whose key alone is a pseudo instruction lists that one's real forms.

use serde::Serialize;
use tdgrok_isa::{Instruction, Isa};
use tdgrok_tablegen::{Record, Records};
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Sibling {
    pub record: String,
    pub cpus: Vec<String>,
}

/// The name of the pseudo instruction, and the siblings.
pub(super) fn relatives(
    records: &Records,
    isa: &Isa,
    record: Record<'_>,
) -> (Option<String>, Vec<Sibling>) {
    let row = records.derived_from("InstrMapping").find_map(|it| pseudo_row(records, it, record));
    let (pseudo, siblings): (_, Vec<Instruction<'_>>) = match row {
        Some((pseudo, real)) => {
            let others = real.iter().filter(|other| other.id() != record.id());
            let pseudo = (pseudo.id() != record.id()).then(|| pseudo.name().to_owned());
            (pseudo, others.filter_map(|other| isa.find(other.name())).collect())
        }
        None => (None, isa.find(record.name()).map(|it| namesakes(isa, it)).unwrap_or_default()),
    };
    let siblings = siblings.into_iter().map(|instruction| Sibling {
        record: instruction.name().to_owned(),
        cpus: instruction.cpus().into_iter().map(str::to_owned).collect(),
    });
    (pseudo, siblings.collect())
}

/// The pseudo instruction and the real ones in `record`'s row, if the row is of that kind.
fn pseudo_row<'a>(
    records: &'a Records,
    mapping: Record<'a>,
    record: Record<'_>,
) -> Option<(Record<'a>, Vec<Record<'a>>)> {
    let class = mapping.string("FilterClass").filter(|class| record.is_a(class))?;
    let strings = |field| mapping.list(field).filter_map(|it| it.as_str()).collect::<Vec<_>>();
    let row_fields = strings("RowFields");
    let row = records
        .derived_from(class)
        .filter(|other| row_fields.iter().all(|field| other.value(field) == record.value(field)));
    let (pseudos, real): (Vec<_>, Vec<_>) = row.partition(|other| other.flag("isPseudo"));
    let [pseudo] = pseudos[..] else { return None };
    let is_key = strings("ColFields").into_iter().zip(strings("KeyCol")).all(|(field, key)| {
        pseudo.value(field).is_some_and(|value| value.to_string().trim_matches('"') == key)
    });
    (is_key && !real.is_empty()).then_some((pseudo, real))
}

/// The instructions that are written as this one is, and that no CPU has together with it.
fn namesakes<'a>(isa: &'a Isa, instruction: Instruction<'a>) -> Vec<Instruction<'a>> {
    if instruction.encoding().is_none() {
        return Vec::new();
    }
    let cpus = instruction.cpus();
    let is_elsewhere = |other: &Instruction<'_>| {
        let theirs = other.cpus();
        !theirs.is_empty() && theirs.iter().all(|cpu| !cpus.contains(cpu))
    };
    isa.instructions()
        .filter(|other| other.asm_string() == instruction.asm_string())
        .filter(|other| other.encoding().is_some() && is_elsewhere(other))
        .collect()
}
