//! `let ... in`, which sets fields of every class and record in its block.

use smallvec::SmallVec;

use super::Lowerer;
use crate::diagnostic::Result;
use crate::engine::{Activity, Draft, Engine};
use crate::model::{Action, AssignmentData, AssignmentId, SymbolId, Term};
use crate::names::Role;
use crate::syntax::ast::{Block, Let, Name};
use crate::table::Slice;

/// One assignment of a `let ... in` that is open.
#[derive(Clone)]
pub(super) struct OuterLet {
    name: Name,
    assignment: AssignmentId,
    /// The declarations that it has written so far.
    written: SmallVec<[SymbolId; 2]>,
}

impl Lowerer {
    /// The block is read even if an assignment is broken, since it can be most of a file.
    pub(super) fn let_block(&mut self, items: &[Let], block: Block) {
        let (outside, outer_steps) = (self.lets.len(), self.let_steps);
        for item in items {
            let assignment = self.attempt(Activity::statement(item.name.span), |this| {
                let bits = this.bit_ranges(item.bits)?;
                let value = this.value(item.value, None)?;
                this.note_copy(item.name.span, item.value);
                Ok(this.assignment(item.name, bits, value, false))
            });
            if let Some(assignment) = assignment {
                self.lets.push(OuterLet { name: item.name, assignment, written: SmallVec::new() });
                self.let_steps =
                    self.engine.model.provenance.step(self.let_steps, Action::Assign(assignment));
            }
        }
        self.block(block);
        for unused in self.lets.drain(outside..).filter(|item| item.written.is_empty()) {
            match self.latest_fields.get(&unused.name.text) {
                Some(&symbol) => self.engine.names.mention(unused.name.span, symbol, Role::Write),
                None => self.engine.names.unresolved.push(unused.name.span),
            }
        }
        self.let_steps = outer_steps;
    }

    pub(super) fn assignment(
        &mut self,
        field: Name,
        bits: Slice,
        value: Term,
        is_declaration: bool,
    ) -> AssignmentId {
        let owner = self.owner.map(|owner| self.engine.names.symbols[owner.index()].name);
        let assignment = AssignmentData {
            field: field.text,
            span: field.span,
            is_declaration,
            bits,
            value,
            owner,
        };
        self.engine.model.provenance.assignments.push(assignment)
    }

    /// Applies the open `let`s to a class or record. One that does not fit is reported and skipped.
    pub(super) fn apply_lets(&mut self, draft: &mut Draft) {
        let Some(steps) = self.let_steps else { return };
        let engine = &mut self.engine;
        draft.steps = engine.model.provenance.step(draft.steps, Action::OuterLets(steps));
        engine.model.work += self.lets.len();
        for item in &mut self.lets {
            if let Err(failure) = item.apply(engine, draft)
                && !draft.is_broken
            {
                let failure = failure.at(item.name.span).related(draft.span, "applied to this");
                engine.report(failure);
            }
        }
    }
}

impl OuterLet {
    fn apply(&mut self, engine: &mut Engine, draft: &mut Draft) -> Result<()> {
        let position = engine.field_position(draft, self.name.text)?;
        let declaration = engine.model.layouts[draft.layout].slots()[position].symbol;
        // Records of one declaration come together. The few repeats go when the names are sorted.
        if let Some(symbol) = declaration
            .filter(|symbol| !self.written.iter().rev().take(8).any(|seen| seen == symbol))
        {
            self.written.push(symbol);
            engine.names.mention(self.name.span, symbol, Role::Write);
        }
        engine.assign(draft, position, self.assignment)
    }
}
