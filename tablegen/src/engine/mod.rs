//! Evaluation: terms are rewritten, drafts inherit and are expanded, and records are defined.
//!
//! Anonymous records are numbered in the order in which they are first needed, and generated code
//! and crash dumps quote those numbers. So the engine evaluates in the same stages as llvm-tblgen: a
//! value is rewritten when its class is inherited, at each `defm` and loop around it, and when its
//! record is finished, and an operator is folded as soon as its operands allow. It is faster because
//! a stage visits only the terms that it can change, and each of those once.
//!
//! A record starts as a [`Draft`] (`draft`, `inherit`). In a multiclass or a loop it waits as an
//! [`Entry`], and each use makes a copy (`expand`), until `define` stores it. Every stage applies a
//! `substitution` to its values (`rewrite`, `fold`), which may make further records (`class_value`).

mod budget;
mod class_value;
mod define;
mod draft;
mod expand;
mod fold;
mod frames;
mod inherit;
mod operators;
mod recall;
mod report;
mod rewrite;
mod substitution;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::define::Defset;
pub(crate) use self::draft::{Check, Draft};
pub(crate) use self::expand::{Entry, Loop};
pub(crate) use self::report::Activity;
pub(crate) use self::substitution::Within;

use self::budget::Budget;
use self::frames::{Origin, Trails};
use self::inherit::Inheritance;
use self::operators::Regexes;
use self::report::Log;
use self::substitution::Bindings;
use crate::diagnostic::Diagnostic;
use crate::dialect::Dialect;
use crate::model::{ClassId, Model, RecordId, Term, Text};
use crate::names::{Names, Role};
use crate::source::Span;
use crate::table::{Table, id};

#[derive(Clone, Default)]
pub(crate) struct Engine {
    pub(crate) model: Model,
    pub(crate) names: Names,
    /// What each class gives to those that inherit it.
    pub(crate) templates: Table<ClassId, Draft>,
    pub(crate) defsets: Vec<Defset>,
    /// The operands of the `!cast`s to records, by the number that each one carries.
    pub(crate) cast_sites: Vec<Span>,
    /// This pairs the number of a cast with each record that it reached.
    pub(crate) cast_targets: Vec<(usize, RecordId)>,
    regexes: Regexes,
    /// A limit on the whole evaluation was passed, so nothing more is evaluated.
    pub(crate) is_stopped: bool,
    /// Errors would only repeat an earlier one, so they are dropped.
    pub(crate) is_muted: bool,
    /// While this is set, what was evaluated is only described: no record is made and no reference
    /// noted.
    pub(crate) is_describing: bool,
    /// What is being built, outermost first. An error leaves its entries for the report.
    activities: Vec<Activity>,
    log: Log,
    budget: Budget,
    inheritance: Inheritance,
    trails: Trails,
    /// The record that each draft became.
    records_of_drafts: Table<DraftId, Option<RecordId>>,
    origins: Table<RecordId, Origin>,
    /// The record made for each `Class<arguments>`.
    class_values: FxHashMap<Term, RecordId>,
    /// The results of `!foreach` and `!filter` bodies, by body, variable and item.
    applications: FxHashMap<[Term; 3], Term>,
    /// This holds the name of every field that has been declared anywhere.
    field_names: FxHashSet<Text>,
    anonymous_count: usize,
    last_visitor: u32,
    /// How many rewrites are waiting for an inner one.
    depth: usize,
}

id!(
    /// Stands for the record that a draft will become: class values name their maker before it
    /// exists.
    pub(crate) DraftId
);

impl Engine {
    pub(crate) fn new(dialect: Dialect) -> Self {
        Self { model: Model::new(dialect), ..Self::default() }
    }

    /// Completes provenance and references, once every record exists.
    pub(crate) fn finish(mut self) -> (Model, Names, Vec<Diagnostic>) {
        self.cast_targets.sort_unstable();
        self.cast_targets.dedup();
        for &(site, record) in &self.cast_targets {
            let symbol = self.model.records[record].symbol;
            self.names.mention(self.cast_sites[site], symbol, Role::Computed);
        }
        // Describing the origins mentions nothing, so the two can go on side by side.
        let mut occurrences = std::mem::take(&mut self.names.occurrences);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                occurrences.sort();
                occurrences.dedup();
            });
            self.resolve_origins();
        });
        self.names.occurrences = occurrences;
        (self.model, self.names, self.log.diagnostics)
    }
}
