//! What has a say in the records, for a reader that compares two versions of them.

use super::{Class, Record, Records};
use crate::model::{Action, AssignmentData, Form};
use crate::operator::Operator;
use crate::source::Span;

impl Records {
    /// The classes that an `!isa`, `!exists` or `!instances` tests for. A test that was settled
    /// where it is written leaves no trace. Some classes come more than once.
    pub fn tested_classes(&self) -> impl Iterator<Item = Class<'_>> {
        let model = &self.model;
        let tested = (0..model.terms.len()).map(|it| model.terms.node_at(it)).filter_map(
            |(form, ty, operands)| match form {
                Form::Operation(Operator::IsA | Operator::Exists) => model.element_of(operands[1]),
                Form::Operation(Operator::Instances) => model.types.element(ty),
                _ => None,
            },
        );
        tested
            .filter_map(|ty| model.types.classes(ty))
            .flatten()
            .map(|&id| Class { records: self, id })
    }

    /// Each declaration of a field: its name, the class or def that it is in, and its place.
    pub fn field_declarations(&self) -> impl Iterator<Item = (&str, &str, Span)> {
        let declarations =
            self.model.provenance.assignments.rows().iter().filter(|it| it.is_declaration);
        declarations
            .map(|it| (self.text(it.field), it.owner.map_or("", |owner| self.text(owner)), it.span))
    }
}

impl Record<'_> {
    /// The assignments to these fields, newest first. Then come its `def`, and each use of a class
    /// or multiclass that led to it with the arguments there, and last its other assignments.
    pub fn places_behind(self, fields: &[&str]) -> Vec<Span> {
        let (model, provenance) = (self.model(), &self.model().provenance);
        let assignments = provenance.actions(self.data().steps).filter_map(|action| match action {
            Action::Assign(id) => Some(&provenance.assignments[id]),
            _ => None,
        });
        let (own, others): (Vec<&AssignmentData>, Vec<_>) =
            assignments.partition(|it| fields.contains(&&model.texts[it.field]));
        let mut places: Vec<Span> =
            own.into_iter().map(|it| it.span).chain([self.span()]).collect();
        for binder in self.binders_outward().into_iter().rev() {
            places.push(provenance.sites[binder.site].span);
            places.extend(provenance.arguments_at(binder.site).iter().map(|it| it.span));
        }
        places.extend(others.into_iter().map(|it| it.span));
        places
    }
}
