//! Evaluation: terms are rewritten, drafts inherit and are expanded, and records are defined.
//!
//! Anonymous records are numbered in the order in which they are first needed, and generated code
//! quotes those numbers. So the engine evaluates in the same stages as llvm-tblgen: a value is
//! rewritten when its class is inherited, at each `defm` and loop around it, and when its record
//! is finished, and an operator is folded as soon as its operands allow. It is faster because a
//! stage visits only the terms that it can change, and each of those once.

mod class_value;
mod define;
mod draft;
mod expand;
mod fold;
mod fold_dag;
mod fold_list;
mod fold_string;
mod frames;
mod rewrite;
mod substitution;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use define::Defset;
pub(crate) use draft::{Check, Draft};
pub(crate) use expand::{Entry, Loop};
pub(crate) use substitution::{Bindings, Within};

use self::draft::Inheritance;
use self::frames::{TrailId, Trails};
use crate::diagnostic::{Diagnostic, Failure, Result, Severity};
use crate::dialect::Dialect;
use crate::limits::{self, Limit};
use crate::model::{ClassId, Model, RecordId, Term, Text};
use crate::names::{Names, Role};
use crate::source::Span;
use crate::table::{Table, id};

pub(crate) struct Engine {
    pub(crate) model: Model,
    pub(crate) names: Names,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// What each class gives to those that inherit it.
    pub(crate) templates: Table<ClassId, Draft>,
    pub(crate) defsets: Vec<Defset>,
    /// The operands of the `!cast`s to records, by the number that each one carries.
    pub(crate) cast_sites: Vec<Span>,
    /// A limit on the whole evaluation was passed, so nothing more is evaluated.
    pub(crate) is_stopped: bool,
    /// What is being built, outermost first. An error leaves its entries for the report.
    activities: Vec<Activity>,
    inheritance: Inheritance,
    trails: Trails,
    /// The record that each draft became. Class values name their maker before it exists.
    tickets: Table<Ticket, Option<RecordId>>,
    origins: Table<RecordId, Origin>,
    class_values: FxHashMap<Term, RecordId>,
    /// The results of `!foreach` and `!filter` bodies, by body, variable and item.
    applications: FxHashMap<[Term; 3], Term>,
    field_names: FxHashSet<Text>,
    cast_targets: Vec<(usize, RecordId)>,
    regexes: FxHashMap<Text, regex::Regex>,
    reported: FxHashSet<(Span, String)>,
    anonymous_count: usize,
    last_visitor: u32,
    depth: usize,
    statement_start: usize,
    next_checkpoint: usize,
    /// Bytes held outside the model's flat tables.
    held: usize,
    /// Only describing what has been evaluated: make no record, and note no reference.
    is_describing: bool,
}

id!(pub(crate) Ticket);

/// A record, class or statement under way.
#[derive(Clone, Copy)]
pub(crate) struct Activity {
    /// Where errors with no place of their own are reported.
    span: Span,
    trail: Option<TrailId>,
    ticket: Option<Ticket>,
    class_value: Option<Term>,
}

#[derive(Clone, Copy)]
struct Origin {
    trail: Option<TrailId>,
    maker: Option<Ticket>,
}

const STEPS_BETWEEN_CHECKS: usize = 1 << 14;
/// Longer instantiation stacks lose their middle.
const STACK_SHOWN: usize = 16;

impl Engine {
    pub(crate) fn new(dialect: Dialect) -> Self {
        Self {
            model: Model::new(dialect),
            names: Names::default(),
            diagnostics: Vec::new(),
            templates: Table::default(),
            defsets: Vec::new(),
            cast_sites: Vec::new(),
            is_stopped: false,
            activities: Vec::new(),
            inheritance: Inheritance::default(),
            trails: Trails::default(),
            tickets: Table::default(),
            origins: Table::default(),
            class_values: FxHashMap::default(),
            applications: FxHashMap::default(),
            field_names: FxHashSet::default(),
            cast_targets: Vec::new(),
            regexes: FxHashMap::default(),
            reported: FxHashSet::default(),
            anonymous_count: 0,
            last_visitor: 0,
            depth: 0,
            statement_start: 0,
            next_checkpoint: STEPS_BETWEEN_CHECKS,
            held: 0,
            is_describing: false,
        }
    }

    /// Completes provenance and references, once every record exists.
    pub(crate) fn finish(&mut self) {
        self.resolve_origins();
        self.cast_targets.sort_unstable();
        self.cast_targets.dedup();
        for &(site, record) in &self.cast_targets {
            let symbol = self.model.records[record].symbol;
            self.names.mention(self.cast_sites[site], symbol, Role::Computed);
        }
        // They are nearly in order already, which the stable sort makes use of.
        self.names.occurrences.sort();
        self.names.occurrences.dedup();
    }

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
    pub(crate) fn begin(&mut self, activity: Activity) -> (usize, usize) {
        self.activities.push(activity);
        (self.activities.len() - 1, self.depth)
    }

    pub(crate) fn end<T>(
        &mut self,
        (level, depth): (usize, usize),
        result: Result<T>,
    ) -> Option<T> {
        let value = result.map_err(|failure| self.report(Severity::Error, failure)).ok();
        self.activities.truncate(level);
        self.depth = depth;
        value
    }

    /// The activity around the current one, to go on with in a part that may fail by itself.
    pub(crate) fn current(&self) -> Option<Activity> {
        self.activities.last().copied()
    }

    /// After a failure: whether it happened while a class value was being made.
    pub(crate) fn is_in_class_value(&self) -> bool {
        self.current().is_some_and(|activity| activity.class_value.is_some())
    }

    /// Starts a new allowance of steps.
    pub(crate) fn start_statement(&mut self) {
        self.statement_start = self.model.work;
    }

    pub(crate) fn report(&mut self, severity: Severity, failure: Failure) {
        let problem = *failure.0;
        let Some(span) = problem.span.or(self.current().map(|activity| activity.span)) else {
            return;
        };
        if self.is_full() && !self.is_stopped {
            return;
        }
        if severity == Severity::Error && !self.reported.insert((span, problem.message.clone())) {
            return;
        }
        let mut stack: Vec<(Span, String)> =
            problem.related.map(|(span, label)| (span, label.to_owned())).into_iter().collect();
        stack.extend(self.instantiation_stack(span));
        let (message, hint) = (problem.message, problem.hint);
        self.diagnostics.push(Diagnostic { severity, message, span, hint, stack });
        if self.diagnostics.len() == limits::DIAGNOSTICS {
            let message = format!("no more than {} diagnostics are kept", limits::DIAGNOSTICS);
            let (hint, stack) = (None, Vec::new());
            self.diagnostics.push(Diagnostic { severity, message, span, hint, stack });
        }
    }

    /// Whether further diagnostics are dropped, so that none is worth a search for hints.
    pub(crate) fn is_full(&self) -> bool {
        self.diagnostics.len() > limits::DIAGNOSTICS
            && self.diagnostics.iter().rev().any(|last| last.severity == Severity::Error)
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
            } else if activity.ticket.is_some() && activity.span != reported_at {
                stack.push((activity.span, "in this definition".to_owned()));
            }
            stack.extend(self.trails.describe(model, activity.trail).take(STACK_SHOWN));
        }
        stack.dedup();
        stack
    }

    /// Counts steps, and now and then holds the evaluation to its limits.
    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<()> {
        self.model.work += steps;
        if self.model.work < self.next_checkpoint { Ok(()) } else { self.checkpoint() }
    }

    #[cold]
    fn checkpoint(&mut self) -> Result<()> {
        let records = self.model.records.len();
        let names = size_of_val(self.names.symbols.as_slice());
        let bytes = self.model.flat_size() + self.trails.heap_size() + self.held + names;
        self.stop_past(limits::STEPS, self.model.work - self.statement_start)?;
        self.stop_past(limits::RECORDS, records)?;
        self.stop_past(limits::MEMORY, bytes >> 20)?;
        self.next_checkpoint = self.model.work + STEPS_BETWEEN_CHECKS;
        Ok(())
    }

    fn stop_past(&mut self, limit: Limit, amount: usize) -> Result<()> {
        limit.check(amount).map_err(|failure| {
            self.is_stopped = true;
            failure.hint("nothing after this statement was evaluated")
        })
    }
}

impl Activity {
    pub(crate) fn statement(span: Span) -> Self {
        Self { span, trail: None, ticket: None, class_value: None }
    }
}
