//! One target in two projects, compared by records and fields.
//!
//! Nothing here depends on the numbers in `anonymous_N`, which any edit shifts. An anonymous record
//! is known by the class and arguments that made it, and so is any mention of it in a field.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use regex_automata::meta::Regex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Field, Record, RecordId, Records, Value, ValueKind};
use utoipa::ToSchema;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::model::{Page, Paging, Place};
use crate::snapshot::{Snapshot, Target};

const ANONYMOUS: &str = "anonymous_";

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

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct DiffTotals {
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
    pub unchanged: usize,
    /// Of the records that both sides have, how many differ in each field. The commonest is first.
    pub fields: Vec<FieldTotal>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FieldTotal {
    pub name: String,
    pub change: Change,
    pub records: usize,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RecordDiff {
    /// The name, or for an anonymous record, its class and arguments.
    pub name: String,
    pub change: Change,
    pub old: Option<RecordSide>,
    pub new: Option<RecordSide>,
    /// Empty unless both sides have the record. Changed values come first.
    pub fields: Vec<FieldDiff>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RecordSide {
    pub record: String,
    /// The outermost statement that made it.
    pub place: Place,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FieldDiff {
    pub name: String,
    pub change: Change,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// Compares fields, and spells each distinct value only once to do so.
#[derive(Default)]
struct Comparer<'a> {
    only: &'a str,
    /// For the old side and the new.
    digests: [FxHashMap<Value<'a>, u64>; 2],
}

type FieldPair<'a> = (Option<Field<'a>>, Option<Field<'a>>);

impl Snapshot {
    /// How a target of this snapshot became the one of that name in `new`.
    pub fn diff(&self, new: &Snapshot, target: &str, filter: DiffFilter<'_>) -> Result<Diff> {
        let [old, new] = [self, new].map(|snapshot| snapshot.records(snapshot.target(target)?));
        let (old, new) = (old?, new?);
        let filter = DiffFilter {
            record: filter.record.trim(),
            class: filter.class.trim(),
            field: filter.field.trim(),
            ..filter
        };
        check_names(&old, &new, filter)?;
        let (pairs, totals) = compare(&old, &new, filter);
        Ok(Diff { totals, old, new, field: filter.field.to_owned(), pairs })
    }

    /// Each instruction set of either snapshot, by name, as the old one and the new one have it.
    pub fn paired_targets<'a>(&'a self, new: &'a Snapshot) -> Vec<[Option<&'a Target>; 2]> {
        let mut pairs = BTreeMap::<String, [Option<&Target>; 2]>::new();
        let has_any_isa = [self, new].iter().any(|it| it.targets().iter().any(|it| it.has_isa));
        for (side, snapshot) in [self, new].into_iter().enumerate() {
            for target in snapshot.targets().iter().filter(|it| it.has_isa || !has_any_isa) {
                pairs.entry(target.name.to_lowercase()).or_default()[side] = Some(target);
            }
        }
        pairs.into_values().collect()
    }
}

impl Diff {
    pub fn records(&self, paging: Paging) -> Page<RecordDiff> {
        let mut comparer = Comparer { only: &self.field, ..Comparer::default() };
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
        let place = records.place(record.origin_spans().last().unwrap_or(record.span()));
        let place = Place { path: place.path.into(), line: place.line, column: place.column };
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

impl<'a> Comparer<'a> {
    fn differences(&mut self, old: Record<'a>, new: Record<'a>) -> Vec<FieldPair<'a>> {
        let mut pairs: Vec<FieldPair> = Vec::new();
        if self.only.is_empty() {
            pairs.extend(new.fields().map(|field| (old.field(field.name()), Some(field))));
            if pairs.iter().filter(|(old, _)| old.is_some()).count() < old.fields().count() {
                let lost = old.fields().filter(|field| new.field(field.name()).is_none());
                pairs.extend(lost.map(|field| (Some(field), None)));
            }
        } else {
            pairs.push((old.field(self.only), new.field(self.only)));
        }
        pairs.retain(|&(old, new)| self.digest(0, old) != self.digest(1, new));
        pairs
    }

    fn digest(&mut self, side: usize, field: Option<Field<'a>>) -> Option<u64> {
        let value = field?.value();
        let digest = || xxh3_64(unnumbered(&value.readable()).as_bytes());
        Some(*self.digests[side].entry(value).or_insert_with(digest))
    }

    /// Equal for records with the same fields and values.
    fn record_digest(&mut self, side: usize, record: Record<'a>) -> u64 {
        let of_field = |field: Field<'a>| {
            let value = self.digest(side, Some(field)).unwrap_or_default();
            xxhash_rust::xxh3::xxh3_64_with_seed(field.name().as_bytes(), value)
        };
        record.fields().map(of_field).fold(0, u64::wrapping_add)
    }

    /// Pairs off the records of one name: first those that are equal, then the rest in order.
    fn pair_off(&mut self, [old, new]: [Vec<Record<'a>>; 2]) -> Vec<[Option<Record<'a>>; 2]> {
        if old.len() <= 1 && new.len() <= 1 {
            return vec![[old.first().copied(), new.first().copied()]];
        }
        let mut waiting = FxHashMap::<u64, Vec<usize>>::default();
        for (index, &record) in old.iter().enumerate().rev() {
            waiting.entry(self.record_digest(0, record)).or_default().push(index);
        }
        let mut old: Vec<Option<Record>> = old.into_iter().map(Some).collect();
        let twin = |record| old[waiting.get_mut(&self.record_digest(1, record))?.pop()?].take();
        let twins: Vec<Option<Record>> = new.iter().copied().map(twin).collect();
        let mut rest = old.into_iter().flatten();
        let pairs =
            twins.into_iter().zip(new).map(|(twin, new)| [twin.or_else(|| rest.next()), Some(new)]);
        let mut pairs: Vec<_> = pairs.collect();
        pairs.extend(rest.map(|old| [Some(old), None]));
        pairs
    }
}

fn compare(
    old: &Records,
    new: &Records,
    filter: DiffFilter<'_>,
) -> (Vec<[Option<RecordId>; 2]>, DiffTotals) {
    let mut comparer = Comparer { only: filter.field, ..Comparer::default() };
    let mut totals = DiffTotals::default();
    let mut by_field = FxHashMap::<(&str, Change), usize>::default();
    let mut listed = Vec::new();
    // A record or a field that is asked for by name is shown whatever became of it.
    let is_one = [old, new].iter().any(|records| records.get(filter.record).is_some());
    let counts_new_fields = filter.counts_new_fields || is_one || !filter.field.is_empty();
    for namesakes in namesakes([old, new], filter) {
        for [old, new] in comparer.pair_off(namesakes) {
            let change = Change::between(old, new);
            let mut differs = true;
            if let Some((old, new)) = old.zip(new) {
                differs = false;
                for (old, new) in comparer.differences(old, new) {
                    let change = Change::between(old, new);
                    let name = new.or(old).map(Field::name).unwrap_or_default();
                    *by_field.entry((name, change)).or_default() += 1;
                    differs |= change == Change::Changed || counts_new_fields;
                }
            }
            *match change {
                _ if !differs => &mut totals.unchanged,
                Change::Added => &mut totals.added,
                Change::Removed => &mut totals.removed,
                Change::Changed => &mut totals.changed,
            } += 1;
            if differs && filter.change.is_none_or(|wanted| wanted == change) {
                listed.push([old.map(Record::id), new.map(Record::id)]);
            }
        }
    }
    let fields = by_field.into_iter().map(|((name, change), records)| FieldTotal {
        name: name.to_owned(),
        change,
        records,
    });
    totals.fields = fields.collect();
    totals.fields.sort_by_cached_key(|it| (usize::MAX - it.records, it.name.clone(), it.change));
    (listed, totals)
}

/// The records of each side that pass the filter, grouped by what they are known by.
fn namesakes<'a>(
    sides: [&'a Records; 2],
    filter: DiffFilter<'_>,
) -> impl Iterator<Item = [Vec<Record<'a>>; 2]> + use<'a> {
    let whole = sides.iter().rev().find_map(|records| records.get(filter.record)).map(identity);
    let part = filter.record.to_lowercase();
    let mut groups = BTreeMap::<_, [Vec<Record>; 2]>::new();
    for (side, records) in sides.into_iter().enumerate() {
        for record in records.iter() {
            let key = identity(record);
            let is_named = match &whole {
                Some(whole) => key == *whole,
                None => part.is_empty() || key.1.to_lowercase().contains(&part),
            };
            if is_named {
                groups.entry(key).or_default()[side].push(record);
            }
        }
    }
    // A record that only gained or lost the class or the field is changed, not added or removed.
    let fits = |record: &Record| {
        (filter.class.is_empty() || record.is_a(filter.class))
            && (filter.field.is_empty() || record.field(filter.field).is_some())
    };
    groups.retain(|_, group| group.iter().flatten().any(fits));
    groups.into_values()
}

/// Whether a record is anonymous, and what it is known by.
fn identity(record: Record<'_>) -> (bool, Cow<'_, str>) {
    if record.is_anonymous() || record.name().contains(ANONYMOUS) {
        (true, unnumbered(&record.readable()).into_owned().into())
    } else {
        (false, record.name().into())
    }
}

/// Two rows of 64 digits are harder to tell apart than two numbers.
fn spell(value: Value<'_>) -> String {
    let number = value.as_int().filter(|_| value.kind() == ValueKind::Bits);
    let width = value.as_bits().map_or(0, |bits| bits.len());
    match number {
        Some(number) if width <= 64 => format!("{number:#x} ({width} bits)"),
        _ => value.readable(),
    }
}

/// `NAME` carries an anonymous record's number into other names and into strings.
fn unnumbered(text: &str) -> Cow<'_, str> {
    static NUMBERED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("anonymous_[0-9]+").expect("the pattern is valid"));
    if !text.contains(ANONYMOUS) {
        return text.into();
    }
    NUMBERED.split(text).map(|span| &text[span]).collect::<Vec<_>>().join(ANONYMOUS).into()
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
