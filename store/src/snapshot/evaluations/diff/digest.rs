//! Hashes of values and records that are equal on both sides if the things are.
//!
//! Nothing here depends on the numbers in `anonymous_N`, which any edit shifts, or on the helper
//! classes that made an anonymous record. It is known by what it holds, wherever it is mentioned.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_automata::meta::Regex;
use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Record, RecordId, Value};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::visibility::Visibility;

pub(super) const ANONYMOUS: &str = "anonymous_";
/// Deeper values are known by their text, which keeps the stack small.
const MOST_DEPTH: usize = 64;

/// The digests of one side.
pub(super) struct Digests<'a> {
    visibility: &'a Visibility<'a>,
    values: FxHashMap<Value<'a>, u64>,
    records: FxHashMap<RecordId, Contents>,
    depth: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    /// This is of what a backend sees. It is `None` if no backend selects the record.
    pub(super) visible: Option<u64>,
    /// This is of that and of every other field.
    pub(super) whole: u64,
}

impl<'a> Digests<'a> {
    pub(super) fn new(visibility: &'a Visibility<'a>) -> Digests<'a> {
        Digests {
            visibility,
            values: FxHashMap::default(),
            records: FxHashMap::default(),
            depth: 0,
        }
    }

    pub(super) fn of_value(&mut self, value: Value<'a>) -> u64 {
        if let Some(&known) = self.values.get(&value) {
            return known;
        }
        self.depth += 1;
        let digest = match (
            value.as_record().filter(|&it| is_anonymous(it)),
            value.as_list(),
            value.as_dag(),
        ) {
            _ if self.depth > MOST_DEPTH => mix(0, &value.readable()),
            (Some(record), ..) => {
                let Contents { visible, whole } = self.of_record(record);
                visible.unwrap_or(whole)
            }
            (_, Some(items), _) => items.fold(1, |all, item| join(all, self.of_value(item))),
            (.., Some(dag)) => {
                let parts = std::iter::once((dag.operator(), dag.name())).chain(dag.args());
                parts.fold(2, |all, (part, name)| {
                    mix(join(all, self.of_value(part)), name.unwrap_or_default())
                })
            }
            _ => mix(0, &value.to_string()),
        };
        self.depth -= 1;
        self.values.insert(value, digest);
        digest
    }

    pub(super) fn of_record(&mut self, record: Record<'a>) -> Contents {
        if let Some(&known) = self.records.get(&record.id()) {
            return known;
        }
        // A record that holds itself finds this.
        self.records.insert(record.id(), Contents::default());
        // What a `defm` with no name adds to its number is a name like any other.
        let own_name = if record.is_anonymous() { "" } else { record.name() };
        let classes =
            self.visibility.classes_of(record).map(|class| mix(3, class)).reduce(u64::wrapping_add);
        let (mut read, mut others) = (mix(classes.unwrap_or(0), own_name), 0_u64);
        for field in record.fields() {
            let sum = if self.visibility.reads(field.name()) { &mut read } else { &mut others };
            *sum = sum.wrapping_add(mix(self.of_value(field.value()), field.name()));
        }
        let contents = Contents { visible: classes.map(|_| read), whole: join(read, others) };
        self.records.insert(record.id(), contents);
        contents
    }
}

pub(super) fn is_anonymous(record: Record) -> bool {
    record.is_anonymous() || record.name().contains(ANONYMOUS)
}

/// `NAME` carries an anonymous record's number into other names and into strings.
pub(super) fn unnumbered(text: &str) -> Cow<'_, str> {
    static NUMBERED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("anonymous_[0-9]+").expect("the pattern is valid"));
    if !text.contains(ANONYMOUS) {
        return text.into();
    }
    NUMBERED.split(text).map(|span| &text[span]).collect::<Vec<_>>().join(ANONYMOUS).into()
}

fn mix(digest: u64, text: &str) -> u64 {
    xxh3_64_with_seed(unnumbered(text).as_bytes(), digest)
}

fn join(first: u64, second: u64) -> u64 {
    xxh3_64_with_seed(&second.to_le_bytes(), first)
}
