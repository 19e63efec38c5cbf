//! What an index lacks, and the few sentences in which its summary says so.

use serde::Serialize;
use utoipa::ToSchema;

/// A summary has a note for this many causes at most.
const MOST_NOTES: usize = 12;
/// A cause with more omissions than this gets one note for them all.
const MOST_NAMED: usize = 3;
const LEFT_OUT: &str = " is left out: ";

/// Something that an index lacks. These sort by cause.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema, sqlx::FromRow)]
#[non_exhaustive]
pub struct Omission {
    pub cause: String,
    /// Most often the path of a file or a folder.
    pub what: String,
}

/// `omissions` must be sorted. The commonest cause comes first.
pub(crate) fn notes(omissions: &[Omission]) -> Vec<String> {
    let mut by_cause: Vec<&[Omission]> =
        omissions.chunk_by(|left, right| left.cause == right.cause).collect();
    by_cause.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let rest = by_cause.split_off(by_cause.len().min(MOST_NOTES)).concat();
    let note = |Omission { what, cause }: &Omission| format!("{what}{LEFT_OUT}{cause}");
    let mut notes = Vec::new();
    for group in by_cause {
        match group.len() {
            ..=MOST_NAMED => notes.extend(group.iter().map(note)),
            count => notes.push(format!("{} (and {} more like it)", note(&group[0]), count - 1)),
        }
    }
    notes.extend(rest.first().map(|first| match rest.len() - 1 {
        0 => note(first),
        others => format!("{} (and {others} more, for other reasons)", note(first)),
    }));
    notes
}

/// Whether [`notes`] wrote this note.
pub(crate) fn is_about_omission(note: &str) -> bool {
    note.contains(LEFT_OUT)
}
