//! Which records each line of source, and each multiclass, took part in making.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tdgrok_store::{FileId, RootId, Symbol, SymbolId, SymbolKind, Target};
use tdgrok_tablegen::{Records, Span};

use super::scope::Scope;
use crate::format;

#[derive(Default)]
pub(super) struct RecordsByLine {
    lines: BTreeMap<(RootId, FileId, u32), Vec<SymbolId>>,
    multiclasses: FxHashMap<RootId, FxHashMap<String, Vec<SymbolId>>>,
    /// The class and arguments of each anonymous record that a `defm` made.
    readable: FxHashMap<SymbolId, String>,
}

impl RecordsByLine {
    /// The records that a multiclass or a `defm` took part in making, in any of the targets.
    pub(super) fn made_by(&self, targets: &[&Target], maker: &Symbol) -> Vec<SymbolId> {
        let mut made = Vec::new();
        for target in targets {
            if maker.kind == SymbolKind::Multiclass {
                let by_name = self.multiclasses.get(&target.id);
                made.extend(by_name.and_then(|it| it.get(&maker.name)).into_iter().flatten());
            } else {
                let [first, last] =
                    [maker.definition.line, maker.end_line.max(maker.definition.line)];
                let within = self
                    .lines
                    .range((target.id, maker.file, first)..=(target.id, maker.file, last));
                made.extend(within.flat_map(|(_, records)| records));
            }
        }
        made.sort_unstable();
        made.dedup();
        made
    }

    pub(super) fn readable<'a>(&'a self, record: &'a Symbol) -> &'a str {
        self.readable.get(&record.id).unwrap_or(&record.name)
    }

    pub(super) fn add(&mut self, scope: &Scope<'_>, target: &Target, records: &Records) {
        let mut by_span = FxHashMap::<Span, Vec<SymbolId>>::default();
        let mut by_multiclass = FxHashMap::<&str, Vec<SymbolId>>::default();
        for record in records.iter() {
            let Some(member) = scope.record(record.name(), Some(&target.name)) else { continue };
            for name in record.multiclasses() {
                by_multiclass.entry(name).or_default().push(member.symbol.id);
            }
            if record.is_anonymous() && record.multiclasses().next().is_some() {
                self.readable.insert(member.symbol.id, format::shortened(&record.readable()));
            }
            for span in record.origin_spans() {
                by_span.entry(span).or_default().push(member.symbol.id);
            }
        }
        let by_multiclass = by_multiclass.into_iter().map(|(name, made)| (name.to_owned(), made));
        self.multiclasses.insert(target.id, by_multiclass.collect());
        for (span, made) in by_span {
            let place = records.place(span);
            if let Some(file) = scope.snapshot.sources().find_file(place.path) {
                self.lines.entry((target.id, file.id, place.line)).or_default().extend(made);
            }
        }
    }
}
