//! Records that have changed places where a backend goes by their order.
//!
//! llvm-tblgen sorts most records by name, so their order in the text matters only for the anonymous
//! ones, whose names are numbered, and for the few kinds that it sorts by their creation.

use std::collections::BTreeMap;

use tdgrok_tablegen::{Record, RecordId};

use super::compare::Pair;
use super::digest::{ANONYMOUS, is_anonymous};
use super::visibility::Visibility;

/// A backend reaches anonymous records of these classes only through others, or sorts them by a field.
const ORDERLESS: [&str; 16] = [
    "CCAction",
    "CalleeSavedRegs",
    "DwarfRegNum",
    "InstrItinData",
    "InstrStage",
    "IntrinsicProperty",
    "LLVMType",
    "MCInstPredicate",
    "MCStatement",
    "MCOpcodeSwitchCase",
    "Processor",
    "RegInfo",
    "SDTypeConstraint",
    "SDTypeProfile",
    "SchedVar",
    "ValueType",
];

/// Some records of one kind that have moved, and one that the first of them has passed.
pub(super) struct Moved {
    pub(super) kind: String,
    pub(super) records: Vec<RecordId>,
    pub(super) passed: RecordId,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    Creation,
    Number,
}

/// Records compete for a place if they have the same kind, order and key.
type Rivals<'a> = (&'a str, Order, &'a str);

/// The ids are the new side's.
pub(super) fn moves(pairs: &[Pair], visibility: &Visibility) -> Vec<Moved> {
    let mut groups = BTreeMap::<Rivals, Vec<[Record; 2]>>::new();
    for &pair in pairs {
        if let [Some(old), Some(new)] = pair {
            rivals(new, visibility)
                .into_iter()
                .for_each(|it| groups.entry(it).or_default().push([old, new]));
        }
    }
    let mut by_kind = BTreeMap::<&str, Moved>::new();
    for ((kind, order, _), mut members) in groups {
        members.sort_by_cached_key(|[_, new]| rank(*new, order));
        let ranks: Vec<_> = members.iter().map(|[old, _]| rank(*old, order)).collect();
        let stays = longest_rise(&ranks);
        let Some(first) = stays.iter().position(|stays| !stays) else { continue };
        let is_passed =
            |&other: &usize| (other < first) != (ranks[other] < ranks[first]) && other != first;
        let passed = (0..members.len())
            .filter(is_passed)
            .min_by_key(|other| other.abs_diff(first))
            .unwrap_or(first);
        let new = || Moved {
            kind: kind.to_owned(),
            records: Vec::new(),
            passed: members[passed][1].id(),
        };
        let moved = members.iter().zip(stays).filter(|it| !it.1).map(|([_, new], _)| new.id());
        let known = by_kind.entry(kind).or_insert_with(new);
        // The two orders of one kind mostly tell of the same move.
        if order == Order::Creation || known.records.is_empty() {
            known.records.extend(moved);
        }
    }
    by_kind.into_values().collect()
}

fn rivals<'a>(record: Record<'a>, visibility: &Visibility) -> Vec<Rivals<'a>> {
    let Some(base) = visibility.classes_of(record).next() else { return Vec::new() };
    let mnemonic = || {
        record
            .string("AsmString")
            .and_then(|it| it.split([' ', '\t', '$', '{']).next())
            .unwrap_or_default()
    };
    let by_number = |kind, key| is_anonymous(record).then_some((kind, Order::Number, key));
    let (by_creation, by_number) = if !visibility.is_target {
        (Some((base, "")), by_number(base, ""))
    } else if record.is_a("Pattern") {
        (Some(("Pattern", "")), by_number("Pattern", ""))
    } else if record.is_a("Instruction") {
        let selected = record.list("Pattern").next().map(|_| ("Pattern", ""));
        let positioned =
            record.flag("HasPositionOrder").then(|| ("Instruction", Order::Creation, mnemonic()));
        (selected, positioned.or(by_number("Instruction", "")))
    } else if record.is_a("InstAlias") {
        let result = record.dag("ResultInst").and_then(|it| it.operator().as_record());
        (Some(("InstAlias", result.map_or("", Record::name))), by_number("InstAlias", mnemonic()))
    } else if record.flag("AssemblerMatcherPredicate") {
        (Some(("AssemblerPredicate", "")), None)
    } else if record.is_a("Register") {
        (Some(("Register", "")), None)
    } else {
        (None, by_number(base, "").filter(|_| !ORDERLESS.iter().any(|class| record.is_a(class))))
    };
    by_creation
        .map(|(kind, key)| (kind, Order::Creation, key))
        .into_iter()
        .chain(by_number)
        .collect()
}

fn rank(record: Record, order: Order) -> Vec<usize> {
    let number =
        |part: &str| part.split(|it: char| !it.is_ascii_digit()).next()?.parse::<usize>().ok();
    let numbers =
        record.name().split(ANONYMOUS).filter(|_| order == Order::Number).filter_map(number);
    numbers.chain([record.id().index()]).collect()
}

/// Which items belong to a longest rising sequence. The others are the fewest that can have moved.
fn longest_rise<T: Ord>(items: &[T]) -> Vec<bool> {
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::with_capacity(items.len()));
    for (index, item) in items.iter().enumerate() {
        let length = ends.partition_point(|&end| items[end] < *item);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let mut belongs = vec![false; items.len()];
    std::iter::successors(ends.last().copied(), |&it| previous[it])
        .for_each(|it| belongs[it] = true);
    belongs
}
