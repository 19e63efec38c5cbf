//! The arguments by which a value was handed down to a record.

use super::origin::Binder;
use super::{Record, Records};
use crate::model::{Action, Dependencies, FrameKind, Model, Style, Term, Text, unqualified};
use crate::source::Span;

/// The arguments that handed a value down, outward: for each, its place, name and value.
#[derive(PartialEq, Eq, Hash)]
pub struct Route(pub(super) Vec<(Span, Text, Term)>);

/// A value written for an argument or a loop's variable.
#[derive(Clone, Debug)]
pub struct Hop {
    pub span: Span,
    pub parameter: String,
    pub value: String,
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

impl Record<'_> {
    pub(super) fn binders_outward(self) -> Vec<Binder> {
        self.makers().flat_map(Record::all_binders).collect()
    }

    /// The sites of its superclasses, each before that of the class which inherits it, and then
    /// its frames.
    pub(super) fn all_binders(self) -> Vec<Binder> {
        let provenance = &self.model().provenance;
        let inherited = provenance.actions(self.data().steps).filter_map(|action| match action {
            Action::Inherit(site, _) if provenance.sites[site].kind == FrameKind::Def => {
                Some(Binder {
                    site,
                    values: provenance.arguments_at(site).iter().map(|it| it.value).collect(),
                })
            }
            _ => None,
        });
        let mut binders: Vec<Binder> = inherited.collect();
        binders.reverse();
        binders.extend(self.binders());
        binders
    }
}

/// The name of the one template argument or loop variable that a value uses.
pub(super) fn sole_argument(model: &Model, value: Term) -> Option<Term> {
    let variables = model.variables(value);
    let mut arguments = variables
        .iter()
        .map(|&it| model.terms.operands(it))
        .filter(|it| Dependencies::of_variable(it) != Dependencies::FIELD);
    let name = arguments.next()?[0];
    arguments.all(|other| other[0] == name).then_some(name)
}
