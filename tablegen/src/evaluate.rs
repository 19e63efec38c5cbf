//! Evaluating a root file from start to end.

use bumpalo::Bump;

use crate::diagnostic::{Diagnostic, Severity};
use crate::dialect::Dialect;
use crate::follow_on_errors::drop_follow_on_errors;
use crate::limits;
use crate::lower::Lowerer;
use crate::names::Names;
use crate::records::Records;
use crate::source::{FileId, Files, Include, Lines, SourceFile, Span};
use crate::syntax::{Parser, Stream};
use crate::table::Id;

/// How to read a root.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub dialect: Dialect,
    /// Macros that are defined from the start, as by `-D`.
    pub defines: Vec<String>,
}

/// Everything that one root gives. With errors, it has as much as could be evaluated.
#[non_exhaustive]
pub struct Evaluation {
    pub records: Records,
    pub names: Names,
    pub diagnostics: Vec<Diagnostic>,
    /// The files are indexed by [`FileId::index`].
    pub sources: Vec<SourceFile>,
    pub includes: Vec<Include>,
    /// The smallest prefix comes first.
    pub prefixes: Vec<Prefix>,
}

/// A file that the root includes before anything else, as AMDGPUGISel.td does AMDGPU.td.
///
/// The first records and classes are exactly those that the file gives as a root of its own, so
/// one evaluation serves both: see [`Records::truncate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prefix {
    pub file: FileId,
    pub records: usize,
    pub classes: usize,
}

/// Evaluates `root`. Errors become diagnostics, and evaluation goes on at the next statement.
///
/// The work is done on a thread of its own, whose stack holds the deepest input that is allowed.
pub fn evaluate(root: SourceFile, files: &(dyn Files + Sync), options: &Options) -> Evaluation {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
        let thread = builder.spawn_scoped(scope, || run(root, files, options));
        let thread = thread.expect("the system has no room for another thread");
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl Evaluation {
    /// Whether llvm-tblgen would reject the root.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

fn run(mut root: SourceFile, files: &(dyn Files + Sync), options: &Options) -> Evaluation {
    let mut lowerer = Lowerer::new(options.dialect);
    if let Err(failure) = limits::SOURCE.check(root.text.len()) {
        let start = Span { file: FileId::new(0), start: 0, end: 0 };
        lowerer.engine.report(failure.at(start));
        root.text = "".into();
    }
    let mut parser = Parser::new(Stream::new(root, files, options.dialect, &options.defines));
    let mut prefixes = Vec::new();
    let mut arena = Bump::new();
    while !lowerer.engine.is_stopped
        && let Some(statement) = parser.statement(&mut lowerer.engine.model.texts, &arena)
    {
        lowerer.statement(&statement);
        arena.reset();
        let model = &lowerer.engine.model;
        let (records, classes) = (model.records.len(), model.classes.len());
        let ended = parser.stream.ended_prefixes.iter();
        prefixes.extend(ended.map(|&file| Prefix { file, records, classes }));
    }
    let (mut model, names, mut diagnostics) = lowerer.engine.finish();
    drop_follow_on_errors(&mut diagnostics, &names);
    let Stream { sources, includes, .. } = parser.stream;
    model.files = sources.iter().map(Lines::new).collect();
    Evaluation { records: Records::new(model), names, diagnostics, sources, includes, prefixes }
}
