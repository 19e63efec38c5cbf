//! Evaluating one node whose operands are done. What each operator means is in `operators`.

use super::operators::{self, Call, Fold, known};
use super::{Engine, Within};
use crate::diagnostic::{Failure, Result};
use crate::dialect::Switch;
use crate::model::{Form, Model, RecordId, Term, TermList, Text, Type};

impl Engine {
    /// The term with these parts, evaluated as far as they allow.
    pub(crate) fn build(
        &mut self,
        form: Form,
        ty: Type,
        operands: &[Term],
        within: Within,
    ) -> Result<Term> {
        let folded = match form {
            Form::Operation(operator) => {
                operators::fold(self, Call { operator, ty, operands, within })?
            }
            Form::Field => return self.field_of(operands[0], operands[1].as_name(), ty, within),
            Form::BitOf => return self.model.bit_of(operands[0], operands[1].as_count() as u32),
            Form::Element => element(&self.model, operands[0], operands[1]),
            Form::Slice => slice(&mut self.model, operands[0], operands[1])?,
            Form::Interval => interval(&mut self.model, operands[0], operands[1])?,
            _ => None,
        };
        match folded {
            Some(term) => Ok(term),
            None => self.model.make(form, ty, operands),
        }
    }

    /// `record.name`, whose type was `ty` when the record was not known yet.
    #[inline]
    pub(crate) fn field_of(
        &mut self,
        record: Term,
        name: Text,
        ty: Type,
        within: Within,
    ) -> Result<Term> {
        let model = &mut self.model;
        if let Some(id) = record.as_record() {
            let at = model.value_position(id, name).filter(|_| within != Within::Final(Some(id)));
            let Some(at) = at else { return Err(self.no_field(id, name)) };
            let value = model.values[at];
            let is_usable = if model.has(Switch::UnsetFieldAccess) {
                value.is_concrete()
            } else {
                model.is_complete(value)
            };
            if is_usable {
                return Ok(value);
            }
        }
        model.make(Form::Field, ty, &[record, Term::string(name)])
    }

    #[cold]
    fn no_field(&self, record: RecordId, name: Text) -> Failure {
        let model = &self.model;
        let (owner, field) = (&model.texts[model.records[record].name], &model.texts[name]);
        Failure::new(match model.value_position(record, name) {
            Some(_) => format!("`{owner}` cannot read its own field as `{owner}.{field}`"),
            None => format!("`{owner}` has no field `{field}`"),
        })
    }
}

/// An index out of range leaves the element unresolved, which is an error only if it is used.
fn element(model: &Model, list: Term, position: Term) -> Option<Term> {
    model.terms.list(list)?.get(usize::try_from(model.terms.int(position)?).ok()?).copied()
}

fn slice(model: &mut Model, list: Term, positions: Term) -> Fold {
    known!((Some(_), Some(positions)) = (model.terms.list(list), model.terms.list(positions)));
    let items: Option<TermList> = positions.iter().map(|&at| element(model, list, at)).collect();
    items.map(|items| model.list_like(list, &items)).transpose()
}

/// Lists the numbers from `first` to `last`, both included, going up or down.
fn interval(model: &mut Model, first: Term, last: Term) -> Fold {
    known!((Some(first), Some(last)) = (model.terms.int(first), model.terms.int(last)));
    let step = if first <= last { 1 } else { -1 };
    model.numbers(first, step, first.abs_diff(last).saturating_add(1)).map(Some)
}
