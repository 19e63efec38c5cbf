//! A comparison as lines of text.

use std::collections::HashSet;
use std::io::{self, Write};

use tdgrok_store::{
    BitChange, Cause, Change, Diff, DiffTotals, Paging, Place, RecordDiff, Reordering,
};

use crate::output::{count, plain};

/// How many records are spelled out at a time.
const BATCH: usize = 2_000;

pub(super) struct Printer {
    is_summary: bool,
    /// A root that includes another has all of its changes again, and those are not repeated.
    printed: HashSet<(Place, String)>,
    errors: HashSet<String>,
}

impl Printer {
    pub(super) fn new(is_summary: bool) -> Printer {
        Printer { is_summary, printed: HashSet::new(), errors: HashSet::new() }
    }

    /// In place of a comparison, `diff` may have the one project that has the root.
    pub(super) fn root(
        &mut self,
        out: &mut impl Write,
        name: &str,
        diff: Result<&Diff, &str>,
        is_main: bool,
    ) -> io::Result<()> {
        let diff = match diff {
            Ok(diff) => diff,
            Err(project) => return writeln!(out, "{}: only in {project}", plain(name)),
        };
        let (before, totals) = (self.printed.len(), &diff.totals);
        if !self.is_summary {
            self.records(out, diff, is_main)?;
        }
        for Reordering { kind, records, first, passed, .. } in &totals.order {
            if self.printed.insert((first.place.clone(), kind.clone())) || is_main {
                let moved = count(*records, &format!("{kind} record"));
                let line = format!(
                    "{}: order: {moved} moved, the first past the one at {}",
                    first.place, passed.place
                );
                writeln!(out, "{}", plain(&line))?;
            }
        }
        for error in totals.errors.iter().filter(|&it| self.errors.insert(it.clone())) {
            writeln!(out, "only one of the projects has this error: {}", plain(error))?;
        }
        let has_no_list = self.is_summary
            || totals.added + totals.removed + totals.changed + totals.order.len() == 0;
        if is_main || self.printed.len() > before || totals.differs && has_no_list {
            self.totals(out, name, totals)?;
        }
        Ok(())
    }

    /// Records that differ alike are listed together, above what differs.
    fn records(&mut self, out: &mut impl Write, diff: &Diff, is_main: bool) -> io::Result<()> {
        let (mut next, mut last) = (Some(0), None::<RecordDiff>);
        while let Some(offset) = next {
            let page = diff.records(Paging { offset, limit: BATCH });
            for record in page.items {
                let Some(side) = record.new.as_ref().or(record.old.as_ref()) else { continue };
                if !self.printed.insert((side.place.clone(), record.name.clone())) && !is_main {
                    continue;
                }
                last.iter()
                    .filter(|it| !it.differs_like(&record))
                    .try_for_each(|it| differences(out, it))?;
                let is_new = |cause: &&Cause| {
                    last.as_ref().is_none_or(|it| it.cause.as_ref() != Some(cause))
                };
                let is_elsewhere = |it: &&Cause| {
                    (&it.place.path, it.place.line) != (&side.place.path, side.place.line)
                };
                if let Some(Cause { place, text, is_removed, .. }) =
                    record.cause.as_ref().filter(is_new).filter(is_elsewhere)
                {
                    let what = if *is_removed { "removed" } else { "edited" };
                    writeln!(
                        out,
                        "{}",
                        plain(&format!("{}:{}: {what} line: {text}", place.path, place.line))
                    )?;
                } else if record.cause.is_none()
                    && last.as_ref().is_some_and(|it| it.cause.is_some())
                {
                    writeln!(out, "For the rest, no edited line was found:")?;
                }
                writeln!(
                    out,
                    "{}",
                    plain(&format!("{}: {} {}", side.place, record.change.as_str(), record.name))
                )?;
                last = Some(record);
            }
            next = page.next;
        }
        last.iter().try_for_each(|record| differences(out, record))
    }

    fn totals(&self, out: &mut impl Write, name: &str, totals: &DiffTotals) -> io::Result<()> {
        let DiffTotals { added, removed, changed, unchanged, .. } = totals;
        writeln!(
            out,
            "{}: {added} added, {removed} removed, {changed} changed, {unchanged} unchanged",
            plain(name)
        )?;
        // With no record listed, only this shows why the sides differ.
        let is_unexplained = added + removed + changed == 0;
        let fields = totals.fields.iter().map(|field| (field, ""));
        for (total, prefix) in fields.chain(totals.classes.iter().map(|class| (class, "class "))) {
            if self.is_summary || is_unexplained || !total.has_effect {
                let effect = if total.has_effect { "" } else { ", with no effect" };
                writeln!(
                    out,
                    "  {} {prefix}{}: {}{effect}",
                    sign(total.change),
                    plain(&total.name),
                    count(total.records, "record")
                )?;
            }
        }
        Ok(())
    }
}

fn differences(out: &mut impl Write, record: &RecordDiff) -> io::Result<()> {
    let classes =
        record.classes.iter().map(|class| format!("  {} class {}", sign(class.change), class.name));
    let fields = record
        .fields
        .iter()
        .flat_map(|it| changed_field(&it.name, it.change, &it.bits, [&it.old, &it.new]));
    classes.chain(fields).try_for_each(|line| writeln!(out, "{}", plain(&line)))
}

/// A line for each range of bits that changed, or else one for the whole value.
pub(crate) fn changed_field(
    name: &str,
    change: Change,
    bits: &[BitChange],
    values: [&Option<String>; 2],
) -> Vec<String> {
    if bits.is_empty() {
        let values = Vec::from_iter(values.into_iter().flatten().map(String::as_str)).join(" -> ");
        return vec![format!("  {} {name}: {values}", sign(change))];
    }
    bits.iter()
        .map(|it| format!("  ~ {name}{{{}}}: {} -> {}", it.range(), it.old, it.new))
        .collect()
}

fn sign(change: Change) -> char {
    match change {
        Change::Added => '+',
        Change::Removed => '-',
        Change::Changed => '~',
    }
}
