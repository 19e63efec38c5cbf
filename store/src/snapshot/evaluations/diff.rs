//! One target in two projects, compared by records and fields.

mod compare;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Field, Record, RecordId, Records, Value};
use utoipa::ToSchema;

use self::compare::{Comparer, FieldPair, compare};
use super::Evaluations;
use crate::error::{Error, Result};
use crate::model::Place;
use crate::paging::{Page, Paging};

/// Which differences count. An empty text tests nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiffFilter<'a> {
    /// A record's whole name, or if no record has that, part of one in any letter case.
    pub record: &'a str,
    /// A class that the record derives from.
    pub class: &'a str,
    /// Only this field is compared.
    pub field: &'a str,
    pub change: Option<Change>,
    /// Whether a field that only one side has is a difference. A field that is added to a class
    /// changes all its records, which hides the values that changed.
    pub counts_new_fields: bool,
}

/// What became of a record or a field.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Removed,
    Changed,
}

/// The records that differ. Their values are spelled out a page at a time.
pub struct Diff {
    pub totals: DiffTotals,
    old: Arc<Records>,
    new: Arc<Records>,
    field: String,
    /// Named records by name, then anonymous ones.
    pairs: Vec<[Option<RecordId>; 2]>,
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
}

/// How many records had one change in one field.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct FieldTotal {
    pub name: String,
    pub change: Change,
    pub records: usize,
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
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct FieldDiff {
    pub name: String,
    pub change: Change,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Evaluations<'_> {
    /// How a target of this snapshot became the one of that name in `new`.
    pub fn diff(self, new: Self, target: &str, filter: DiffFilter<'_>) -> Result<Diff> {
        let [old, new] = [self, new].map(|side| side.records(side.snapshot.roots().named(target)?));
        let (old, new) = (old?, new?);
        let filter = DiffFilter {
            record: filter.record.trim(),
            class: filter.class.trim(),
            field: filter.field.trim(),
            ..filter
        };
        check_names(&old, &new, filter)?;
        let (pairs, totals) = compare(&old, &new, filter)?;
        Ok(Diff { totals, old, new, field: filter.field.to_owned(), pairs })
    }
}

impl Diff {
    pub fn records(&self, paging: Paging) -> Page<RecordDiff> {
        let mut comparer = Comparer::new(&self.field);
        let pairs = self.pairs.iter().skip(paging.offset).take(paging.limit);
        let records = pairs.map(|&[old, new]| {
            let (old, new) = (old.map(|it| self.old.record(it)), new.map(|it| self.new.record(it)));
            let fields = old.zip(new).map(|(old, new)| comparer.differences(old, new));
            let mut fields: Vec<_> = fields.into_iter().flatten().map(FieldDiff::new).collect();
            fields.sort_by_key(|field| field.change != Change::Changed);
            RecordDiff {
                name: new.or(old).map(Record::readable).unwrap_or_default(),
                change: Change::between(old, new),
                old: old.map(|record| RecordSide::new(&self.old, record)),
                new: new.map(|record| RecordSide::new(&self.new, record)),
                fields,
            }
        });
        paging.page(records.collect(), self.pairs.len())
    }
}

impl Change {
    pub fn as_str(self) -> &'static str {
        match self {
            Change::Added => "added",
            Change::Removed => "removed",
            Change::Changed => "changed",
        }
    }

    fn between<T>(old: Option<T>, new: Option<T>) -> Change {
        match (old, new) {
            (None, _) => Change::Added,
            (_, None) => Change::Removed,
            _ => Change::Changed,
        }
    }
}

impl RecordSide {
    fn new(records: &Records, record: Record<'_>) -> RecordSide {
        let place = Place::of(records, record.origin_spans().last().unwrap_or(record.span()));
        RecordSide { record: record.name().to_owned(), place }
    }
}

impl FieldDiff {
    fn new((old, new): FieldPair<'_>) -> FieldDiff {
        FieldDiff {
            name: new.or(old).map(Field::name).unwrap_or_default().to_owned(),
            change: Change::between(old, new),
            old: old.map(|field| spell(field.value())),
            new: new.map(|field| spell(field.value())),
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

fn check_names(old: &Records, new: &Records, filter: DiffFilter<'_>) -> Result<()> {
    let DiffFilter { class, field, .. } = filter;
    if !class.is_empty() && old.class(class).is_none() && new.class(class).is_none() {
        return Err(Error::unknown("class", class, new.classes().map(|class| class.name())));
    }
    if !field.is_empty() && !old.iter().chain(new.iter()).any(|it| it.field(field).is_some()) {
        let names = new.iter().flat_map(Record::fields).map(Field::name);
        let names: rustc_hash::FxHashSet<&str> = names.collect();
        return Err(Error::unknown("field", field, names.into_iter()));
    }
    Ok(())
}
