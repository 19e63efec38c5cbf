//! An old and a new value, with the place where they differ marked.

use std::ops::Range;

use crate::format;
use crate::markup::Markup;

const BYTES_BEFORE_MARK: usize = 40;

/// If `is_brief`, a long value is cut to that place.
pub(crate) fn differing_values(
    old: Option<&str>,
    new: Option<&str>,
    is_brief: bool,
) -> [Option<Markup>; 2] {
    [(old, new), (new, old)].map(|(own, other)| {
        let own = own?;
        let (mut mark, mut shown) =
            (other.map_or(0..0, |other| differing(own, other)), own.to_owned());
        if is_brief {
            let start = own.floor_char_boundary(mark.start.saturating_sub(BYTES_BEFORE_MARK));
            let lead = if start > 0 { "…" } else { "" };
            shown = format::shortened(&[lead, &own[start..]].concat());
            let moved = |offset: usize| shown.floor_char_boundary(offset - start + lead.len());
            mark = moved(mark.start)..moved(mark.end);
        }
        Some(Markup::marked(&shown, &[mark], ["<mark>", "</mark>"]))
    })
}

/// What is left of `own` without the whole words that it starts and ends with as `other` does.
fn differing(own: &str, other: &str) -> Range<usize> {
    let pieces = |text| str::split_inclusive(text, |it: char| !it.is_alphanumeric() && it != '_');
    let shared = |(own, other): (&str, &str)| (own == other).then_some(own.len());
    let start: usize = pieces(own).zip(pieces(other)).map_while(shared).sum();
    let end: usize =
        pieces(&own[start..]).rev().zip(pieces(&other[start..]).rev()).map_while(shared).sum();
    start..own.len() - end
}
