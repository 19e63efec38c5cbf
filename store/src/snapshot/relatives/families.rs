//! The relatives of every instruction of a target, from one pass over each mapping.

use rustc_hash::FxHashMap;
use tdgrok_isa::{InstructionId, Isa};
use tdgrok_tablegen::{Record, RecordId, Records};

use super::{Mapping, Sibling, relatives_among};

pub(in crate::snapshot) struct Families {
    /// A pseudo instruction, and its real forms.
    rows: Vec<(RecordId, Vec<RecordId>)>,
    row_of: FxHashMap<RecordId, usize>,
    by_asm_string: FxHashMap<String, Vec<InstructionId>>,
}

impl Families {
    pub(in crate::snapshot) fn of(records: &Records, isa: &Isa) -> Families {
        let (mut rows, mut row_of) = (Vec::new(), FxHashMap::default());
        for mapping in Mapping::all(records) {
            #[expect(clippy::mutable_key_type, reason = "a value hashes as its id alone")]
            let mut by_values = FxHashMap::<_, Vec<Record<'_>>>::default();
            for record in records.derived_from(mapping.class) {
                let values: Vec<_> = mapping.row_fields.iter().map(|it| record.value(it)).collect();
                by_values.entry(values).or_default().push(record);
            }
            for (pseudo, real) in by_values.into_values().filter_map(|row| mapping.split(row)) {
                let real: Vec<RecordId> = real.into_iter().map(Record::id).collect();
                for &record in real.iter().chain([&pseudo.id()]) {
                    row_of.entry(record).or_insert(rows.len());
                }
                rows.push((pseudo.id(), real));
            }
        }
        let mut by_asm_string = FxHashMap::<_, Vec<_>>::default();
        for instruction in isa.instructions() {
            let namesakes = by_asm_string.entry(instruction.asm_string().to_owned()).or_default();
            namesakes.push(instruction.id());
        }
        Families { rows, row_of, by_asm_string }
    }

    /// As [`super::relatives`].
    pub(in crate::snapshot) fn relatives(
        &self,
        records: &Records,
        isa: &Isa,
        record: Record<'_>,
    ) -> (Option<String>, Vec<Sibling>) {
        let row = self.row_of.get(&record.id()).map(|&row| {
            let (pseudo, real) = &self.rows[row];
            (records.record(*pseudo), real.iter().map(|&id| records.record(id)).collect())
        });
        let namesakes =
            isa.find(record.name()).and_then(|it| self.by_asm_string.get(it.asm_string()));
        relatives_among(
            isa,
            record,
            row,
            namesakes.into_iter().flatten().map(|&id| isa.instruction(id)),
        )
    }
}
