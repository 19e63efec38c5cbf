//! What the variables stand for during one rewrite.

use smallvec::SmallVec;

use super::Engine;
use crate::model::{Dependencies, RecordId, SiteId, Term, Text};

/// Variables and their values. A later binding of a name hides an earlier one.
#[derive(Clone, Default)]
pub(super) struct Bindings {
    pub(super) items: SmallVec<[Binding; 10]>,
    dependencies: Dependencies,
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub(super) name: Text,
    pub(super) value: Term,
    pub(super) state: State,
}

/// A value may use other bindings, as a default uses earlier arguments. It is rewritten at its
/// first use, and does not see itself meanwhile.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Fresh,
    Hidden,
    Ready,
}

/// Whether a record is being built, which decides when names are looked up.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Within {
    Nothing,
    Draft,
    /// The record is being finished, so a name that is missing now is missing for good.
    Final(Option<RecordId>),
}

pub(super) struct Substitution {
    pub(super) bindings: Bindings,
    pub(super) dependencies: Dependencies,
    /// The record whose fields are variables too.
    pub(super) record: Option<RecordId>,
    /// The positions of the fields being evaluated, to notice one that needs itself.
    pub(super) waiting: SmallVec<[usize; 8]>,
    pub(super) shadowed: SmallVec<[Term; 4]>,
    pub(super) mode: Mode,
    /// The mode in which the variables' own values are rewritten.
    pub(super) base: Mode,
    /// Once a field has met itself, results depend on where they were asked for.
    pub(super) remembers: bool,
}

/// What changes inside `!foreach` bodies and class values' arguments.
#[derive(Clone, Copy)]
pub(super) struct Mode {
    /// Marks the nodes whose remembered result holds in this mode.
    pub(super) visitor: u32,
    pub(super) within: Within,
    /// A bit that comes out as `?` keeps the field that it named: encodings depend on that.
    pub(super) keeps_unset_bits: bool,
    /// The first of the shadowed names that counts.
    pub(super) shadows_from: usize,
}

impl Bindings {
    #[inline]
    pub(super) fn push(&mut self, name: Text, value: Term, kind: Dependencies) {
        self.items.push(Binding { name, value, state: State::Fresh });
        self.dependencies = self.dependencies | kind;
    }

    /// `hint` is where the name is likely to be.
    #[inline]
    pub(super) fn position(&self, name: Text, hint: usize) -> Option<usize> {
        if hint > 0 && self.items.get(hint).is_some_and(|binding| binding.name == name) {
            return Some(hint);
        }
        self.items.iter().rposition(|binding| binding.name == name)
    }
}

impl Substitution {
    #[inline]
    pub(super) fn bind(&mut self, name: Text, value: Term, kind: Dependencies) {
        self.bindings.push(name, value, kind);
        self.dependencies = self.dependencies | kind;
    }
}

impl Engine {
    /// `NAME` and the arguments of a class or multiclass, as they are written at `site`.
    pub(super) fn bindings_at(&self, site: SiteId, kind: Dependencies) -> Bindings {
        let mut bindings = Bindings::default();
        for argument in self.model.provenance.arguments_at(site) {
            bindings.push(argument.name, argument.value, kind);
        }
        bindings
    }

    /// Variables are matched by name alone, so one of a loop or an operator also takes the place
    /// of a field with its name.
    pub(super) fn or_field(&self, name: Text, kind: Dependencies) -> Dependencies {
        if self.field_names.contains(&name) { kind | Dependencies::FIELD } else { kind }
    }

    #[inline(always)]
    pub(super) fn substitution(&mut self, bindings: Bindings, within: Within) -> Substitution {
        let (dependencies, record) = match within {
            Within::Final(record) => (Dependencies::VARIABLES | Dependencies::LOOKUP, record),
            _ => (bindings.dependencies, None),
        };
        let keeps_unset_bits = record.is_some();
        let mode = Mode { visitor: self.new_visitor(), within, keeps_unset_bits, shadows_from: 0 };
        Substitution {
            bindings,
            dependencies: dependencies | Dependencies::ANYTHING,
            record,
            waiting: SmallVec::new(),
            shadowed: SmallVec::new(),
            mode,
            base: mode,
            remembers: true,
        }
    }

    pub(super) fn new_visitor(&mut self) -> u32 {
        if self.last_visitor == u32::MAX {
            self.model.terms.forget_visitors();
            self.last_visitor = 0;
        }
        self.last_visitor += 1;
        self.last_visitor
    }
}

impl Within {
    #[inline]
    pub(crate) fn is_final(self) -> bool {
        matches!(self, Self::Final(_))
    }
    /// For what is evaluated by a substitution of its own, which is never the last.
    pub(super) fn unfinished(self) -> Self {
        if self == Self::Nothing { self } else { Self::Draft }
    }
}
