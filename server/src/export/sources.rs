//! The mirror's `.td` files in memory, with every mention of its symbols: a query for each of its
//! pages would take minutes.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tdgrok_store::{
    FileId, FileKind, Occurrence, Place, Reference, ReferenceQuery, Snapshot, SymbolId,
};

use super::scope::{ExportedSymbol, SYMBOLS_AT_ONCE, Scope};
use crate::error::Result;

pub(super) struct Sources<'a> {
    snapshot: &'a Snapshot,
    lines: FxHashMap<FileId, Vec<String>>,
    /// They are sorted by symbol, and then by place.
    occurrences: Vec<Occurrence>,
}

impl<'a> Sources<'a> {
    pub(super) fn read(scope: &Scope<'a>) -> Result<Sources<'a>> {
        let snapshot = scope.snapshot;
        let files = scope.files.par_iter().filter(|file| file.kind == FileKind::TableGen);
        let lines = files.map(|file| {
            Ok((file.id, snapshot.sources().text(file.id)?.lines().map(str::to_owned).collect()))
        });
        let occurrences_of = |members: &[ExportedSymbol<'_>]| {
            let symbols = members.iter().map(|member| member.symbol.id).collect();
            let query = ReferenceQuery { symbols, file: None, file_kind: Some(FileKind::TableGen) };
            let mut found = snapshot.cross_references().occurrences(&query)?;
            found.retain(|occurrence| scope.has_file(occurrence.file));
            found.sort_by_key(|occurrence| occurrence.symbol);
            Ok(found)
        };
        let batches = scope.members.par_chunks(SYMBOLS_AT_ONCE).map(occurrences_of);
        let occurrences = batches.collect::<Result<Vec<_>>>()?.concat();
        Ok(Sources { snapshot, lines: lines.collect::<Result<_>>()?, occurrences })
    }

    pub(super) fn line_at(&self, place: &Place) -> &str {
        self.snapshot
            .sources()
            .find_file(&place.path)
            .map_or("", |file| self.line(file.id, place.line))
    }

    /// They come in order of place, and the definitions are among them.
    pub(super) fn references(&self, symbol: SymbolId) -> impl Iterator<Item = Reference> {
        let first = self.occurrences.partition_point(|occurrence| occurrence.symbol < symbol);
        let own = self.occurrences[first..].iter().take_while(move |it| it.symbol == symbol);
        own.map(|found| {
            self.snapshot.cross_references().reference(found, self.line(found.file, found.line))
        })
    }

    fn line(&self, file: FileId, number: u32) -> &str {
        let line = || self.lines.get(&file)?.get(number.checked_sub(1)? as usize);
        line().map_or("", String::as_str)
    }
}
