//! Stores what several roots begin with only once.

use crate::checkpoint::Checkpoint;
use crate::evaluate::Evaluation;
use crate::model::Written;
use crate::records::stored_piece;
use crate::source::{Lines, SourceFile, Span};

/// A checkpoint whose records are stored, so that a root which begins with it need store only
/// the rest. [`Records::from_pieces`](crate::Records::from_pieces) reads the two together.
pub struct Beginning {
    checkpoint: Checkpoint,
    written: Written,
    first_piece: Vec<u8>,
}

impl Beginning {
    pub fn new(mut checkpoint: Checkpoint) -> Beginning {
        let model = &mut checkpoint.state.lowerer.engine.model;
        model.files = checkpoint.sources.iter().map(Lines::new).collect();
        let mut written = Written::default();
        let first_piece = stored_piece(model, model.classes.len(), &mut written, &[]);
        Beginning { checkpoint, written, first_piece }
    }

    pub fn first_piece(&self) -> &[u8] {
        &self.first_piece
    }

    pub fn checkpoint(&self) -> &Checkpoint {
        &self.checkpoint
    }

    /// The bytes of the second piece. There are some only if the evaluation passed through the
    /// checkpoint and changed nothing from before it. Then its first symbols, edges, passes,
    /// unresolved names and files are the checkpoint's too.
    pub fn rest_of(&self, evaluation: &Evaluation) -> Option<Vec<u8>> {
        let Checkpoint { state, stretches, sources } = &self.checkpoint;
        let (lowerer, model) = (&state.lowerer, evaluation.records.model());
        let later_classes = evaluation.redefined_classes.get(lowerer.redefined_classes.len()..)?;
        let is_rest = model.dialect == lowerer.engine.model.dialect
            && evaluation.stretches.starts_with(stretches)
            && evaluation.marks.starts_with(&state.marks)
            && stretches.iter().all(|it| {
                !it.has_error && text(sources, it.span) == text(&evaluation.sources, it.span)
            })
            && later_classes.iter().all(|it| it.index() >= lowerer.engine.model.classes.len());
        is_rest.then(|| {
            stored_piece(model, model.classes.len(), &mut self.written.clone(), &self.first_piece)
        })
    }
}

fn text(sources: &[SourceFile], span: Span) -> &str {
    &sources[span.file.index()].text[span.start as usize..span.end as usize]
}
