//! Which removed file an added one comes from. As for git, that takes half of their bytes in common.

use std::cell::OnceCell;

use gix::ObjectId;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::repository::Difference;
use crate::paths::file_name;

/// Past so many pairs, only a file that has not changed counts as renamed. It is git's limit too.
const MOST_PAIRS: usize = 1000 * 1000;
/// A longer line counts in pieces.
const LONGEST_PIECE: usize = 64;
/// With so much in common, a file of the same name is taken even if another has more.
const ENOUGH_FOR_NAMESAKE: f64 = 0.75;

/// How many bytes a text has, and how many of them are in each distinct line.
struct Profile(usize, FxHashMap<u64, usize>);

/// Leads from the position of each added file among `differences` to that of a removed one.
pub(crate) fn renames(
    differences: &[Difference],
    read: impl Fn(ObjectId) -> Option<Vec<u8>>,
) -> FxHashMap<usize, usize> {
    let only_on = |side: usize| {
        let alone = differences.iter().enumerate().filter(move |it| it.1.sides[1 - side].is_none());
        Vec::from_iter(alone.filter_map(|(position, it)| Some((position, it.sides[side]?.id))))
    };
    let (removed, added) = (only_on(0), only_on(1));
    let mut by_text = FxHashMap::<ObjectId, Vec<usize>>::default();
    removed.iter().for_each(|&(position, id)| by_text.entry(id).or_default().push(position));
    let profile = |id: ObjectId| read(id).map(|it| Profile::of(&it));
    let profiles = Vec::from_iter(removed.iter().map(|_| OnceCell::new()));
    let source = |&(position, id): &(usize, ObjectId)| {
        let is_namesake = |other: &usize| {
            file_name(&differences[*other].path) == file_name(&differences[position].path)
        };
        if let Some(same) = by_text.get(&id) {
            return same.iter().copied().find(is_namesake).or(same.first().copied());
        }
        let own =
            (1..=MOST_PAIRS).contains(&(removed.len() * added.len())).then(|| profile(id))??;
        let scored = removed.iter().zip(&profiles).filter_map(|(&(other, id), known)| {
            let share = known.get_or_init(|| profile(id)).as_ref()?.share_with(&own)?;
            Some((
                (is_namesake(&other) && share >= ENOUGH_FOR_NAMESAKE, share, is_namesake(&other)),
                other,
            ))
        });
        scored.reduce(|best, it| if it.0 > best.0 { it } else { best }).map(|it| it.1)
    };
    added.iter().filter_map(|it| Some((it.0, source(it)?))).collect()
}

impl Profile {
    fn of(text: &[u8]) -> Profile {
        let mut pieces = FxHashMap::default();
        for piece in text.split_inclusive(|&it| it == b'\n').flat_map(|it| it.chunks(LONGEST_PIECE))
        {
            *pieces.entry(xxh3_64(piece)).or_default() += piece.len();
        }
        Profile(text.len(), pieces)
    }

    /// The share of the larger text that both have, if that is half or more.
    fn share_with(&self, other: &Profile) -> Option<f64> {
        let larger =
            Some(self.0.max(other.0)).filter(|&it| it > 0 && it <= 2 * self.0.min(other.0))?;
        let common: usize =
            self.1.iter().filter_map(|(piece, &bytes)| Some(bytes.min(*other.1.get(piece)?))).sum();
        (2 * common >= larger).then(|| common as f64 / larger as f64)
    }
}
