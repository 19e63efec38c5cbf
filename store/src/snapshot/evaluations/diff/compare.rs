//! Pairs the records of two sides, and finds the fields in which they differ.
//!
//! Nothing here depends on the numbers in `anonymous_N`, which any edit shifts. An anonymous record
//! is known by the class and arguments that made it, and so is any mention of it in a field.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_automata::meta::Regex;
use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Cancellation, Field, Record, RecordId, Records, Value};
use xxhash_rust::xxh3::xxh3_64;

use super::{Change, DiffFilter, DiffTotals, FieldTotal};
use crate::error::{Error, Result};

const ANONYMOUS: &str = "anonymous_";

/// Compares fields, and spells each distinct value only once to do so.
pub(super) struct Comparer<'a> {
    only: &'a str,
    /// The digest of each value seen so far, on the old side and on the new.
    digests: [FxHashMap<Value<'a>, u64>; 2],
}

pub(super) type FieldPair<'a> = (Option<Field<'a>>, Option<Field<'a>>);

/// The pairs that differ and pass the filter, and the totals of all.
pub(super) fn compare(
    old: &Records,
    new: &Records,
    filter: DiffFilter<'_>,
) -> Result<(Vec<[Option<RecordId>; 2]>, DiffTotals)> {
    let cancellation = Cancellation::current();
    let mut comparer = Comparer::new(filter.field);
    let mut totals = DiffTotals::default();
    let mut by_field = FxHashMap::<(&str, Change), usize>::default();
    let mut listed = Vec::new();
    // A record or a field that is asked for by name is shown whatever became of it.
    let is_one = [old, new].iter().any(|records| records.get(filter.record).is_some());
    let counts_new_fields = filter.counts_new_fields || is_one || !filter.field.is_empty();
    for namesakes in namesakes([old, new], filter) {
        if cancellation.is_cancelled() {
            return Err(Error::Cancelled);
        }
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
    Ok((listed, totals))
}

impl<'a> Comparer<'a> {
    /// Compares the field `only`, or if that is empty, all fields.
    pub(super) fn new(only: &'a str) -> Self {
        Comparer { only, digests: Default::default() }
    }

    pub(super) fn differences(&mut self, old: Record<'a>, new: Record<'a>) -> Vec<FieldPair<'a>> {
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

    /// This is equal for records with the same fields and values.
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

/// `NAME` carries an anonymous record's number into other names and into strings.
fn unnumbered(text: &str) -> Cow<'_, str> {
    static NUMBERED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("anonymous_[0-9]+").expect("the pattern is valid"));
    if !text.contains(ANONYMOUS) {
        return text.into();
    }
    NUMBERED.split(text).map(|span| &text[span]).collect::<Vec<_>>().join(ANONYMOUS).into()
}
