//! The edited line behind a changed record.
//!
//! A record remembers every place that had a part in it. Its cause is the first of those that stands
//! in an edited statement, or else that names what such a statement defines.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};
use tdgrok_tablegen::{Records, Span, TokenClass, tokens};
use utoipa::ToSchema;

use super::compare::Pair;
use crate::error::Result;
use crate::excerpt::Excerpt;
use crate::model::Place;
use crate::snapshot::{Snapshot, Target};

/// With more edited files than this, the trees are different releases and not one change.
const MOST_FILES: usize = 24;
const LONGEST_DIFF: Duration = Duration::from_secs(2);

/// A line that was edited.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Cause {
    /// It is in the new project.
    #[serde(flatten)]
    pub place: Place,
    /// The new line, or the old one if it was only removed.
    pub text: String,
    pub is_removed: bool,
}

/// The edits of a root's files. Those of comments and spaces are left out.
pub(super) struct Edits(Vec<EditedFile>);

struct EditedFile {
    path: Arc<str>,
    lines: [Vec<String>; 2],
    hunks: Vec<Hunk>,
}

/// Its ranges are of lines, from 0, on the old side and on the new.
struct Hunk {
    edited: [Range<usize>; 2],
    statements: [Range<usize>; 2],
    /// The name that its first statement gives.
    defined: Option<String>,
}

impl Edits {
    /// There are none to be had between trees that differ all over.
    pub(super) fn between(sides: [(&Snapshot, &Target); 2]) -> Result<Option<Edits>> {
        let [(old, _), (new, root)] = sides;
        let files = root.files().iter().map(|&file| new.sources().file_by_id(file));
        let with_old = files.map(|file| (old.sources().find_file(&file.path), file));
        let edited: Vec<_> =
            with_old.filter(|(old, new)| old.is_none_or(|old| old.hash != new.hash)).collect();
        if edited.len() > MOST_FILES {
            return Ok(None);
        }
        let mut files = Vec::new();
        for (before, after) in edited {
            let texts = [
                before.map(|it| old.sources().text(it.id)).transpose()?.unwrap_or_default(),
                new.sources().text(after.id)?,
            ];
            files.push(EditedFile::new(Arc::clone(&after.path), texts));
        }
        Ok(Some(Edits(files)))
    }

    /// Each file has its path and both texts.
    pub(super) fn of(edited: Vec<(Arc<str>, [String; 2])>) -> Option<Edits> {
        let files = (edited.len() <= MOST_FILES).then_some(edited)?.into_iter();
        Some(Edits(files.map(|(path, texts)| EditedFile::new(path, texts)).collect()))
    }

    /// `fields` are those that differ.
    pub(super) fn cause(&self, sides: [&Records; 2], pair: Pair, fields: &[&str]) -> Option<Cause> {
        let places = |side: usize| {
            let spans = pair[side].map(|record| record.places_behind(fields)).unwrap_or_default();
            spans.into_iter().filter_map(move |span: Span| {
                let place = sides[side].place(span);
                Some((
                    self.0.iter().find(|it| *it.path == *place.path)?,
                    place.line as usize - 1,
                    side,
                ))
            })
        };
        let places: Vec<(&EditedFile, usize, usize)> = places(1).chain(places(0)).collect();
        let direct = places.iter().find_map(|&(file, line, side)| {
            let hunk = file.hunks.iter().find(|hunk| hunk.statements[side].contains(&line))?;
            Some(file.cause(hunk, (side == 1).then_some(line)))
        });
        let mut hunks =
            self.0.iter().flat_map(|file| file.hunks.iter().map(move |hunk| (file, hunk)));
        let is_only = hunks.clone().count() == 1;
        let is_named = |name: &String| {
            places.iter().any(|&(file, line, side)| {
                identifiers(&file.lines[side][line]).any(|it| it == name)
            })
        };
        direct.or_else(|| {
            let (file, hunk) =
                hunks.find(|(_, hunk)| is_only || hunk.defined.as_ref().is_some_and(is_named))?;
            Some(file.cause(hunk, None))
        })
    }
}

impl EditedFile {
    fn new(path: Arc<str>, texts: [String; 2]) -> EditedFile {
        let lines =
            texts.map(|text| Vec::from_iter(text.split('\n').map(|line| line.trim().to_owned())));
        let deadline = Some(Instant::now() + LONGEST_DIFF);
        let steps = similar::capture_diff_slices_deadline(
            Algorithm::Patience,
            &lines[0],
            &lines[1],
            deadline,
        );
        let hunks = steps.iter().filter(|step| step.tag() != DiffTag::Equal).filter_map(|step| {
            let edited = [step.old_range(), step.new_range()];
            let [old, new] = [0, 1].map(|side| lines[side][edited[side].clone()].join("\n"));
            if code(&old).eq(code(&new)) {
                return None;
            }
            let statements = [0, 1].map(|side| statements(&lines[side], &edited[side]));
            let first = lines[1].get(statements[1].start).map_or("", String::as_str);
            let defined = first
                .starts_with("def")
                .then(|| identifiers(first).next())
                .flatten()
                .map(str::to_owned);
            Some(Hunk { edited, statements, defined })
        });
        EditedFile { hunks: hunks.collect(), path, lines }
    }

    /// It names the `wanted` line if that was edited, and otherwise the hunk's first line of code.
    fn cause(&self, hunk: &Hunk, wanted: Option<usize>) -> Cause {
        let first_code = |side: usize| {
            hunk.edited[side].clone().find(|&it| code(&self.lines[side][it]).next().is_some())
        };
        let new = wanted.filter(|line| hunk.edited[1].contains(line)).or_else(|| first_code(1));
        let text =
            new.map(|it| &self.lines[1][it]).or_else(|| Some(&self.lines[0][first_code(0)?]));
        let line = new.unwrap_or(hunk.edited[1].start).min(self.lines[1].len() - 1) as u32 + 1;
        Cause {
            place: Place { path: Arc::clone(&self.path), line, column: 1 },
            text: Excerpt::around(text.map_or("", String::as_str), 0..0).text,
            is_removed: new.is_none(),
        }
    }
}

/// Widens some lines to the whole statements that they are in.
fn statements(lines: &[String], edited: &Range<usize>) -> Range<usize> {
    let goes_on =
        |line: &&String| code(line).last().is_some_and(|it| !matches!(it, ";" | "{" | "}" | "in"));
    let start = edited.start - lines[..edited.start].iter().rev().take_while(goes_on).count();
    let last = edited.end.saturating_sub(1).max(start);
    match edited.is_empty() && start == edited.start {
        true => edited.clone(),
        false => start..last + 1 + lines[last..].iter().take_while(goes_on).count(),
    }
}

fn code(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter(|it| it.0 != TokenClass::Comment).map(|it| &text[it.1])
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter(|it| it.0 == TokenClass::Identifier).map(|it| &text[it.1])
}
