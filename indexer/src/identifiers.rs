//! Finds the identifiers of a `.td` file that mean nothing yet.

use std::ops::Range;

use tdgrok_store::{Mention, Role};
use tdgrok_tablegen::{TokenClass, tokens};

/// Those that none of the sorted `mentions` covers.
pub(crate) fn unlinked_identifiers(text: &str, mentions: &[Mention]) -> Vec<Range<u32>> {
    let mut links = mentions.iter().filter(|mention| mention.role != Role::Computed).peekable();
    tokens(text)
        .filter(|(class, _)| *class == TokenClass::Identifier)
        .map(|(_, range)| range.start as u32..range.end as u32)
        .filter(|identifier| {
            while links.next_if(|link| link.end <= identifier.start).is_some() {}
            links.peek().is_none_or(|link| link.start > identifier.start)
        })
        .collect()
}
