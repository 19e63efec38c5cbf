//! Turning failures into diagnostics, each with what was under way.
//!
//! A failure travels up to the nearest [`Engine::attempt`], which reports it and goes on. Nothing
//! on the way tidies the stack of activities, so the report sees it as it was.

use rustc_hash::FxHashSet;

use super::frames::TrailId;
use super::{DraftId, Engine};
use crate::diagnostic::{Diagnostic, Failure, Problem, Result, Severity};
use crate::limits;
use crate::model::Term;
use crate::source::Span;

/// A record, class or statement under way.
#[derive(Clone, Copy)]
pub(crate) struct Activity {
    /// Errors with no place of their own are reported here.
    pub(super) span: Span,
    pub(super) trail: Option<TrailId>,
    pub(super) draft: Option<DraftId>,
    pub(super) class_value: Option<Term>,
}

/// The state to come back to when an activity ends.
#[must_use]
pub(crate) struct Mark {
    activities: usize,
    depth: usize,
}

#[derive(Clone, Default)]
pub(super) struct Log {
    pub(super) diagnostics: Vec<Diagnostic>,
    /// An error in a multiclass is reported for its first use only.
    errors: FxHashSet<(Span, String)>,
    has_reported_stop: bool,
}

/// Longer instantiation stacks lose their middle.
const STACK_SHOWN: usize = 16;

impl Activity {
    pub(crate) fn statement(span: Span) -> Self {
        Self { span, trail: None, draft: None, class_value: None }
    }
}

impl Engine {
    /// Runs `work`. If it fails, reports why, and gives nothing.
    pub(crate) fn attempt<T>(
        &mut self,
        activity: Activity,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Option<T> {
        let mark = self.begin(activity);
        let result = work(self);
        self.end(mark, result)
    }

    /// The first half of [`Self::attempt`], for work that needs more than the engine.
    pub(crate) fn begin(&mut self, activity: Activity) -> Mark {
        self.activities.push(activity);
        Mark { activities: self.activities.len() - 1, depth: self.depth }
    }

    pub(crate) fn end<T>(&mut self, mark: Mark, result: Result<T>) -> Option<T> {
        let value = result.map_err(|failure| self.report(failure)).ok();
        self.activities.truncate(mark.activities);
        self.depth = mark.depth;
        value
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        &self.log.diagnostics
    }

    /// The innermost activity.
    pub(crate) fn current(&self) -> Option<Activity> {
        self.activities.last().copied()
    }

    /// Tells whether the last failure happened while a class value was being made.
    pub(crate) fn is_in_class_value(&self) -> bool {
        self.current().is_some_and(|activity| activity.class_value.is_some())
    }

    /// Whether an error would be kept, and so is worth a search for hints.
    pub(crate) fn wants_hints(&self) -> bool {
        !self.is_muted && self.log.errors.len() < limits::ERRORS
    }

    /// The error that stops the evaluation is always kept, and is the last.
    pub(crate) fn report(&mut self, failure: Failure) {
        let Problem { message, span, hint, related, lack } = *failure.0;
        let Some(span) = span.or(self.current().map(|activity| activity.span)) else { return };
        let is_wanted = match self.is_stopped {
            true => !std::mem::replace(&mut self.log.has_reported_stop, true),
            false => self.wants_hints(),
        };
        if !is_wanted || !self.log.errors.insert((span, message.clone())) {
            return;
        }
        let related = related.map(|(span, label)| (span, label.to_owned()));
        let frames = self.instantiation_stack(span);
        let cause = frames.last().map(|frame| frame.0);
        let stack = related.into_iter().chain(frames).collect();
        let severity = Severity::Error;
        self.keep(Diagnostic { severity, message, span, hint, stack, cause, lack });
        if self.log.errors.len() == limits::ERRORS {
            let message = format!("no more than {} errors are kept", limits::ERRORS);
            let (hint, stack, cause) = (None, Vec::new(), None);
            self.keep(Diagnostic { severity, message, span, hint, stack, cause, lack });
        }
    }

    /// The output of a `dump`, of which only memory limits the amount.
    pub(super) fn note(&mut self, span: Span, message: String) {
        let stack = self.instantiation_stack(span);
        let cause = stack.last().map(|frame| frame.0);
        let (severity, hint, lack) = (Severity::Note, None, None);
        self.keep(Diagnostic { severity, message, span, hint, stack, cause, lack });
    }

    fn keep(&mut self, diagnostic: Diagnostic) {
        let stack = diagnostic.stack.iter().map(|frame| size_of_val(frame) + frame.1.len());
        let bytes = size_of::<Diagnostic>() + diagnostic.message.len() + stack.sum::<usize>();
        self.budget.loose_bytes += bytes;
        self.model.work += bytes / 32;
        self.log.diagnostics.push(diagnostic);
    }

    fn instantiation_stack(&self, reported_at: Span) -> Vec<(Span, String)> {
        let (model, count) = (&self.model, self.activities.len());
        let mut stack: Vec<(Span, String)> = Vec::new();
        for (index, activity) in self.activities.iter().enumerate().rev() {
            if index >= STACK_SHOWN / 2 && index + STACK_SHOWN / 2 < count {
                continue;
            }
            if let Some(value) = activity.class_value {
                let site = model.class_value_site(value);
                let label = format!("while making `{}`", model.excerpt(value));
                stack.push((model.provenance.sites[site].span, label));
            } else if activity.draft.is_some() && activity.span != reported_at {
                stack.push((activity.span, "in this definition".to_owned()));
            }
            stack.extend(self.trails.describe(model, activity.trail).take(STACK_SHOWN));
        }
        stack.dedup();
        stack
    }
}
