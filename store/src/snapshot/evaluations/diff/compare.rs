//! Pairs the records of two sides, and finds how each pair differs.

use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Bit, Field, Record, Records};

use super::digest::{ANONYMOUS, Digests, is_anonymous, unnumbered};
use super::visibility::Visibility;

/// A record as the old side and the new have it.
pub(super) type Pair<'a> = [Option<Record<'a>>; 2];

pub(super) struct Comparer<'a> {
    visibility: &'a Visibility<'a>,
    /// The one field to compare. If it is empty, everything is.
    only: &'a str,
    digests: [Digests<'a>; 2],
}

/// How a record that both sides have differs.
#[derive(Default)]
pub(super) struct Differences<'a> {
    pub(super) fields: Vec<[Option<Field<'a>>; 2]>,
    /// Each class that only one side has, with the number of that side.
    pub(super) classes: Vec<(&'a str, usize)>,
    /// Each is the name of an order that a backend follows, and that order on each side.
    pub(super) orders: Vec<(&'static str, [String; 2])>,
}

impl<'a> Comparer<'a> {
    pub(super) fn new(visibility: &'a Visibility<'a>, only: &'a str) -> Self {
        Comparer { visibility, only, digests: [Digests::new(visibility), Digests::new(visibility)] }
    }

    /// Named records are paired by name, and come first in that order. Anonymous ones are paired by
    /// all that they hold, then by what a backend sees, and last by the class and arguments that made them.
    pub(super) fn pair(
        &mut self,
        sides: [&'a Records; 2],
        keep: impl Fn(Record) -> bool,
    ) -> Vec<Pair<'a>> {
        let (mut named, mut anonymous) = (BTreeMap::<&str, Pair>::new(), [Vec::new(), Vec::new()]);
        for (side, records) in sides.into_iter().enumerate() {
            for record in records.iter().filter(|&record| keep(record)) {
                match is_anonymous(record) {
                    true => anonymous[side].push(record),
                    false => named.entry(record.name()).or_default()[side] = Some(record),
                }
            }
        }
        let (mut pairs, digests) = (Vec::from_iter(named.into_values()), &mut self.digests);
        pair_by(&mut anonymous, &mut pairs, |side, it| Some(digests[side].of_record(it).whole));
        pair_by(&mut anonymous, &mut pairs, |side, it| digests[side].of_record(it).visible);
        pair_by(&mut anonymous, &mut pairs, |_, it| Some(identity(it)));
        let [old, new] = anonymous;
        pairs.extend(
            old.into_iter()
                .map(|it| [Some(it), None])
                .chain(new.into_iter().map(|it| [None, Some(it)])),
        );
        pairs
    }

    pub(super) fn differences(&mut self, old: Record<'a>, new: Record<'a>) -> Differences<'a> {
        let mut found = Differences::default();
        if !self.only.is_empty() {
            let pair = [old, new].map(|record| record.field(self.only));
            found.fields.extend(self.differs(pair).then_some(pair));
            return found;
        }
        if old.fields().map(Field::name).eq(new.fields().map(Field::name)) {
            let pairs = old.fields().zip(new.fields()).map(|(old, new)| [Some(old), Some(new)]);
            found.fields.extend(pairs.filter(|&pair| self.differs(pair)));
        } else {
            let kept = new.fields().map(|field| [old.field(field.name()), Some(field)]);
            let lost =
                old.fields().filter(|it| new.field(it.name()).is_none()).map(|it| [Some(it), None]);
            found.fields.extend(kept.chain(lost).filter(|&pair| self.differs(pair)));
            found.add_order("(order of the fields in Inst)", [old, new].map(encoded_fields));
        }
        if !old.superclasses().map(|it| it.name()).eq(new.superclasses().map(|it| it.name())) {
            for (side, own, other) in [(0, old, new), (1, new, old)] {
                let alone =
                    own.superclasses().map(|it| it.name()).filter(|&class| !other.is_a(class));
                found.classes.extend(alone.map(|class| (class, side)));
            }
            if !self.visibility.is_target {
                found.add_order(
                    "(order of the superclasses)",
                    [old, new].map(|it| self.visibility.classes_of(it).collect()),
                );
            }
        }
        found
    }

    fn differs(&mut self, pair: [Option<Field<'a>>; 2]) -> bool {
        let [Some(old), Some(new)] = pair else { return pair.iter().any(Option::is_some) };
        if old.is_nonconcrete() != new.is_nonconcrete() {
            return true;
        }
        // Where only a `Class<arguments>` in it has changed, that record is listed by itself.
        let is_written_alike = || {
            let text = old.value().readable();
            !text.contains(ANONYMOUS) && text == new.value().readable()
        };
        self.digests[0].of_value(old.value()) != self.digests[1].of_value(new.value())
            && !is_written_alike()
    }
}

impl<'a> Differences<'a> {
    pub(super) fn field_names(&self) -> Vec<&'a str> {
        self.fields.iter().flatten().flatten().map(|it| it.name()).collect()
    }

    /// It counts only if both sides have the same names.
    fn add_order(&mut self, what: &'static str, [old, new]: [Vec<&str>; 2]) {
        if old != new && old.len() == new.len() && old.iter().all(|name| new.contains(name)) {
            self.orders.push((what, [old.join(", "), new.join(", ")]));
        }
    }
}

/// An anonymous record's class and arguments, or any other's name.
pub(crate) fn identity(record: Record) -> String {
    unnumbered(&record.readable()).into_owned()
}

/// The fields that `Inst` has bits of, as they are declared. The encoder takes them in this order.
fn encoded_fields(record: Record<'_>) -> Vec<&str> {
    let bits = record.value("Inst").and_then(|inst| inst.as_bits()).unwrap_or_default();
    let is_encoded = |field: &&str| {
        bits.iter().any(|bit| matches!(bit, Bit::Field { name, .. } if name == field))
    };
    record.fields().map(Field::name).filter(is_encoded).collect()
}

/// Pairs off, in order, the records that have equal keys. The others stay.
fn pair_by<'a, K: Hash + Eq>(
    [old, new]: &mut [Vec<Record<'a>>; 2],
    pairs: &mut Vec<Pair<'a>>,
    mut key: impl FnMut(usize, Record<'a>) -> Option<K>,
) {
    let mut waiting = FxHashMap::<K, Vec<usize>>::default();
    for (index, &record) in old.iter().enumerate().rev() {
        key(0, record).into_iter().for_each(|key| waiting.entry(key).or_default().push(index));
    }
    let mut left: Vec<Option<Record>> = old.drain(..).map(Some).collect();
    new.retain(|&record| {
        let twin = key(1, record).and_then(|key| left[waiting.get_mut(&key)?.pop()?].take());
        pairs.extend(twin.map(|twin| [Some(twin), Some(record)]));
        twin.is_none()
    });
    old.extend(left.into_iter().flatten());
}
