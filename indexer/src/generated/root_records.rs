//! Finding a root's records by the names that TableGen makes of them.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Record, RecordId, Records};

use super::matcher::Matcher;
use crate::exports::Exports;

/// How a generated symbol bears on a record.
pub(super) mod relation {
    /// It is that record's name in C++.
    pub(crate) const RECORD: &str = tdgrok_store::SAME_RECORD;
    /// The anonymous record listed before it was written inside this def.
    pub(crate) const MADE_FOR: &str = "made for";
    pub(crate) const MEMBER_OF: &str = "member of";
    pub(crate) const TUPLE_OF: &str = "tuple of";
    pub(crate) const DERIVED_FROM: &str = "derived from";
    pub(crate) const SUBCLASS_OF: &str = "subclass of";
    pub(crate) const TOKEN_OF: &str = "token of";
    pub(crate) const REQUIRES: &str = "requires";
    pub(crate) const OPERAND: &str = "operand";
    pub(crate) const CONVERTS: &str = "converts";
}

const MAX_JOINED_PARTS: usize = 128;

/// Records, each with its [`relation`], the most direct first.
pub(super) type Sources<'a> = Vec<(Record<'a>, &'static str)>;

/// The records that one generated file was made from, and tables built from both on demand.
pub(super) struct RootRecords<'a> {
    records: &'a Records,
    exports: &'a Exports,
    pub(super) matcher: Matcher<'a>,
    /// The name of the `Target` record.
    pub(super) target: Option<&'a str>,
    /// Each `GenericTable`, by the name of its lookup function.
    pub(super) tables: FxHashMap<&'a str, Record<'a>>,
    tuples: OnceCell<FxHashMap<String, RecordId>>,
    givers: OnceCell<FxHashMap<&'a str, Sources<'a>>>,
}

impl<'a> RootRecords<'a> {
    pub(super) fn new(records: &'a Records, exports: &'a Exports, matcher: Matcher<'a>) -> Self {
        let count = exports.record_count;
        let of_class = |class| records.derived_from(class).filter(|it| it.id().index() < count);
        let target = of_class("Target").next().map(|target| target.name());
        let tables =
            of_class("GenericTable").filter_map(|it| Some((it.string("PrimaryKeyName")?, it)));
        let (tuples, givers) = Default::default();
        Self { records, exports, matcher, target, tables: tables.collect(), tuples, givers }
    }

    pub(super) fn of_class(&self, class: &str) -> impl Iterator<Item = Record<'a>> {
        self.records
            .derived_from(class)
            .filter(|record| record.id().index() < self.exports.record_count)
    }

    pub(super) fn find(&self, name: &str, class: &str) -> Option<Record<'a>> {
        self.records
            .get(name)
            .filter(|record| record.id().index() < self.exports.record_count && record.is_a(class))
    }

    pub(super) fn named(&self, name: &str, class: &str) -> Sources<'a> {
        with(relation::RECORD, self.find(name, class))
    }

    /// The records that are known to give C++ this name.
    pub(super) fn that_give(&self, name: &str) -> Sources<'a> {
        let givers = self.givers.get_or_init(|| {
            let records: Vec<Record> = self.records.iter().collect();
            let mut givers = FxHashMap::<_, Sources>::default();
            for given in &self.exports.names {
                let source = (records[given.record as usize], relation::RECORD);
                givers.entry(given.name.as_str()).or_default().push(source);
            }
            givers
        });
        givers.get(name).cloned().unwrap_or_default()
    }

    pub(super) fn tuple(&self, name: &str) -> Sources<'a> {
        let tuples = self
            .tuples
            .get_or_init(|| tdgrok_isa::register_tuples(self.records).into_iter().collect());
        with(relation::TUPLE_OF, tuples.get(name).map(|&id| self.records.record(id)))
    }

    /// TableGen adds classes named like `A_with_sub0_in_B` and `A_and_B` to those that are written.
    pub(super) fn register_class(&self, name: &str) -> Sources<'a> {
        or(self.named(name, "RegisterClass"), || {
            let parts = name
                .split("_with_")
                .flat_map(|part| part.split("_in_"))
                .flat_map(|part| part.split("_and_"));
            with(relation::DERIVED_FROM, parts.filter_map(|part| self.find(part, "RegisterClass")))
        })
    }

    /// The records of `class` whose names, joined by `_`, give `name`. Names may hold `_`
    /// themselves, so there can be several readings; then none is taken.
    pub(super) fn joined(&self, name: &str, class: &str, relation: &'static str) -> Sources<'a> {
        let cuts = name.match_indices('_').map(|(at, _)| at).chain([name.len()]);
        // For each offset that whole names reach: the one way there, or `None` if there are more.
        let mut readings: Vec<(usize, Option<Vec<Record>>)> = vec![(0, Some(Vec::new()))];
        for end in cuts.take(MAX_JOINED_PARTS) {
            let mut ways = readings.iter().filter_map(|(start, before)| {
                let record = self.find(name.get(*start..end)?, class)?;
                Some(before.as_ref().map(|before| [before.as_slice(), &[record]].concat()))
            });
            if let Some(way) = ways.next() {
                let only_way = way.filter(|_| ways.next().is_none());
                readings.push((end + 1, only_way));
            }
        }
        let whole =
            readings.pop().filter(|(end, _)| *end > name.len()).and_then(|(_, reading)| reading);
        with(relation, whole.unwrap_or_default())
    }
}

pub(super) fn with<'a>(
    relation: &'static str,
    records: impl IntoIterator<Item = Record<'a>>,
) -> Sources<'a> {
    records.into_iter().map(|record| (record, relation)).collect()
}

pub(super) fn or<'a>(first: Sources<'a>, second: impl FnOnce() -> Sources<'a>) -> Sources<'a> {
    if first.is_empty() { second() } else { first }
}
