//! Evaluating a root file from start to end.

use std::cmp::Reverse;

use bumpalo::Bump;

use crate::cancellation::Cancellation;
use crate::checkpoint::{Checkpoint, Mark, State};
use crate::diagnostic::{Diagnostic, Severity};
use crate::dialect::Dialect;
use crate::follow_on_errors::drop_follow_on_errors;
use crate::limits;
use crate::lower::Lowerer;
use crate::model::ClassId;
use crate::names::Names;
use crate::records::Records;
use crate::source::{FileId, Files, Include, Lines, SourceFile, Span};
use crate::syntax::{Parser, Reading, Stream, Stretch};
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
    /// So many of the first records came from a [`Checkpoint`].
    pub resumed: usize,
    pub(crate) stretches: Vec<Stretch>,
    pub(crate) marks: Vec<Mark>,
    pub(crate) redefined_classes: Vec<ClassId>,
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

/// An evaluation that has finished a statement, and that goes on in another stretch of text: after
/// an `include`, a directive or the end of a file.
pub struct Pause<'a> {
    parser: &'a Parser<'a>,
    state: &'a State,
}

/// Evaluates `root`. Errors become diagnostics, and evaluation goes on at the next statement.
///
/// The work is done on a thread of its own, whose stack holds the deepest input that is allowed.
/// It heeds the [`Cancellation`] of the calling thread.
pub fn evaluate(root: SourceFile, files: &(dyn Files + Sync), options: &Options) -> Evaluation {
    evaluate_from(root, files, options, &[], &mut |_| {})
}

/// Gives just what [`evaluate`] does, but starts from the furthest of `checkpoints` that fits.
/// `on_pause` hears of each pause after that.
pub fn evaluate_from(
    root: SourceFile,
    files: &(dyn Files + Sync),
    options: &Options,
    checkpoints: &[&Checkpoint],
    on_pause: &mut (dyn FnMut(Pause) + Send),
) -> Evaluation {
    let cancellation = Cancellation::current();
    limits::on_deep_stack(|| {
        let (parser, mut state) = start(root, files, options, checkpoints);
        state.lowerer.engine.heed(cancellation);
        run(parser, state, on_pause)
    })
}

impl Evaluation {
    /// Whether llvm-tblgen would reject the root.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// How many symbols there were at each [`Pause`]. An edit of a file seldom changes how many
    /// there are between two pauses elsewhere.
    pub fn symbols_at_pauses(&self) -> impl Iterator<Item = usize> {
        self.marks.iter().map(|mark| mark.symbols)
    }
}

impl Pause<'_> {
    /// The files that have given a token so far, by [`FileId::index`].
    pub fn sources(&self) -> &[SourceFile] {
        &self.parser.stream.sources
    }

    /// The file in which evaluation goes on. After the last statement it is the root.
    pub fn next_file(&self) -> FileId {
        self.parser.file()
    }

    /// Whether evaluation goes on with the first token of that file.
    pub fn enters_file(&self) -> bool {
        let earlier = self.parser.stream.stretches.iter().rev().skip(1);
        earlier.map(|stretch| stretch.span.file).all(|file| file != self.next_file())
    }

    /// Whether the end of this file is still to come. It is for each that includes the next file.
    pub fn is_within(&self, path: &str) -> bool {
        self.parser.stream.is_within(path)
    }

    /// Those so far. At the end, any that only follow from a missing include are dropped.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.state.lowerer.engine.diagnostics()
    }

    /// A copy of the evaluator's state. There is none just after a syntax error.
    pub fn checkpoint(&self) -> Option<Checkpoint> {
        Checkpoint::of(self.parser, self.state)
    }
}

fn start<'f>(
    mut root: SourceFile,
    files: &'f (dyn Files + Sync),
    options: &Options,
    checkpoints: &[&Checkpoint],
) -> (Parser<'f>, State) {
    let mut state = State { lowerer: Lowerer::new(options.dialect), marks: Vec::new() };
    if let Err(failure) = limits::SOURCE.check(root.text.len()) {
        let start = Span { file: FileId::new(0), start: 0, end: 0 };
        state.lowerer.engine.report(failure.at(start));
        root.text = "".into();
    }
    let parser =
        || Parser::new(Stream::new(root.clone(), files, options.dialect, &options.defines));
    let mut furthest_first = checkpoints.to_vec();
    furthest_first.sort_by_key(|checkpoint| Reverse(checkpoint.stretches.len()));
    let resumed = furthest_first.into_iter().find_map(|checkpoint| checkpoint.resume(parser()));
    resumed.unwrap_or_else(|| (parser(), state))
}

fn run(mut parser: Parser, mut state: State, on_pause: &mut dyn FnMut(Pause)) -> Evaluation {
    let (mut arena, resumed) = (Bump::new(), state.lowerer.engine.model.records.len());
    while !state.lowerer.engine.is_stopped
        && let Some(statement) = parser.statement(&mut state.lowerer.engine.model.texts, &arena)
    {
        state.lowerer.statement(&statement);
        arena.reset();
        if parser.stream.has_new_stretch {
            state.mark(&parser);
            on_pause(Pause { parser: &parser, state: &state });
        }
    }
    let State { lowerer: Lowerer { engine, redefined_classes, .. }, marks } = state;
    let (mut model, names, mut diagnostics) = engine.finish();
    drop_follow_on_errors(&mut diagnostics, &names);
    let Reading { sources, includes, stretches, prefixes } = parser.stream.finish();
    model.files = sources.iter().map(Lines::new).collect();
    let prefixes = prefixes.into_iter().filter_map(|(file, stretches)| {
        let position = marks.binary_search_by_key(&stretches, |mark| mark.stretches).ok()?;
        Some(Prefix { file, records: marks[position].records, classes: marks[position].classes })
    });
    Evaluation {
        records: Records::new(model),
        prefixes: prefixes.collect(),
        resumed,
        names,
        diagnostics,
        sources,
        includes,
        stretches,
        marks,
        redefined_classes,
    }
}
