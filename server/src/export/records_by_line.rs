//! Which records each line of source took part in making.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tdgrok_store::{FileId, RootId, Symbol, SymbolId, Target};
use tdgrok_tablegen::{Records, Span};

use super::scope::Scope;

/// For each target and line, the records that a statement on that line took part in making.
#[derive(Default)]
pub(super) struct RecordsByLine(BTreeMap<(RootId, FileId, u32), Vec<SymbolId>>);

impl RecordsByLine {
    /// The records that the statements within these symbols took part in making.
    pub(super) fn made_by(&self, target: &Target, makers: &[&Symbol]) -> Vec<SymbolId> {
        let within = |maker: &&Symbol| {
            let [first, last] = [maker.definition.line, maker.end_line.max(maker.definition.line)];
            self.0.range((target.id, maker.file, first)..=(target.id, maker.file, last))
        };
        let mut made: Vec<_> =
            makers.iter().flat_map(within).flat_map(|it| it.1).copied().collect();
        made.sort_unstable();
        made.dedup();
        made
    }

    pub(super) fn add(&mut self, scope: &Scope<'_>, target: &Target, records: &Records) {
        let mut by_span = FxHashMap::<Span, Vec<SymbolId>>::default();
        for record in records.iter() {
            let Some(member) = scope.record(record.name(), Some(&target.name)) else { continue };
            for span in record.origin_spans() {
                by_span.entry(span).or_default().push(member.symbol.id);
            }
        }
        for (span, made) in by_span {
            let place = records.place(span);
            if let Some(file) = scope.snapshot.sources().find_file(place.path) {
                self.0.entry((target.id, file.id, place.line)).or_default().extend(made);
            }
        }
    }
}
