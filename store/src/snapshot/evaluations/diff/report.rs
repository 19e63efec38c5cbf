//! What a comparison tells, in the shape of the JSON API.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Field, Record, Records, Value};
use utoipa::ToSchema;

use super::bits::{self, BitChange};
use super::causes::Cause;
use crate::model::Place;

/// What became of a record, a field or a class.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Removed,
    Changed,
}

/// How many records had each change.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[non_exhaustive]
pub struct DiffTotals {
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
    pub unchanged: usize,
    /// Of the records that both sides have, how many differ in each field. The commonest is first.
    pub fields: Vec<FieldTotal>,
    /// The same for each superclass that records gained or lost.
    pub classes: Vec<FieldTotal>,
    /// The records that changed places, where a backend goes by their order.
    pub order: Vec<Reordering>,
    /// The first few errors that only one side has. A backend refuses that side.
    pub errors: Vec<String>,
    /// Whether a backend could tell the sides apart, by the records that pass the filters.
    pub differs: bool,
}

/// How many records had one change in one field or superclass.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct FieldTotal {
    pub name: String,
    pub change: Change,
    pub records: usize,
    /// It is false for a helper class or field, which no backend knows.
    pub has_effect: bool,
}

/// Records of one kind that have moved.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Reordering {
    /// The class whose order matters. Instructions with a pattern count as `Pattern`.
    pub kind: String,
    pub records: usize,
    /// The first of them, in the new project.
    pub first: RecordSide,
    /// A record that it has changed places with.
    pub passed: RecordSide,
}

/// A record that differs.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct RecordDiff {
    /// The name, or for an anonymous record, its class and arguments.
    pub name: String,
    pub change: Change,
    pub old: Option<RecordSide>,
    pub new: Option<RecordSide>,
    /// Empty unless both sides have the record. Changed values come first.
    pub fields: Vec<FieldDiff>,
    /// The superclasses that it gained or lost, of those that something selects by.
    pub classes: Vec<ClassDiff>,
    /// The edited line behind it, if one was found. Records of one line come together.
    pub cause: Option<Cause>,
}

/// A record as one side has it.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct RecordSide {
    pub record: String,
    /// The outermost statement that made it.
    pub place: Place,
}

/// A field that differs, with its value on each side that has it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct FieldDiff {
    pub name: String,
    pub change: Change,
    pub old: Option<String>,
    pub new: Option<String>,
    /// For `Inst` and other wide `bits`, the ranges that changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bits: Vec<BitChange>,
}

/// A superclass that only one side has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct ClassDiff {
    pub name: String,
    pub change: Change,
}

impl Change {
    pub fn as_str(self) -> &'static str {
        match self {
            Change::Added => "added",
            Change::Removed => "removed",
            Change::Changed => "changed",
        }
    }

    pub(crate) fn between<T>([old, new]: [Option<T>; 2]) -> Change {
        match (old, new) {
            (None, _) => Change::Added,
            (_, None) => Change::Removed,
            _ => Change::Changed,
        }
    }

    /// What became of a thing that only the side of this number has.
    pub(super) fn only_on(side: usize) -> Change {
        [Change::Removed, Change::Added][side]
    }
}

impl DiffTotals {
    /// What no comparison of records can tell. It completes "Not compared:".
    pub const NOT_COVERED: &str = "C++, the build's rules and options, comments and anonymous numbers \
        in generated files, and backends other than those of LLVM, MLIR and clang";
}

impl RecordDiff {
    /// Whether both differ in just the same way, so that it need be shown only once.
    pub fn differs_like(&self, other: &RecordDiff) -> bool {
        let is_alike = |(own, other): (&FieldDiff, &FieldDiff)| {
            (&own.name, &own.bits) == (&other.name, &other.bits)
                && (!own.bits.is_empty() || (&own.old, &own.new) == (&other.old, &other.new))
        };
        self.cause.is_some()
            && (self.change, &self.cause, &self.classes, self.fields.len())
                == (other.change, &other.cause, &other.classes, other.fields.len())
            && self.fields.iter().zip(&other.fields).all(is_alike)
    }
}

impl RecordSide {
    pub(super) fn new(records: &Records, record: Record<'_>) -> RecordSide {
        let place = Place::of(records, record.origin_spans().last().unwrap_or(record.span()));
        RecordSide { record: record.name().to_owned(), place }
    }
}

impl FieldDiff {
    pub(super) fn new(pair @ [old, new]: [Option<Field<'_>>; 2]) -> FieldDiff {
        let has_new_keyword =
            old.zip(new).is_some_and(|(old, new)| old.is_nonconcrete() != new.is_nonconcrete());
        let spell = |field: Field| {
            let keyword = if has_new_keyword && field.is_nonconcrete() { "field " } else { "" };
            keyword.to_owned() + &spell(field.value())
        };
        FieldDiff {
            name: new.or(old).map(Field::name).unwrap_or_default().to_owned(),
            change: Change::between(pair),
            old: old.map(spell),
            new: new.map(spell),
            bits: old.zip(new).map(|(old, new)| bits::changes([old, new])).unwrap_or_default(),
        }
    }

    pub(super) fn of_order((name, [old, new]): (&str, [String; 2])) -> FieldDiff {
        FieldDiff {
            name: name.to_owned(),
            change: Change::Changed,
            old: Some(old),
            new: Some(new),
            bits: Vec::new(),
        }
    }
}

/// Two rows of 64 digits are harder to tell apart than two numbers.
fn spell(value: Value<'_>) -> String {
    match (value.as_int(), value.as_bits().map(|bits| bits.len())) {
        (Some(number), Some(width @ ..=64)) => format!("{number:#x} ({width} bits)"),
        _ => value.readable(),
    }
}
