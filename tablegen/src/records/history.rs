//! How a field came by its value.

use super::route::{Hop, Route, sole_argument};
use super::{Field, Record};
use crate::model::{
    Action, AssignmentData, BitRange, Dependencies, Model, Style, Term, unqualified,
};
use crate::source::Span;

/// A declaration or `let` that a field went through.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub kind: AssignmentKind,
    /// The field's name in the declaration or `let`.
    pub span: Span,
    /// The class, def or multiclass in which it stands. It is empty for a `let` at the top level.
    pub owner: String,
    /// The bits that it sets, as in `31-26`, if not the whole field.
    pub bits: Option<String>,
    /// The value is written in terms of the arguments and fields that it uses.
    pub value: String,
    /// If it uses one argument: where that was passed, and so on outward to where it started.
    pub passed: Vec<Hop>,
}

/// What an [`Assignment`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssignmentKind {
    Declared,
    /// Gave a value to what had none.
    Set,
    /// Replaced a value, or some of its bits.
    Overridden,
}

/// The last assignment to a bit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitSource {
    pub span: Span,
    /// The field or argument that the bit was set from, such as a flag's name in `TSFlags`.
    pub name: Option<String>,
}

impl<'a> Field<'a> {
    /// The oldest assignment comes first, so the last one gave the value.
    pub fn history(self) -> Vec<Assignment> {
        self.history_with(|value| self.record.hops(value))
    }

    /// The history with nothing `passed`, which is the costly part. A [`super::Lineage`] has that.
    pub fn bare_history(self) -> Vec<Assignment> {
        self.history_with(|_| Vec::new())
    }

    /// Whether its last assignment depends on an argument or on another field.
    pub fn is_computed(self) -> bool {
        self.newest_assignments().next().is_some_and(|assignment| !assignment.value.is_concrete())
    }

    fn history_with(self, hops: impl Fn(Term) -> Vec<Hop>) -> Vec<Assignment> {
        let model = self.record.model();
        let mut has_value = vec![false; self.slot.ty.width().unwrap_or(1).max(1) as usize];
        let mut history = Vec::new();
        for assignment in self.assignments() {
            let positions = self.positions(assignment);
            let kind = if positions.iter().any(|&at| has_value[at]) {
                AssignmentKind::Overridden
            } else if assignment.is_declaration {
                AssignmentKind::Declared
            } else {
                AssignmentKind::Set
            };
            positions.iter().for_each(|&at| has_value[at] = assignment.value != Term::UNSET);
            let ranges = &model.provenance.bit_ranges[assignment.bits.range()];
            history.push(Assignment {
                kind,
                span: assignment.span,
                owner: assignment
                    .owner
                    .map(|owner| model.texts[owner].to_owned())
                    .unwrap_or_default(),
                bits: (!ranges.is_empty()).then(|| spell_ranges(ranges)),
                value: model.spell(assignment.value, Style::BRIEF),
                passed: hops(assignment.value),
            });
        }
        history
    }

    /// Gives the source of each bit from bit 0 up, or nothing if this is not a `bits` field.
    pub fn bit_sources(self) -> Vec<Option<BitSource>> {
        let owned =
            |(span, name): (Span, Option<&str>)| BitSource { span, name: name.map(str::to_owned) };
        self.borrowed_bit_sources().into_iter().map(|source| source.map(owned)).collect()
    }

    /// The span and the name of each of [`Self::bit_sources`], with no copy of the names.
    pub fn borrowed_bit_sources(self) -> Vec<Option<(Span, Option<&'a str>)>> {
        let model = self.record.model();
        let mut sources = vec![None; self.width().unwrap_or(0) as usize];
        let (mut unknown, mut assignments) = (sources.len(), self.newest_assignments());
        while unknown > 0
            && let Some(assignment) = assignments.next()
        {
            let mut positions = self.positions(assignment).into_iter();
            let mut set = |source: Term, length: usize| {
                let mut name = None;
                for position in positions.by_ref().take(length) {
                    sources[position].get_or_insert_with(|| {
                        unknown -= 1;
                        (assignment.span, *name.get_or_insert_with(|| main_variable(model, source)))
                    });
                }
            };
            match model.is_bits(assignment.value) {
                true => model
                    .runs(assignment.value)
                    .for_each(|run| set(run.source, run.length as usize)),
                false => set(assignment.value, usize::MAX),
            }
        }
        sources
    }

    /// The span and the `passed` of the last of [`Self::history`], at far less cost.
    pub fn last_assignment(self) -> Option<(Span, Vec<Hop>)> {
        let last = self.newest_assignments().next()?;
        Some((last.span, self.record.hops(last.value)))
    }

    /// Where its value is written: the last assignment, or the argument of a class that this copies.
    /// It is cheap enough to ask of every record.
    pub fn written_at(self) -> Option<Span> {
        let (model, last) = (self.record.model(), self.newest_assignments().next()?);
        let passed = sole_argument(model, last.value).and_then(|name| {
            model.provenance.actions(self.record.data().steps).find_map(|action| {
                let Action::Inherit(site, _) = action else { return None };
                model.provenance.arguments_at(site).iter().find(|it| it.name == name.as_name())
            })
        });
        Some(passed.map_or(last.span, |argument| argument.span))
    }

    pub(super) fn assignments(self) -> Vec<&'a AssignmentData> {
        let mut assignments: Vec<&AssignmentData> = self.newest_assignments().collect();
        assignments.reverse();
        assignments
    }

    fn newest_assignments(self) -> impl Iterator<Item = &'a AssignmentData> {
        let provenance = &self.record.model().provenance;
        provenance.actions(self.record.data().steps).filter_map(move |action| match action {
            Action::Assign(id) => {
                Some(&provenance.assignments[id]).filter(|it| it.field == self.slot.name)
            }
            _ => None,
        })
    }

    /// Where the bits of an assignment's value go, lowest first. Other fields count as one bit.
    fn positions(self, assignment: &AssignmentData) -> Vec<usize> {
        let width = self.slot.ty.width().unwrap_or(1).max(1) as usize;
        match &self.record.model().provenance.bit_ranges[assignment.bits.range()] {
            [] => (0..width).collect(),
            ranges => {
                let positions = ranges.iter().rev().flat_map(|range| range.backwards());
                positions.map(|at| at as usize).filter(|&at| at < width).collect()
            }
        }
    }
}

impl Record<'_> {
    /// Follows a value outward for as long as it uses exactly one argument.
    fn hops(self, value: Term) -> Vec<Hop> {
        let Some(name) = sole_argument(self.model(), value) else { return Vec::new() };
        Route::trace(self.model(), &self.binders_outward(), name).hops(self.records)
    }
}

/// The first field that a value uses or, failing that, its first argument.
fn main_variable(model: &Model, value: Term) -> Option<&str> {
    let variables = model.variables(value);
    let operands = variables.iter().map(|&variable| model.terms.operands(variable));
    let chosen = operands
        .min_by_key(|operands| Dependencies::of_variable(operands) != Dependencies::FIELD)?;
    Some(unqualified(&model.texts[chosen[0].as_name()]))
}

fn spell_ranges(ranges: &[BitRange]) -> String {
    let spell = |&BitRange { first, last }: &BitRange| {
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    };
    ranges.iter().map(spell).collect::<Vec<String>>().join(", ")
}
