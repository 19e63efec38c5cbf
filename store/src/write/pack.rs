//! Packs what one file names: by run for showing it, and by symbol for references.

use std::ops::Range;

use rayon::prelude::*;

use crate::model::{FileId, Role, SymbolId};
use crate::packed::{
    PackedLink, PackedPass, PackedPlace, PackedTarget, PassDetail, compress, pack, pack_onto,
    pack_places,
};
use crate::source_text::{Run, SourceText};
use crate::write::graph::{FileLinks, Pointer};
use crate::write::packed_mentions::{Mention, NewPass};
use crate::write::parts::{FilePart, Mentioned};

/// A passed value is shown up to this many bytes; its place leads to the rest.
const LONGEST_PASS: usize = 160;

#[derive(Default)]
pub(super) struct PackedFile {
    /// The links of each run that has any, with its number.
    pub(super) links: Vec<(usize, Vec<u8>)>,
    /// The line and column of each pointer.
    pub(super) pointer_positions: Vec<(u32, u32)>,
    pub(super) occurrences: Groups,
    pub(super) passes: Groups,
    pub(super) part: FilePart,
}

/// Packed places, in order of their symbols.
#[derive(Default)]
pub(super) struct Groups {
    /// Each has a symbol, its count of places, and their bytes.
    all: Vec<(SymbolId, u32, Range<usize>)>,
    bytes: Vec<u8>,
}

pub(super) fn pack_file(id: FileId, file: &SourceText, links: &FileLinks, key: u64) -> PackedFile {
    let (mut mentions, mut passes) = (links.mentions.clone(), links.passes.clone());
    for (packed, symbols) in &links.packed {
        packed.unpack(id, symbols, &mut mentions, &mut passes);
    }
    // They come as a few sorted lists, which the stable sort makes use of.
    mentions.sort();
    mentions.dedup_by_key(|mention| (mention.start, mention.end, mention.symbol));
    passes.sort_unstable();
    passes.dedup();
    let pointers = &links.pointers;
    let has_places = !mentions.is_empty() || !passes.is_empty() || !pointers.is_empty();
    if !has_places {
        return PackedFile { part: FilePart::new(key, &[], &[]), ..PackedFile::default() };
    }
    let file = file.expanded();
    let pack_run =
        |(number, run): (usize, Run)| Some((number, pack_links(&run, &mentions, pointers)?));
    let (links, (occurrences, mentioned)) = rayon::join(
        || file.runs().into_par_iter().enumerate().filter_map(pack_run).collect(),
        || group_mentions(&file, &mentions),
    );
    let passes = group_passes(&file, &passes);
    let arguments: Vec<SymbolId> = passes.all.iter().map(|group| group.0).collect();
    PackedFile {
        links,
        pointer_positions: pointers.iter().map(|it| file.position(it.start)).collect(),
        occurrences,
        passes,
        part: FilePart::new(key, &mentioned, &arguments),
    }
}

impl Groups {
    pub(super) fn iter(&self) -> impl Iterator<Item = (SymbolId, u32, &[u8])> {
        self.all.iter().map(|(symbol, count, range)| (*symbol, *count, &self.bytes[range.clone()]))
    }

    fn add(&mut self, symbol: SymbolId, count: usize, write: impl FnOnce(Vec<u8>) -> Vec<u8>) {
        let start = self.bytes.len();
        self.bytes = write(std::mem::take(&mut self.bytes));
        self.all.push((symbol, count as u32, start..self.bytes.len()));
    }
}

fn pack_links(run: &Run, mentions: &[Mention], pointers: &[Pointer]) -> Option<Vec<u8>> {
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
    (!links.is_empty()).then(|| compress(&pack(&links)))
}

fn starting_in<'a, T>(run: &Run, sorted: &'a [T], start: impl Fn(&T) -> u32) -> &'a [T] {
    let before = |offset| sorted.partition_point(|item| (start(item) as usize) < offset);
    &sorted[before(run.range.start)..before(run.range.end)]
}

fn group_mentions(file: &SourceText, mentions: &[Mention]) -> (Groups, Vec<Mentioned>) {
    // The mentions are in order of place, so their lines are found in one pass.
    let (mut line, last_line) = (1, file.line_count());
    let places: Vec<PackedPlace> = (mentions.iter())
        .map(|&Mention { start, end, role, .. }| {
            while line < last_line && file.line_start(line + 1) <= start {
                line += 1;
            }
            let column = file.characters(file.line_start(line)..start) + 1;
            PackedPlace { line, column, length: file.characters(start..end), role }
        })
        .collect();
    let order =
        mentions.iter().zip(0..).map(|(it, index): (_, u64)| u64::from(it.symbol.0) << 32 | index);
    let mut order: Vec<u64> = order.collect();
    order.sort_unstable();

    let (mut groups, mut mentioned) = (Groups::default(), Vec::new());
    for group in order.chunk_by(|left, right| left >> 32 == right >> 32) {
        let symbol = SymbolId((group[0] >> 32) as u32);
        let own = || group.iter().map(|&entry| places[entry as u32 as usize]);
        groups.add(symbol, group.len(), |bytes| pack_places(own(), bytes));
        let uses = own().filter(|it| it.role.is_use()).count() as u32;
        let definitions = own().filter(|it| it.role == Role::Definition).count() as u32;
        mentioned.push(Mentioned { symbol, uses, definitions });
    }
    (groups, mentioned)
}

fn group_passes(file: &SourceText, passes: &[NewPass]) -> Groups {
    let mut groups = Groups::default();
    for group in passes.chunk_by(|left, right| left.argument == right.argument) {
        let mut previous_line = 0;
        let pack_pass = |bytes, &NewPass { start, end, forwards, .. }: &NewPass| {
            let whole = &file.text[start as usize..end as usize];
            let shown = &whole[..whole.floor_char_boundary(LONGEST_PASS)];
            let (line, column) = file.position(start);
            let last_line = shown.rsplit('\n').next().unwrap_or_default();
            let more_lines = memchr::memchr_iter(b'\n', shown.as_bytes()).count() as u32;
            let detail = PassDetail { more_lines, is_cut: shown != whole, forwards };
            let pass = PackedPass {
                line_gap: line - std::mem::replace(&mut previous_line, line),
                column,
                last_line_bytes: last_line.len() as u32,
                detail: Some(detail).filter(|it| *it != PassDetail::default()),
            };
            pack_onto(&pass, bytes)
        };
        groups.add(group[0].argument, group.len(), |bytes| group.iter().fold(bytes, pack_pass));
    }
    groups
}
