//! Counts how pairs of records differ, and spells out the ones that are listed.

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Field, Record, Records};

use super::compare::{Differences, Pair};
use super::digest::is_anonymous;
use super::report::{
    Change, ClassDiff, DiffTotals, FieldDiff, FieldTotal, RecordDiff, RecordSide, Reordering,
};
use super::visibility::Visibility;

/// Past this many records, their causes would take longer than anyone waits.
pub(super) const MOST_EXPLAINED: usize = 50_000;

pub(super) struct Tally<'a> {
    visibility: &'a Visibility<'a>,
    totals: DiffTotals,
    fields: FxHashMap<(&'a str, Change), usize>,
    classes: FxHashMap<(&'a str, Change), usize>,
    pub(super) listed: Vec<(Pair<'a>, Differences<'a>)>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(visibility: &'a Visibility<'a>) -> Tally<'a> {
        let (totals, fields, classes, listed) = Default::default();
        Tally { visibility, totals, fields, classes, listed }
    }

    pub(super) fn add(
        &mut self,
        pair: Pair<'a>,
        differences: Differences<'a>,
        counts_new_fields: bool,
    ) {
        let (change, visibility) = (Change::between(pair), self.visibility);
        self.totals.differs |= !differences.orders.is_empty();
        let mut differs = change != Change::Changed || !differences.orders.is_empty();
        for &pair @ [old, new] in &differences.fields {
            let (name, change) =
                (new.or(old).map(Field::name).unwrap_or_default(), Change::between(pair));
            *self.fields.entry((name, change)).or_default() += 1;
            differs |= change == Change::Changed || counts_new_fields;
        }
        for &(class, side) in &differences.classes {
            *self.classes.entry((class, Change::only_on(side))).or_default() += 1;
            differs |= visibility.selects_by(class);
        }
        // A helper's value, such as `getSize<i32>`, matters only where another record holds it.
        let alone =
            pair.into_iter().flatten().find(|&it| change != Change::Changed && is_anonymous(it));
        if let Some(helper) = alone.filter(|&it| visibility.classes_of(it).next().is_none()) {
            helper
                .parents()
                .for_each(|class| *self.classes.entry((class.name(), change)).or_default() += 1);
            return;
        }
        *match change {
            _ if !differs => &mut self.totals.unchanged,
            Change::Added => &mut self.totals.added,
            Change::Removed => &mut self.totals.removed,
            Change::Changed => &mut self.totals.changed,
        } += 1;
        self.listed.extend(differs.then_some((pair, differences)));
    }

    pub(super) fn finish(
        self,
        order: Vec<Reordering>,
    ) -> (DiffTotals, Vec<(Pair<'a>, Differences<'a>)>) {
        let totals_of = |counts: FxHashMap<(&str, Change), usize>,
                         matters: &dyn Fn(&str) -> bool| {
            let total = |((name, change), records): ((&str, Change), usize)| FieldTotal {
                name: name.to_owned(),
                change,
                records,
                has_effect: change == Change::Changed || matters(name),
            };
            let mut totals: Vec<FieldTotal> = counts.into_iter().map(total).collect();
            totals.sort_by_cached_key(|it| (usize::MAX - it.records, it.name.clone(), it.change));
            totals
        };
        let fields = totals_of(self.fields, &|field| self.visibility.reads(field));
        let classes = totals_of(self.classes, &|class| self.visibility.selects_by(class));
        let differs = self.totals.added + self.totals.removed > 0
            || !order.is_empty()
            || self.totals.differs
            || fields.iter().chain(&classes).any(|it| it.has_effect);
        (DiffTotals { fields, classes, order, differs, ..self.totals }, self.listed)
    }
}

/// It lacks the cause.
pub(super) fn describe(
    sides: [&Records; 2],
    visibility: &Visibility,
    pair @ [old, new]: Pair,
    found: Differences,
) -> RecordDiff {
    let orders = found.orders.into_iter().map(FieldDiff::of_order);
    let mut fields: Vec<FieldDiff> =
        found.fields.into_iter().map(FieldDiff::new).chain(orders).collect();
    fields.sort_by_key(|field| field.change != Change::Changed);
    let classes = found.classes.into_iter().filter(|it| visibility.selects_by(it.0));
    RecordDiff {
        name: new.or(old).map(Record::readable).unwrap_or_default(),
        change: Change::between(pair),
        old: old.map(|record| RecordSide::new(sides[0], record)),
        new: new.map(|record| RecordSide::new(sides[1], record)),
        fields,
        classes: classes
            .map(|(name, side)| ClassDiff { name: name.to_owned(), change: Change::only_on(side) })
            .collect(),
        cause: None,
    }
}
