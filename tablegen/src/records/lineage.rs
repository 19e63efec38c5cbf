//! Which fields have the same history, for a reader of every field of every record.
//!
//! [`Field::history`] walks all of a record's steps for one field, and spells what it finds. Here
//! one walk gives a key for each field, so that only the first field with that key need be spelled.

use std::rc::Rc;

use smallvec::SmallVec;

use super::route::{Route, sole_argument};
use super::{Field, Record};
use crate::model::{Action, AssignmentId, Term, Text, Type};

/// A field, with keys for its history.
pub struct Lineage<'a> {
    pub field: Field<'a>,
    pub story: Story,
    /// There is one route for each assignment whose value was passed, oldest first.
    pub routes: Vec<Rc<Route>>,
}

/// Fields of one [`Records`](super::Records) with equal stories differ in nothing but their
/// [`Route`]s.
#[derive(PartialEq, Eq, Hash)]
pub struct Story {
    name: Text,
    ty: Type,
    value: Term,
    /// The flag says whether the assignment has a route.
    assignments: SmallVec<[(AssignmentId, bool); 4]>,
}

impl<'a> Record<'a> {
    /// The lineages come in the order of [`Self::fields`].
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
}

impl Story {
    /// For each assignment, oldest first, whether its value was passed.
    pub fn passed(&self) -> impl DoubleEndedIterator<Item = bool> {
        self.assignments.iter().map(|&(_, has_route)| has_route)
    }
}
