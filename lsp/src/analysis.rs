//! One finished evaluation of a root, with the texts that it read.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{
    Cancellation, Checkpoint, Diagnostic, Evaluation, Names, Occurrence, Options, Pause, Record,
    Records, Span, Symbol, SymbolId, SymbolKind, evaluate_from,
};

use crate::documents::Documents;
use crate::error::{Refusal, Result};
use crate::files::{Inputs, Reader};
use crate::instruction_set::InstructionSet;
use crate::root::{Loader, Root};
use crate::source::{Place, Source};

pub(crate) struct Analysis {
    pub(crate) root: Arc<Root>,
    pub(crate) inputs: Inputs,
    /// They are indexed by the files' ids.
    pub(crate) sources: Vec<Arc<Source>>,
    pub(crate) records: Arc<Records>,
    pub(crate) names: Names,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) instruction_set: InstructionSet,
    pub(crate) took: Duration,
    /// This leads from the name of a class or multiclass to its position among the symbols.
    templates: OnceLock<FxHashMap<(SymbolKind, String), usize>>,
}

impl Analysis {
    /// It fails only if the thread's cancellation is raised.
    pub(crate) fn of(root: &Arc<Root>, reader: &Reader) -> Result<Analysis> {
        Analysis::resumed(root, &Loader::new(root, reader), &[], &mut |_| {})
    }

    pub(crate) fn resumed(
        root: &Arc<Root>,
        loader: &Loader,
        checkpoints: &[&Checkpoint],
        on_pause: &mut (dyn FnMut(Pause) + Send),
    ) -> Result<Analysis> {
        heed_cancellation()?;
        let start = Instant::now();
        let options = Options { dialect: root.dialect, defines: root.defines.clone() };
        let Evaluation { records, names, diagnostics, sources, .. } =
            evaluate_from(loader.first.for_evaluator(), loader, &options, checkpoints, on_pause);
        heed_cancellation()?;
        let records = Arc::new(records);
        Ok(Analysis {
            root: Arc::clone(root),
            inputs: loader.inputs(),
            sources: loader.sources(&sources),
            instruction_set: InstructionSet::new(Arc::clone(&records), root.settings.clone()),
            records,
            names,
            diagnostics,
            took: start.elapsed(),
            templates: OnceLock::new(),
        })
    }

    /// Whether it has read each open document as that is now, or not at all.
    pub(crate) fn has_seen(&self, documents: &Documents) -> bool {
        documents
            .sources()
            .all(|now| self.file(&now.path).is_none_or(|file| self.sources[file].has_text_of(now)))
    }

    pub(crate) fn file(&self, path: &str) -> Option<usize> {
        self.sources.iter().position(|source| source.path == path)
    }

    pub(crate) fn place(&self, span: Span) -> Place {
        place(&self.sources, span)
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.names.symbols[id.index()]
    }

    pub(crate) fn name(&self, symbol: &Symbol) -> &str {
        self.records.text(symbol.name)
    }

    pub(crate) fn record_of(&self, symbol: &Symbol) -> Option<Record<'_>> {
        symbol.record.map(|record| self.records.record(record))
    }

    pub(crate) fn occurrences_in(&self, file: usize) -> &[Occurrence] {
        let all = &self.names.occurrences;
        let end_of = |file: usize| all.partition_point(|it| it.span.file.index() < file);
        &all[end_of(file)..end_of(file + 1)]
    }

    pub(crate) fn template(&self, kind: SymbolKind, name: &str) -> Option<&Symbol> {
        let templates = self.templates.get_or_init(|| {
            let symbols = self.names.symbols.iter().enumerate();
            let templates = symbols
                .filter(|it| matches!(it.1.kind, SymbolKind::Class | SymbolKind::Multiclass));
            templates.map(|(index, it)| ((it.kind, self.name(it).to_owned()), index)).collect()
        });
        Some(&self.names.symbols[*templates.get(&(kind, name.to_owned()))?])
    }

    /// The records that the statements in this part of a file made, or helped to make.
    pub(crate) fn made_in(&self, file: usize, range: Range<usize>) -> Vec<Record<'_>> {
        let is_there =
            |span: Span| span.file.index() == file && range.contains(&(span.start as usize));
        let made = self.records.iter().filter(|record| record.origin_spans().any(is_there));
        made.filter(|&record| !self.is_class_value(record)).collect()
    }

    /// Whether the symbol is a record whose name is not written at its `def`.
    pub(crate) fn is_computed(&self, symbol: &Symbol) -> bool {
        symbol.kind == SymbolKind::Def
            && symbol.scope.is_some_and(|scope| self.symbol(scope).span == symbol.span)
    }

    /// Whether a symbol has a name that later statements could use, or is a named `defm`.
    pub(crate) fn is_global(&self, symbol: &Symbol) -> bool {
        match symbol.kind {
            SymbolKind::Class
            | SymbolKind::Multiclass
            | SymbolKind::Defset
            | SymbolKind::Deftype => true,
            SymbolKind::Def => self
                .record_of(symbol)
                .is_some_and(|it| !it.is_anonymous() && !it.name().starts_with("anonymous_")),
            SymbolKind::Defm => {
                symbol.scope.is_none() && !self.name(symbol).starts_with(['(', '"'])
            }
            SymbolKind::Variable => {
                // The variable of a loop or an operator has no owner either.
                let name = self.place(symbol.span);
                symbol.scope.is_none()
                    && name.source.line_before(name.range.start).trim_end() == "defvar"
            }
            SymbolKind::DefTemplate | SymbolKind::TemplateArgument | SymbolKind::Field => false,
        }
    }

    /// The outermost statement that had a part in a symbol: for most, the one line only about it.
    pub(crate) fn outermost_span(&self, symbol: &Symbol) -> Span {
        let record = self.record_of(symbol).filter(|_| self.is_computed(symbol));
        let is_use = |&span: &Span| !matches!(self.place(span).text(), "foreach" | "if" | "else");
        record.and_then(|it| it.origin_spans().skip(1).filter(is_use).last()).unwrap_or(symbol.span)
    }

    fn is_class_value(&self, record: Record) -> bool {
        let symbol = self.symbol(record.symbol());
        record.is_anonymous() && symbol.span == symbol.extent
    }
}

pub(crate) fn place(sources: &[Arc<Source>], span: Span) -> Place {
    sources[span.file.index()].place(bytes(span))
}

pub(crate) fn bytes(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

pub(crate) fn heed_cancellation() -> Result<()> {
    if Cancellation::current().is_cancelled() { Err(Refusal::cancelled()) } else { Ok(()) }
}
