//! The evaluator's state between two statements, from which another evaluation can go on.
//!
//! That state follows from the tokens read so far and from nothing else. So any root that begins
//! with the same tokens in the same places can resume from it, whichever includes and macros lead
//! to them. Its own preprocessor still runs, but passes over each stretch of tokens unread.

use crate::lower::Lowerer;
use crate::source::SourceFile;
use crate::syntax::{Parser, Stretch};

/// What an evaluation had made at a [`Pause`](crate::Pause), and the text that it had read.
pub struct Checkpoint {
    pub(crate) state: State,
    pub(crate) stretches: Vec<Stretch>,
    pub(crate) sources: Vec<SourceFile>,
}

/// All that lasts from one statement to the next, but for the parser.
#[derive(Clone)]
pub(crate) struct State {
    pub(crate) lowerer: Lowerer,
    pub(crate) marks: Vec<Mark>,
}

/// How many there were of each at one pause.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Mark {
    pub(crate) stretches: usize,
    pub(crate) records: usize,
    pub(crate) classes: usize,
    pub(crate) symbols: usize,
    /// Whether it could have been a checkpoint.
    pub(crate) is_clean: bool,
}

impl Checkpoint {
    /// How many records it has.
    pub fn records(&self) -> usize {
        self.state.lowerer.engine.model.records.len()
    }

    pub(crate) fn of(parser: &Parser, state: &State) -> Option<Checkpoint> {
        let mark = state.marks.last().filter(|mark| mark.is_clean)?;
        Some(Checkpoint {
            state: state.clone(),
            stretches: parser.stream.stretches[..mark.stretches].to_vec(),
            sources: parser.stream.sources.clone(),
        })
    }

    /// Takes a new parser to where this checkpoint's was, if it has the same tokens on the way.
    pub(crate) fn resume<'f>(&self, mut parser: Parser<'f>) -> Option<(Parser<'f>, State)> {
        let fits = parser.stream.dialect == self.state.lowerer.engine.model.dialect
            && self.stretches.iter().all(|&stretch| parser.skip(stretch, &self.sources))
            && parser.is_between_stretches();
        fits.then(|| (parser, self.state.clone()))
    }
}

impl State {
    pub(crate) fn mark(&mut self, parser: &Parser) {
        let engine = &self.lowerer.engine;
        self.marks.push(Mark {
            // The parser has read one token of the next.
            stretches: parser.stream.stretches.len() - 1,
            records: engine.model.records.len(),
            classes: engine.model.classes.len(),
            symbols: engine.names.symbols.len(),
            is_clean: parser.is_between_stretches() && !engine.is_stopped,
        });
    }
}
