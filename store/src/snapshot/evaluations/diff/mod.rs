//! One root in two projects, compared as a backend would see them.
//!
//! `compare` pairs the records by their `digest`s and finds what differs, `visibility` says which of
//! that a backend could tell, `order` finds what has moved, and `causes` the edited lines behind it all.
//! `tally` sums that up. `between` does the same for a history, whose records are in no snapshot.

mod between;
mod bits;
mod causes;
mod compare;
mod digest;
mod order;
mod report;
mod tally;
mod visibility;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Cancellation, Field, Record, RecordId, Records};
use xxhash_rust::xxh3::xxh3_64;

pub use self::between::changed_records;
pub use self::bits::BitChange;
pub use self::causes::Cause;
use self::causes::Edits;
pub(crate) use self::compare::identity;
use self::compare::{Comparer, Differences, Pair};
pub use self::report::{
    Change, ClassDiff, DiffTotals, FieldDiff, FieldTotal, RecordDiff, RecordSide, Reordering,
};
use self::tally::{MOST_EXPLAINED, Tally, describe};
use self::visibility::Visibility;
use super::Evaluations;
use crate::error::{Error, Result};
use crate::paging::{Page, Paging};

const MOST_ERRORS: usize = 5;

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
    /// Whether to list a record that only gained or lost fields. A field that is added to a class
    /// changes all its records, which hides the values that changed.
    pub counts_new_fields: bool,
}

/// The records that differ. Their values are spelled out a page at a time.
pub struct Diff {
    pub totals: DiffTotals,
    sides: [Arc<Records>; 2],
    folders: [String; 2],
    field: String,
    /// They come by cause, and then named records by name before anonymous ones.
    listed: Vec<Listed>,
}

struct Listed {
    cause: Option<Cause>,
    pair: [Option<RecordId>; 2],
}

impl Evaluations<'_> {
    /// How a target of this snapshot became the one of that name in `new`.
    pub fn diff(self, new: Self, target: &str, filter: DiffFilter<'_>) -> Result<Diff> {
        let roots = [self.snapshot.roots().named(target)?, new.snapshot.roots().named(target)?];
        let owned = [self.records(roots[0])?, new.records(roots[1])?];
        let (sides, folders) = ([&*owned[0], &*owned[1]], roots.map(|root| root.folder()));
        let filter = DiffFilter {
            record: filter.record.trim(),
            class: filter.class.trim(),
            field: filter.field.trim(),
            ..filter
        };
        check_names(sides, filter)?;
        let visibility = Visibility::new(sides, folders);
        let (mut totals, found) = compare(sides, &visibility, filter)?;
        let errors = self.snapshot.errors_not_shared_with(new.snapshot, roots)?;
        totals.errors = errors
            .iter()
            .map(|it| format!("{}: {}", it.place, it.message))
            .take(MOST_ERRORS)
            .collect();
        totals.differs |= !errors.is_empty();
        let edits = (1..=MOST_EXPLAINED)
            .contains(&found.len())
            .then_some([(self.snapshot, roots[0]), (new.snapshot, roots[1])]);
        let listed = explain(sides, found, edits.map(Edits::between).transpose()?.flatten());
        drop(visibility);
        Ok(Diff {
            totals,
            sides: owned,
            folders: folders.map(str::to_owned),
            field: filter.field.to_owned(),
            listed,
        })
    }
}

impl Diff {
    pub fn records(&self, paging: Paging) -> Page<RecordDiff> {
        let sides = [&*self.sides[0], &*self.sides[1]];
        let visibility = Visibility::new(sides, [&self.folders[0], &self.folders[1]]);
        let mut comparer = Comparer::new(&visibility, &self.field);
        let records = self.listed.iter().skip(paging.offset).take(paging.limit).map(|listed| {
            let pair @ [old, new] = [0, 1].map(|side| Some(sides[side].record(listed.pair[side]?)));
            let found =
                old.zip(new).map(|(old, new)| comparer.differences(old, new)).unwrap_or_default();
            RecordDiff { cause: listed.cause.clone(), ..describe(sides, &visibility, pair, found) }
        });
        paging.page(records.collect(), self.listed.len())
    }
}

fn compare<'a>(
    sides: [&'a Records; 2],
    visibility: &'a Visibility<'a>,
    filter: DiffFilter<'a>,
) -> Result<(DiffTotals, Vec<(Pair<'a>, Differences<'a>)>)> {
    let (cancellation, mut comparer) =
        (Cancellation::current(), Comparer::new(visibility, filter.field));
    let whole = sides.iter().rev().find_map(|records| records.get(filter.record)).map(identity);
    let part = filter.record.to_lowercase();
    let is_named = |record: Record| match &whole {
        Some(whole) => identity(record) == *whole,
        None => part.is_empty() || identity(record).to_lowercase().contains(&part),
    };
    // A record that only gained or lost the class or the field is changed, not added or removed.
    let fits = |record: &Record| {
        (filter.class.is_empty() || record.is_a(filter.class))
            && (filter.field.is_empty() || record.field(filter.field).is_some())
    };
    let mut pairs = comparer.pair(sides, |record| !cancellation.is_cancelled() && is_named(record));
    pairs.retain(|pair| pair.iter().flatten().any(fits));

    let mut tally = Tally::new(visibility);
    // A record or a field that is asked for by name is shown whatever became of it.
    let counts_new_fields = filter.counts_new_fields || whole.is_some() || !filter.field.is_empty();
    for &pair @ [old, new] in pairs.iter().take_while(|_| !cancellation.is_cancelled()) {
        let differences = old.zip(new).map(|(old, new)| comparer.differences(old, new));
        tally.add(pair, differences.unwrap_or_default(), counts_new_fields);
    }
    if cancellation.is_cancelled() {
        return Err(Error::Cancelled);
    }
    tally
        .listed
        .retain(|&(pair, _)| filter.change.is_none_or(|wanted| wanted == Change::between(pair)));
    let side = |record: RecordId| RecordSide::new(sides[1], sides[1].record(record));
    let moves =
        order::moves(if filter.field.is_empty() { &pairs } else { &[] }, visibility).into_iter();
    let order = moves.map(|it| Reordering {
        records: it.records.len(),
        first: side(it.records[0]),
        passed: side(it.passed),
        kind: it.kind,
    });
    Ok(tally.finish(order.collect()))
}

/// Puts the records of one cause together, and among those the ones that differ alike.
fn explain(
    sides: [&Records; 2],
    found: Vec<(Pair, Differences)>,
    edits: Option<Edits>,
) -> Vec<Listed> {
    let mut first_alike = FxHashMap::default();
    let keyed = found.into_iter().enumerate().map(|(position, (pair, differences))| {
        let names = differences.field_names();
        let cause = edits.as_ref().and_then(|edits| edits.cause(sides, pair, &names));
        let likeness = cause.as_ref().filter(|_| !names.is_empty()).map(|_| {
            let shown = differences.fields.iter().map(|&pair| FieldDiff::new(pair));
            let shown = shown.map(|it| {
                if it.bits.is_empty() { format!("{it:?}") } else { format!("{:?}", it.bits) }
            });
            *first_alike.entry(xxh3_64(String::from_iter(shown).as_bytes())).or_insert(position)
        });
        (likeness.unwrap_or(position), Listed { cause, pair: pair.map(|it| it.map(Record::id)) })
    });
    let mut keyed: Vec<(usize, Listed)> = keyed.collect();
    keyed.sort_by_cached_key(|(likeness, it)| {
        (it.cause.is_none(), it.cause.as_ref().map(|it| it.place.clone()), *likeness)
    });
    keyed.into_iter().map(|(_, listed)| listed).collect()
}

fn check_names([old, new]: [&Records; 2], filter: DiffFilter<'_>) -> Result<()> {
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
