//! Holding the whole evaluation to its limits of time and memory.
//!
//! Both are counted, not measured, so the same input stops at the same place on every machine.

use super::Engine;
use crate::cancellation::Cancellation;
use crate::diagnostic::{Failure, Result};
use crate::limits::{self, Limit};

#[derive(Clone, Default)]
pub(super) struct Budget {
    /// Bytes held outside the flat tables, whose lengths tell their size.
    pub(super) loose_bytes: usize,
    /// This is the model's count of work when the current statement began.
    statement_start: usize,
    next_review: usize,
    cancellation: Cancellation,
}

const STEPS_BETWEEN_CHECKS: usize = 1 << 14;

impl Engine {
    /// The evaluation stops with an error soon after this is cancelled.
    pub(crate) fn heed(&mut self, cancellation: Cancellation) {
        self.budget.cancellation = cancellation;
    }

    /// Starts a new allowance of steps.
    pub(crate) fn start_statement(&mut self) {
        self.budget.statement_start = self.model.work;
    }

    /// Counts steps, and now and then holds the evaluation to its limits.
    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<()> {
        self.model.work += steps;
        if self.model.work < self.budget.next_review { Ok(()) } else { self.review() }
    }

    #[cold]
    fn review(&mut self) -> Result<()> {
        if self.budget.cancellation.is_cancelled() {
            return Err(self.stop(Failure::new("the evaluation was cancelled")));
        }
        let bytes = self.model.flat_size()
            + self.trails.heap_size()
            + size_of_val(self.names.symbols.as_slice())
            + self.budget.loose_bytes;
        self.stop_past(limits::STEPS, self.model.work - self.budget.statement_start)?;
        self.stop_past(limits::RECORDS, self.model.records.len())?;
        self.stop_past(limits::MEMORY, bytes >> 20)?;
        self.budget.next_review = self.model.work + STEPS_BETWEEN_CHECKS;
        Ok(())
    }

    fn stop_past(&mut self, limit: Limit, amount: usize) -> Result<()> {
        limit.check(amount).map_err(|failure| self.stop(failure))
    }

    fn stop(&mut self, failure: Failure) -> Failure {
        self.is_stopped = true;
        failure.hint("nothing after this statement was evaluated")
    }
}
