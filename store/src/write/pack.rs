//! Packs one file's text and mentions: by run for showing it, and by symbol for references.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use crate::model::{Role, SymbolId};
use crate::packed::{PackedLink, PackedPlace, PackedTarget, compress, pack, pack_onto};
use crate::source_text::{Run, SourceText};
use crate::write::graph::{Mention, Pointer};

pub(super) struct PackedFile<'a> {
    pub(super) runs: Vec<PackedRun<'a>>,
    /// The line and column of each pointer.
    pub(super) pointer_positions: Vec<(u32, u32)>,
    /// These are in order of symbol.
    pub(super) groups: Vec<Group>,
    pub(super) places: Vec<u8>,
}

pub(super) struct PackedRun<'a> {
    pub(super) text: Cow<'a, [u8]>,
    pub(super) links: Vec<u8>,
}

/// One symbol's mentions in one file.
pub(super) struct Group {
    pub(super) symbol: SymbolId,
    pub(super) count: u32,
    pub(super) uses: u32,
    pub(super) definitions: u32,
    /// The group's bytes within [`PackedFile::places`].
    pub(super) places: Range<usize>,
}

/// `pointers` must be sorted.
pub(super) fn pack_file<'a>(
    file: &'a SourceText,
    mut mentions: Vec<Mention>,
    pointers: &[Pointer],
) -> PackedFile<'a> {
    mentions.sort_unstable();
    mentions.dedup_by_key(|mention| (mention.start, mention.end, mention.symbol));
    let pack_run = |(number, run): (usize, Run)| PackedRun {
        text: file.compressed_run(number, &run),
        links: pack_links(&run, &mentions, pointers),
    };
    let has_places = !mentions.is_empty() || !pointers.is_empty();
    let expanded = if has_places { file.expanded() } else { Cow::Borrowed(file) };
    let (runs, (groups, places)) = rayon::join(
        || file.runs().into_par_iter().enumerate().map(pack_run).collect(),
        || group_by_symbol(&expanded, &mentions),
    );
    let pointer_positions = pointers.iter().map(|it| expanded.position(it.start)).collect();
    PackedFile { runs, pointer_positions, groups, places }
}

fn pack_links(run: &Run, mentions: &[Mention], pointers: &[Pointer]) -> Vec<u8> {
    let mentions = starting_in(run, mentions, |mention| mention.start)
        .iter()
        .filter(|mention| mention.role != Role::Computed)
        .map(|it| (it.start, it.end, PackedTarget::Symbol(it.role, it.symbol)));
    let pointers = starting_in(run, pointers, |pointer| pointer.start)
        .iter()
        .map(|it| (it.start, it.end, PackedTarget::Line(it.target, it.line.unwrap_or(1))));
    let mut links: Vec<_> = mentions.chain(pointers).collect();
    links.sort_by_key(|&(start, ..)| start);

    let mut previous = run.range.start as u32;
    let links: Vec<PackedLink> = (links.into_iter())
        .map(|(start, end, target)| {
            let gap = start - std::mem::replace(&mut previous, start);
            PackedLink { gap, length: end - start, target }
        })
        .collect();
    compress(&pack(&links))
}

fn starting_in<'a, T>(run: &Run, sorted: &'a [T], start: impl Fn(&T) -> u32) -> &'a [T] {
    let before = |offset| sorted.partition_point(|item| (start(item) as usize) < offset);
    &sorted[before(run.range.start)..before(run.range.end)]
}

fn group_by_symbol(file: &SourceText, mentions: &[Mention]) -> (Vec<Group>, Vec<u8>) {
    // The mentions are in order of place, so their lines are found in one pass.
    let (mut line, last_line) = (1, file.line_count());
    let mut order: Vec<(SymbolId, u32, u32)> = (mentions.iter().zip(0..))
        .map(|(mention, index)| {
            while line < last_line && file.line_start(line + 1) <= mention.start {
                line += 1;
            }
            (mention.symbol, index, line)
        })
        .collect();
    order.sort_unstable_by_key(|&(symbol, index, _)| u64::from(symbol.0) << 32 | u64::from(index));

    let (mut groups, mut places) = (Vec::new(), Vec::new());
    for group in order.chunk_by(|left, right| left.0 == right.0) {
        let (first_byte, mut previous_line) = (places.len(), 0);
        let (mut uses, mut definitions) = (0, 0);
        for &(_, index, line) in group {
            let Mention { start, end, role, .. } = mentions[index as usize];
            uses += u32::from(role.is_use());
            definitions += u32::from(role == Role::Definition);
            let place = PackedPlace {
                line_gap: line - std::mem::replace(&mut previous_line, line),
                column: file.characters(file.line_start(line)..start) + 1,
                length: file.characters(start..end),
                role,
            };
            places = pack_onto(&place, places);
        }
        let (symbol, count) = (group[0].0, group.len() as u32);
        groups.push(Group { symbol, count, uses, definitions, places: first_byte..places.len() });
    }
    (groups, places)
}
