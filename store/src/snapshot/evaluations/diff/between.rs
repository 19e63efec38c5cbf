//! Compares two evaluations that are in no snapshot.

use std::sync::Arc;

use tdgrok_tablegen::Records;

use super::causes::Edits;
use super::compare::{Comparer, identity};
use super::report::RecordDiff;
use super::tally::{MOST_EXPLAINED, Tally, describe};
use super::visibility::Visibility;

/// The records that differ, each under a name that has no anonymous number in it.
///
/// `folder` is the root's, and the sides are known to share their first `same` records. `edited` has
/// the path and both texts of each file that differs.
pub fn changed_records(
    sides: [&Records; 2],
    folder: &str,
    same: usize,
    edited: Vec<(Arc<str>, [String; 2])>,
) -> Vec<RecordDiff> {
    let visibility = &Visibility::new(sides, [folder; 2]);
    let (mut comparer, mut tally) = (Comparer::new(visibility, ""), Tally::new(visibility));
    for pair @ [old, new] in comparer.pair(sides, |record| record.id().index() >= same) {
        let differences = old.zip(new).map(|(old, new)| comparer.differences(old, new));
        tally.add(pair, differences.unwrap_or_default(), true);
    }
    let edits =
        (1..=MOST_EXPLAINED).contains(&tally.listed.len()).then(|| Edits::of(edited)).flatten();
    let described = tally.listed.into_iter().map(|(pair, differences)| {
        let cause = edits.as_ref().and_then(|it| it.cause(sides, pair, &differences.field_names()));
        let name = pair[1].or(pair[0]).map(identity).unwrap_or_default();
        RecordDiff { name, cause, ..describe(sides, visibility, pair, differences) }
    });
    described.collect()
}
