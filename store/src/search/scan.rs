//! Reading the runs that the index points to, and running the regexes on them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr, memchr_iter, memrchr};
use rayon::prelude::*;
use regex_automata::Input;
use regex_automata::meta::Regex;

use super::Search;
use crate::error::Result;
use crate::model::{FileId, RunId};
use crate::snapshot::RunText;

/// Batches start small, so that a full page costs little, and grow to keep every core busy.
const FIRST_BATCH: usize = 8;
const LARGEST_BATCH: usize = 256;
/// The fewest runs that are worth a statement and a thread of their own.
const SMALLEST_SHARE: usize = 16;

/// A regex, and the runs in which it may match.
pub(super) struct Candidates<'q> {
    pub(super) regex: &'q Regex,
    /// These are sorted, for binary search.
    pub(super) runs: Vec<RunId>,
}

pub(super) struct FoundLine {
    pub(super) number: u32,
    run: Arc<RunText>,
    range: Range<usize>,
}

/// The matching lines in order of place, read as they are asked for.
pub(super) struct LineScan<'a> {
    search: &'a Search<'a>,
    candidates: &'a [Candidates<'a>],
    unread: std::vec::IntoIter<RunId>,
    found: std::vec::IntoIter<FoundLine>,
    batch: usize,
}

impl FoundLine {
    pub(super) fn file(&self) -> FileId {
        self.run.id.file()
    }

    pub(super) fn text(&self) -> &str {
        let line = &self.run.text[self.range.clone()];
        line.strip_suffix('\r').unwrap_or(line)
    }
}

impl Candidates<'_> {
    fn runs_in(&self, files: &Range<FileId>) -> &[RunId] {
        let before = |file| self.runs.partition_point(|run| run.file() < file);
        &self.runs[before(files.start)..before(files.end)]
    }
}

impl<'a> LineScan<'a> {
    pub(super) fn new(
        search: &'a Search<'a>,
        candidates: &'a [Candidates<'a>],
        files: Range<FileId>,
    ) -> Self {
        let mut runs: Vec<RunId> =
            candidates.iter().flat_map(|it| it.runs_in(&files)).copied().collect();
        runs.sort_unstable();
        runs.dedup();
        Self {
            search,
            candidates,
            unread: runs.into_iter(),
            found: Vec::new().into_iter(),
            batch: FIRST_BATCH,
        }
    }

    pub(super) fn unread_runs(&self) -> usize {
        self.unread.len()
    }

    /// Gives only the lines that are already read.
    pub(super) fn stop(&mut self) {
        self.unread = Vec::new().into_iter();
    }

    pub(super) fn next(&mut self) -> Result<Option<FoundLine>> {
        while self.found.len() == 0 && self.unread.len() > 0 && !self.search.is_out_of_time() {
            let runs: Vec<RunId> = self.unread.by_ref().take(self.batch).collect();
            self.batch = (self.batch * 2).min(LARGEST_BATCH);
            let lines = self.search.map_runs(&runs, |run| self.lines_of(Arc::new(run)))?;
            self.found = lines.into_iter().flatten().collect::<Vec<_>>().into_iter();
        }
        Ok(self.found.next())
    }

    fn lines_of(&self, run: Arc<RunText>) -> Vec<FoundLine> {
        let regexes = self.candidates.iter().filter(|it| {
            it.runs.binary_search(&run.id).is_ok() && self.search.affords(it.regex, &run.text)
        });
        let mut ranges: Vec<_> =
            regexes.flat_map(|it| matching_lines(it.regex, &run.text)).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup();
        let (mut number, mut counted) = (run.first_line, 0);
        let lines = ranges.into_iter().map(|range| {
            number += memchr_iter(b'\n', &run.text.as_bytes()[counted..range.start]).count() as u32;
            counted = range.start;
            FoundLine { number, run: Arc::clone(&run), range }
        });
        lines.collect()
    }
}

impl Search<'_> {
    /// Drops the runs before each file's first match, and so all runs of a file that has none.
    pub(super) fn confirm(&self, candidates: &mut Candidates) -> Result<()> {
        let mut open: Vec<&[RunId]> =
            candidates.runs.chunk_by(|left, right| left.file() == right.file()).collect();
        let mut first_matches = BTreeMap::new();
        let mut runs_per_file = 1;
        while !open.is_empty() && !self.is_out_of_time() {
            let batch: Vec<RunId> = (open.iter_mut())
                .flat_map(|runs| {
                    runs.split_off(..runs_per_file.min(runs.len())).unwrap_or_default()
                })
                .copied()
                .collect();
            let has_match = |run: RunText| {
                let mut lines = matching_lines(candidates.regex, &run.text);
                (self.affords(candidates.regex, &run.text) && lines.next().is_some())
                    .then_some(run.id)
            };
            for run in self.map_runs(&batch, has_match)?.into_iter().flatten() {
                first_matches.entry(run.file()).or_insert(run);
            }
            open.retain(|runs| {
                runs.first().is_some_and(|run| !first_matches.contains_key(&run.file()))
            });
            runs_per_file *= 2;
        }
        candidates
            .runs
            .retain(|run| first_matches.get(&run.file()).is_some_and(|first| first <= run));
        Ok(())
    }

    /// Reads runs on all cores. The results keep their order, and stop where time ran out.
    fn map_runs<T: Send>(
        &self,
        runs: &[RunId],
        map: impl Fn(RunText) -> T + Sync,
    ) -> Result<Vec<T>> {
        let map_share = |share: &[RunId]| -> Result<Vec<Option<T>>> {
            if self.is_out_of_time() {
                return Ok(vec![None]);
            }
            let runs = self.snapshot.sources().runs(share)?.into_iter();
            Ok(runs.map(|run| (!self.is_out_of_time()).then(|| map(run))).collect())
        };
        let shares = if runs.len() <= SMALLEST_SHARE {
            vec![map_share(runs)?]
        } else {
            let share = (runs.len() / (rayon::current_num_threads() * 2)).clamp(SMALLEST_SHARE, 64);
            runs.par_chunks(share).map(map_share).collect::<Result<_>>()?
        };
        Ok(shares.into_iter().flatten().map_while(|mapped| mapped).collect())
    }
}

/// The lines of `text` in which `regex` matches, without their `\n`.
pub(super) fn matching_lines<'a>(
    regex: &'a Regex,
    text: &'a str,
) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    // The last line's end is not the start of one more.
    let end = text.strip_suffix('\n').unwrap_or(text).len();
    let mut next_line = 0;
    std::iter::from_fn(move || {
        let rest = (next_line <= end && !text.is_empty())
            .then(|| Input::new(text).range(next_line..end))?;
        // No match spans lines, so any offset in one names its line.
        let inside = regex.search_half(&rest.earliest(true))?.offset();
        let start = memrchr(b'\n', &bytes[..inside]).map_or(0, |newline| newline + 1);
        let line_end = memchr(b'\n', &bytes[inside..]).map_or(text.len(), |length| inside + length);
        next_line = line_end + 1;
        Some(start..line_end)
    })
}
