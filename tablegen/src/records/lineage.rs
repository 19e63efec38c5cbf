//! Which fields have the same history, for a reader of every field of every record.
//!
//! [`Field::history`] walks all of a record's steps for one field, and spells what it finds. Here
//! one walk gives a key for each field, so that only the first field with that key need be spelled.

use std::rc::Rc;

use smallvec::SmallVec;

use super::history::sole_argument;
use super::origin::Binder;
use super::{Field, Hop, Record, Records};
use crate::model::{Action, AssignmentId, Model, Style, Term, Text, Type, unqualified};
use crate::source::Span;

/// A field, with keys for its history.
pub struct Lineage<'a> {
    pub field: Field<'a>,
    pub story: Story,
    /// One for each assignment whose value was passed, oldest first.
    pub routes: Vec<Rc<Route>>,
}

/// Fields of one [`Records`] with equal stories differ in nothing but their [`Route`]s.
#[derive(PartialEq, Eq, Hash)]
pub struct Story {
    name: Text,
    ty: Type,
    value: Term,
    /// Each with whether it has a route.
    assignments: SmallVec<[(AssignmentId, bool); 4]>,
}

/// The arguments that handed a value down, outward: for each, its place, name and value.
#[derive(PartialEq, Eq, Hash)]
pub struct Route(Vec<(Span, Text, Term)>);

impl<'a> Record<'a> {
    /// In the order of [`Self::fields`].
    pub fn lineages(self) -> Vec<Lineage<'a>> {
        let (model, provenance) = (self.model(), &self.model().provenance);
        let lineage = |field: Field<'a>| {
            let (name, ty, value) = (field.slot.name, field.slot.ty, field.value().term);
            let story = Story { name, ty, value, assignments: SmallVec::new() };
            Lineage { field, story, routes: Vec::new() }
        };
        let mut lineages: Vec<Lineage<'a>> = self.fields().map(lineage).collect();
        let (layout, binders) = (&model.layouts[self.data().layout], self.binders_outward());
        let mut known: Vec<(Term, Rc<Route>)> = Vec::new();
        let mut route_of = |name: Term| {
            let index = known.iter().position(|it| it.0 == name).unwrap_or_else(|| {
                known.push((name, Rc::new(Route::trace(model, &binders, name))));
                known.len() - 1
            });
            Some(Rc::clone(&known[index].1)).filter(|route| !route.0.is_empty())
        };
        let actions: Vec<Action> = provenance.actions(self.data().steps).collect();
        for action in actions.into_iter().rev() {
            let Action::Assign(id) = action else { continue };
            let assignment = &provenance.assignments[id];
            let Some(position) = layout.position(assignment.field) else { continue };
            let unresolved = Some(assignment.value).filter(|value| !value.is_concrete());
            let route = unresolved.and_then(|it| sole_argument(model, it)).and_then(&mut route_of);
            lineages[position].story.assignments.push((id, route.is_some()));
            lineages[position].routes.extend(route);
        }
        lineages
    }

    pub(super) fn binders_outward(self) -> Vec<Binder> {
        self.makers().flat_map(Record::all_binders).collect()
    }
}

impl Story {
    /// For each assignment, oldest first, whether its value was passed.
    pub fn passed(&self) -> impl DoubleEndedIterator<Item = bool> {
        self.assignments.iter().map(|&(_, has_route)| has_route)
    }
}

impl Route {
    pub fn hops(&self, records: &Records) -> Vec<Hop> {
        let hop = |&(span, name, value): &(Span, Text, Term)| Hop {
            span,
            parameter: unqualified(records.text(name)).to_owned(),
            value: records.model.spell(value, Style::BRIEF),
        };
        self.0.iter().map(hop).collect()
    }

    /// Follows the argument `name` outward for as long as its value uses exactly one other.
    pub(super) fn trace(model: &Model, mut outward: &[Binder], name: Term) -> Route {
        let arguments = |binder: &Binder| model.provenance.arguments_at(binder.site);
        let (mut hops, mut hidden, mut next) = (Vec::new(), Vec::new(), Some(name));
        while let Some(name) = next {
            let found = outward.iter().enumerate().find_map(|(index, binder)| {
                Some((index, arguments(binder).iter().position(|it| it.name == name.as_name())?))
            });
            let Some((index, position)) = found else { break };
            // A default may use another argument of the same site, but only an earlier one.
            if index == 0 && hidden.contains(&position) {
                (outward, hidden) = (&outward[1..], Vec::new());
                continue;
            }
            if index > 0 {
                hidden.clear();
            }
            hidden.push(position);
            outward = &outward[index..];
            let argument = arguments(&outward[0])[position];
            hops.push((argument.span, argument.name, outward[0].values[position]));
            next = sole_argument(model, argument.value);
        }
        Route(hops)
    }
}
