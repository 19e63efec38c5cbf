//! The line that gave each of an instruction's encoding fields its value.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Field, Record, Records, Span};

use crate::model::{InstructionId, Isa};
use crate::reply::Place;

/// A field of the record that some bits come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Setter {
    Opcode,
    /// It also decides where each register and the address go.
    Form,
    Immediate,
    Map,
    Prefix,
    Scheme,
    OperandSize,
    AddressSize,
    Width,
    Length,
    Vvvv,
    Mask,
    Zeroing,
    B,
    NoFlags,
    DisplacementScale,
    Explicit,
}

/// The names of each setter's field, in its order. The first that is set counts, or else the first.
const FIELD_NAMES: [&[&str]; 17] = [
    &["Opcode"],
    &["Form"],
    &["ImmT"],
    &["OpMap"],
    &["OpPrefix"],
    &["OpEnc"],
    &["OpSize"],
    &["AdSize"],
    &["hasREX_W", "hasREX_WPrefix", "HasVEX_W", "IgnoresW", "IgnoresVEX_W"],
    &["hasVEX_L", "hasEVEX_RC", "hasEVEX_L2", "ignoresVEX_L"],
    &["hasVEX_4V", "hasTwoConditionalOps"],
    &["hasEVEX_K"],
    &["hasEVEX_Z"],
    &["hasEVEX_B"],
    &["hasEVEX_NF"],
    &["CD8_Form"],
    &["explicitOpPrefix"],
];

#[derive(Serialize, Deserialize)]
pub(crate) struct Origins {
    /// Each has an index into `paths`, a line and a column.
    places: Vec<(u32, u32, u32)>,
    paths: Vec<String>,
    /// For each instruction and each setter, an index into `places`.
    rows: Vec<[u32; FIELD_NAMES.len()]>,
}

impl Origins {
    pub(super) fn new(records: &Records, isa: &Isa, encodable: &[InstructionId]) -> Origins {
        let mut origins = Origins { places: Vec::new(), paths: Vec::new(), rows: Vec::new() };
        origins.rows.resize(isa.instructions.len(), [0; FIELD_NAMES.len()]);
        let mut numbers = FxHashMap::<Span, u32>::default();
        // A flag that is clear has nearly always been left as it was declared.
        let mut defaults = [None; FIELD_NAMES.len()];
        for &id in encodable {
            let Some(record) = records.get(isa.instruction(id).name()) else { continue };
            for (index, names) in FIELD_NAMES.into_iter().enumerate() {
                let name = names[1..].iter().find(|name| record.flag(name)).unwrap_or(&names[0]);
                let field = record.field(name);
                let span = match field.filter(|field| is_default(*field)) {
                    Some(field) => *defaults[index].get_or_insert_with(|| declared_at(field)),
                    None => field.and_then(|field| written_at(record, field)),
                };
                let span = span.unwrap_or(record.span());
                let number = numbers.entry(span).or_insert_with(|| origins.add(records, span));
                origins.rows[id.index()][index] = *number;
            }
        }
        origins
    }

    pub(crate) fn place(&self, instruction: InstructionId, setter: Setter) -> Option<Place> {
        let number = self.rows.get(instruction.index())?[setter as usize];
        let &(path, line, column) = self.places.get(number as usize)?;
        Some(Place { path: self.paths[path as usize].clone(), line, column })
    }

    fn add(&mut self, records: &Records, span: Span) -> u32 {
        let place = records.place(span);
        let path = self.paths.iter().position(|it| it == place.path).unwrap_or_else(|| {
            self.paths.push(place.path.to_owned());
            self.paths.len() - 1
        });
        self.places.push((path as u32, place.line, place.column));
        self.places.len() as u32 - 1
    }
}

fn is_default(field: Field) -> bool {
    let choice = field.value().as_record().map(Record::name);
    let is_clear = field.name().starts_with("has") && field.value().as_int() == Some(0);
    is_clear || matches!(choice, Some("OpSizeFixed" | "AdSizeX" | "NoExplicitOpPrefix" | "NoImm"))
}

fn declared_at(field: Field) -> Option<Span> {
    Some(field.bare_history().first()?.span)
}

/// Where the value was first written, if it was handed down as an argument.
fn written_at(record: Record, field: Field) -> Option<Span> {
    let (span, passed) = field.last_assignment()?;
    let Some(hop) = passed.last() else { return Some(span) };
    // An opcode that is worked out from several arguments is nearest to the outermost statement.
    let is_worked_out = field.name() == "Opcode" && hop.value.contains('!');
    Some(record.origin_spans().last().filter(|_| is_worked_out).unwrap_or(hop.span))
}
