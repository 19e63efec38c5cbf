//! Commits, and what they did to a record, as several pages show them.

use askama::Template;
use tdgrok_store::{Cause, RecordChange, RecordHistory};

use crate::addresses::Links;
use crate::format;
use crate::markup::Markup;

/// As many digits of a hash as people quote.
const SHORT_HASH: usize = 8;

#[derive(Template)]
#[template(path = "parts/record-changes.html")]
pub(crate) struct RecordChanges<'a> {
    pub(crate) links: Links<'a>,
    pub(crate) history: RecordHistory,
}

pub(crate) fn short_hash(hash: &str) -> &str {
    hash.get(..SHORT_HASH).unwrap_or(hash)
}

/// The day of a date in RFC 3339.
pub(crate) fn day(date: &str) -> &str {
    date.split('T').next().unwrap_or(date)
}

pub(crate) fn commit_link(links: Links<'_>, hash: &str) -> Markup {
    let mut markup = Markup::default();
    markup.tag("<code>").link(&links.commit(hash, [0; 2]), short_hash(hash)).tag("</code>");
    markup
}

/// Links to the edited line in that commit's own text.
pub(crate) fn cause_line(links: Links<'_>, commit: &str, cause: &Cause) -> Markup {
    let (place, mut markup) = (&cause.place, Markup::default());
    let url = links.revision(&place.path, Some(commit), false, place.line);
    markup.tag(if cause.is_removed { "removed at " } else { "edited at " });
    markup.link(&url, &format!("{}:{}", format::file_name(&place.path), place.line));
    markup.tag(" <code>").text(&cause.text).tag("</code>");
    markup
}

impl RecordChanges<'_> {
    fn is_one_commit(left: &RecordChange, right: &RecordChange) -> bool {
        left.commit == right.commit
    }
}
