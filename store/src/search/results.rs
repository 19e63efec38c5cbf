//! Ranking the matches, and cutting one page out of them.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::expr::{Condition, Expr};
use super::matches::{Context, Matches, Rank, Spot};
use super::query::Query;
use super::scan::{FoundLine, LineScan};
use super::{
    FileHits, FilePage, FileResults, Hit, LinePage, LineResults, Reason, Search, SearchError, Sort,
    SymbolMatch, SymbolMatches,
};
use crate::error::Result;
use crate::excerpt::{Excerpt, byte_offset};
use crate::model::{FileId, FileKind, SymbolId, SymbolKind};
use crate::paging::{Page, Paging};

/// Once a page is full, the rest is still read for the total if it is at most this many runs.
const COUNTED_RUNS: usize = 512;
/// A long page raises that limit to this many for each line, since its reader can wait longer.
const COUNTED_RUNS_PER_LINE: usize = 4;
const BEST_SYMBOLS: usize = 100;
const SYMBOLS_PER_LINE: usize = 100;

/// Whether its file is generated, its rank, and its place: lines are shown in this order.
type Order = (bool, Rank, FileId, u32);

enum Line<'a> {
    /// The spots of one line, the best first. Its text is not read yet.
    Spotted(&'a [Spot]),
    Found(FoundLine),
}

/// Merges the lines that have spots with those that a scan finds, each line once.
struct RankedLines<'a> {
    search: &'a Search<'a>,
    spots: &'a [Spot],
    /// The best is last, so that it can be popped.
    spotted: Vec<Line<'a>>,
    scan: LineScan<'a>,
    found: Option<Line<'a>>,
    is_ranked: bool,
}

impl Search<'_> {
    pub(super) fn lines(&self, query: &Query, page: &LinePage) -> Result<LineResults, SearchError> {
        let only = page
            .path
            .as_deref()
            .map(|path| self.snapshot.sources().file(path))
            .transpose()?
            .map(|file| file.id);
        let mut matches = self.all_matches(query, only, false)?;
        if !marks_lines(&query.expr) {
            matches.spots = self.files_in(&matches).map(|file| Spot::of_place(file, 1)).collect();
        }
        let every_file = FileId(0)..FileId::new(matches.files.len());
        let mut ranked = RankedLines::new(self, &matches, every_file, only.is_none());

        let end = page.start.saturating_add(page.count);
        let (mut lines, mut total) = (Vec::new(), 0);
        while let Some(line) = ranked.next()? {
            if (page.start..end).contains(&total) {
                lines.push(line);
            }
            let counted_runs = COUNTED_RUNS.max(page.count.saturating_mul(COUNTED_RUNS_PER_LINE));
            if total == end && ranked.scan.unread_runs() > counted_runs {
                ranked.scan.stop();
                self.cut(
                    "more lines match than were counted; the pages go on to the last".to_owned(),
                );
            }
            total += 1;
        }
        Ok(LineResults {
            total,
            next: (total > end).then_some(end),
            hits: self.hits(&lines, &matches)?,
            symbols: self.best_symbols(query, &matches, total)?,
            cut_short: self.cut_short.get().cloned(),
        })
    }

    pub(super) fn files(&self, query: &Query, page: FilePage) -> Result<FileResults, SearchError> {
        let matches = self.all_matches(query, None, true)?;
        let mut files: Vec<FileId> = self.files_in(&matches).collect();
        match page.sort {
            Sort::Path => files.sort_by_key(|&file| &self.snapshot.sources().file_by_id(file).path),
            Sort::Relevance => files.sort_by_cached_key(|&file| {
                let ranks = spots_in(&matches.spots, &only(file)).iter().map(|spot| spot.rank);
                (self.is_generated(file), ranks.min().unwrap_or(Rank::Use), file)
            }),
        }
        if query.is_newest_first {
            let history = self.snapshot.history()?;
            let (times, sources) = (history.last_times(), self.snapshot.sources());
            files
                .sort_by_key(|&file| std::cmp::Reverse(times.get(&*sources.file_by_id(file).path)));
        }
        let shown = files.par_iter().skip(page.start).take(page.count);
        let shown = shown.map(|&file| self.file_hits(file, &matches, page.lines_per_file));
        Ok(FileResults {
            total: files.len(),
            files: shown.collect::<Result<_>>()?,
            symbols: self.best_symbols(query, &matches, files.len())?,
            cut_short: self.cut_short.get().cloned(),
        })
    }

    pub(super) fn symbols(
        &self,
        query: &Query,
        paging: Paging,
    ) -> Result<Page<SymbolMatch>, SearchError> {
        let matches = self.all_matches(query, None, true)?;
        let page = paging.of(self.ranked_symbols(query, &matches, self.files_in(&matches).count()));
        Ok(paging.page(self.symbol_matches(&page.items, &matches)?, page.total))
    }

    fn all_matches<'q>(
        &self,
        query: &'q Query,
        only: Option<FileId>,
        needs_exact_files: bool,
    ) -> Result<Matches<'q>, SearchError> {
        let within = self
            .snapshot
            .sources()
            .files()
            .iter()
            .map(|file| only.is_none_or(|only| only == file.id));
        let context = Context { within: &within.collect(), scope: None, needs_exact_files };
        let mut matches = self.matches(&query.expr, context)?;
        matches.target = self.scope_of(&query.expr.parts())?.map(|scope| scope.target.id);
        matches.spots.sort_unstable();
        Ok(matches)
    }

    fn files_in(&self, matches: &Matches) -> impl Iterator<Item = FileId> {
        self.snapshot
            .sources()
            .files()
            .iter()
            .map(|file| file.id)
            .filter(|file| matches.files[file.index()])
    }

    /// The file's best lines, so that a definition is never among those left out.
    fn file_hits(&self, file: FileId, matches: &Matches, count: usize) -> Result<FileHits> {
        let mut ranked = RankedLines::new(self, matches, only(file), true);
        let mut lines = Vec::new();
        while lines.len() < count
            && let Some(line) = ranked.next()?
        {
            lines.push(line);
        }
        lines.sort_by_key(Line::place);
        Ok(FileHits {
            path: self.snapshot.sources().file_by_id(file).path.to_string(),
            generated: self.is_generated(file),
            hits: self.hits(&lines, matches)?,
            more: ranked.next()?.is_some(),
        })
    }

    fn hits(&self, lines: &[Line], matches: &Matches) -> Result<Vec<Hit>> {
        let unread: Vec<&Line> =
            lines.iter().filter(|line| matches!(line, Line::Spotted(_))).collect();
        let places: Vec<_> = unread.iter().map(|line| line.place()).collect();
        let mut read = self
            .snapshot
            .sources()
            .map_lines(&places, |index, text| self.hit(unread[index], text, matches))?;

        let defined: Vec<Vec<_>> = unread
            .iter()
            .map(|line| distinct_symbols(line.spots()).take(SYMBOLS_PER_LINE).collect())
            .collect();
        let mut symbols = self.symbol_matches(&defined.concat(), matches)?.into_iter();
        for (hit, defined) in read.iter_mut().zip(&defined) {
            hit.defines = symbols.by_ref().take(defined.len()).collect();
        }
        let mut read = read.into_iter();
        let hits = lines.iter().filter_map(|line| match line {
            Line::Spotted(_) => read.next(),
            Line::Found(found) => Some(self.hit(line, found.text(), matches)),
        });
        Ok(hits.collect())
    }

    fn hit(&self, line: &Line, text: &str, matches: &Matches) -> Hit {
        let spotted = line.spots().iter().map(|spot| {
            let start = byte_offset(text, spot.column.saturating_sub(1));
            start..start + byte_offset(&text[start..], spot.length)
        });
        let mut marks: Vec<Range<usize>> = spotted.collect();
        let found = || {
            let regexes = matches.candidates.iter().filter(|it| self.affords(it.regex, text));
            regexes.map(|it| it.regex.find_iter(text).map(|found| found.range()))
        };
        let first_found =
            || found().filter_map(|mut ranges| ranges.next()).min_by_key(|range| range.start);
        let first = marks.first().cloned().or_else(first_found).unwrap_or(0..0);

        let excerpt = Excerpt::around(text, first.clone());
        let start = first.start - excerpt.marked.start;
        let end = start + excerpt.text.len();
        marks.extend(found().flat_map(|ranges| ranges.take_while(|range| range.start < end)));
        let in_excerpt = |offset: usize| offset.clamp(start, end) - start;
        let (file, number) = line.place();
        Hit {
            path: self.snapshot.sources().file_by_id(file).path.to_string(),
            line: number,
            column: text[..first.start].chars().count() as u32 + 1,
            marks: disjoint(
                marks.iter().map(|mark| in_excerpt(mark.start)..in_excerpt(mark.end)).collect(),
            ),
            text: excerpt.text,
            cut_start: excerpt.cut_before,
            cut_end: excerpt.cut_after,
            defines: Vec::new(),
        }
    }

    fn best_symbols(
        &self,
        query: &Query,
        matches: &Matches,
        total: usize,
    ) -> Result<SymbolMatches, SearchError> {
        let symbols = self.ranked_symbols(query, matches, total);
        Ok(SymbolMatches {
            total: symbols.len(),
            first: self.symbol_matches(&symbols[..symbols.len().min(BEST_SYMBOLS)], matches)?,
        })
    }

    /// `total` is the number of files or lines that match.
    fn ranked_symbols(
        &self,
        query: &Query,
        matches: &Matches,
        total: usize,
    ) -> Vec<(SymbolId, Reason)> {
        let mut spots: Vec<Spot> =
            matches.spots.iter().filter(|spot| spot.defines.is_some()).copied().collect();
        // A regex or substring that is in no file may still be in a computed name.
        if total == 0
            && is_filtered_text(&query.expr)
            && let Ok(sites) = self.select_all(query.expr.parts(), None, None)
        {
            spots.extend(
                sites.iter().map(|site| Spot::of_definition(site, Rank::Definition, Reason::Name)),
            );
        }
        spots.sort_by_key(|spot| (self.is_generated(spot.file), spot.rank, spot.file, spot.line));
        distinct_symbols(&spots).collect()
    }

    fn symbol_matches(
        &self,
        found: &[(SymbolId, Reason)],
        matches: &Matches,
    ) -> Result<Vec<SymbolMatch>> {
        let asked = matches.target;
        let ids: Vec<SymbolId> = found.iter().map(|&(id, _)| id).collect();
        let matches = self.snapshot.symbol_table().get_all(&ids)?.into_iter().zip(found).map(
            |(symbol, &(_, reason))| {
                let targets = if symbol.kind == SymbolKind::Def {
                    self.snapshot.roots().of(&symbol)
                } else {
                    Vec::new()
                };
                let home = || targets.first().and_then(|_| self.snapshot.roots().home(&symbol));
                let target = targets.iter().copied().find(|it| Some(it.id) == asked).or_else(home);
                SymbolMatch { target: target.map(|target| target.name.clone()), symbol, reason }
            },
        );
        Ok(matches.collect())
    }

    fn is_generated(&self, file: FileId) -> bool {
        self.snapshot.sources().file_by_id(file).kind == FileKind::Generated
    }
}

impl<'a> RankedLines<'a> {
    fn new(
        search: &'a Search<'a>,
        matches: &'a Matches<'a>,
        files: Range<FileId>,
        is_ranked: bool,
    ) -> Self {
        let spots = spots_in(&matches.spots, &files);
        let scan = LineScan::new(search, &matches.candidates, files);
        let mut lines = Self { search, spots, spotted: Vec::new(), scan, found: None, is_ranked };
        let by_line =
            spots.chunk_by(|left, right| (left.file, left.line) == (right.file, right.line));
        let mut spotted: Vec<Line> = by_line.map(Line::Spotted).collect();
        spotted.sort_by_key(|line| std::cmp::Reverse(lines.order(line)));
        lines.spotted = spotted;
        lines
    }

    fn next(&mut self) -> Result<Option<Line<'a>>> {
        while self.found.is_none()
            && let Some(found) = self.scan.next()?
        {
            let line = Line::Found(found);
            let has_spot = self
                .spots
                .binary_search_by_key(&line.place(), |spot| (spot.file, spot.line))
                .is_ok();
            self.found = (!has_spot).then_some(line);
        }
        Ok(match (self.spotted.last(), &self.found) {
            (Some(spotted), Some(found)) if self.order(found) < self.order(spotted) => {
                self.found.take()
            }
            _ => self.spotted.pop().or_else(|| self.found.take()),
        })
    }

    /// Generated files have the highest ids, so a scan's lines already come in this order.
    fn order(&self, line: &Line) -> Order {
        let (file, number) = line.place();
        let rank =
            line.spots().first().filter(|_| self.is_ranked).map_or(Rank::Use, |spot| spot.rank);
        (self.search.is_generated(file), rank, file, number)
    }
}

impl Line<'_> {
    fn place(&self) -> (FileId, u32) {
        match self {
            Self::Spotted(spots) => (spots[0].file, spots[0].line),
            Self::Found(found) => (found.file(), found.number),
        }
    }

    fn spots(&self) -> &[Spot] {
        match self {
            Self::Spotted(spots) => spots,
            Self::Found(_) => &[],
        }
    }
}

/// This is false for a query such as `path:AMDGPU -foo`, whose hits are whole files.
fn marks_lines(expr: &Expr) -> bool {
    match expr {
        Expr::All(parts) | Expr::Any(parts) => parts.iter().any(marks_lines),
        Expr::Not(inner) => inner.has(Condition::selects_symbols),
        Expr::Term(term) => !term.condition.selects_files(),
    }
}

/// Whether the query is only terms of text, beside filters of files, so that it can describe a name.
fn is_filtered_text(expr: &Expr) -> bool {
    let is_text =
        |part: &&Expr| matches!(part, Expr::Term(it) if matches!(it.condition, Condition::Text(_)));
    let (texts, others): (Vec<&Expr>, Vec<&Expr>) = expr.parts().into_iter().partition(is_text);
    !texts.is_empty() && !others.iter().any(|part| part.has(|it| !it.selects_files()))
}

fn only(file: FileId) -> Range<FileId> {
    file..FileId(file.0 + 1)
}

fn spots_in<'a>(sorted: &'a [Spot], files: &Range<FileId>) -> &'a [Spot] {
    let before = |file| sorted.partition_point(|spot| spot.file < file);
    &sorted[before(files.start)..before(files.end)]
}

fn distinct_symbols(spots: &[Spot]) -> impl Iterator<Item = (SymbolId, Reason)> {
    let mut seen = FxHashSet::default();
    spots.iter().filter_map(|spot| spot.defines).filter(move |&(symbol, _)| seen.insert(symbol))
}

fn disjoint(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    // A regex such as `.` finds each character apart, and a reply can have 100,000 lines.
    ranges.shrink_to_fit();
    ranges
}
