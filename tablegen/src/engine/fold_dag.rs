//! The operators on dags.

use smallvec::SmallVec;

use super::fold::{Fold, known};
use super::{Engine, Within};
use crate::diagnostic::{Result, fail};
use crate::dialect::Switch;
use crate::limits;
use crate::model::{Form, Term, Type};
use crate::operator::Operator;

/// A value and its name, or `?` for none.
type Item = [Term; 2];

struct Dag {
    arguments: SmallVec<[Item; 8]>,
    operator: Item,
}

impl Engine {
    fn open(&self, dag: Term) -> Option<Dag> {
        let (&operator, arguments) =
            self.model.terms.parts(dag, Form::Dag)?.as_chunks().0.split_last()?;
        Some(Dag { arguments: SmallVec::from_slice(arguments), operator })
    }

    fn close(&mut self, mut dag: Dag) -> Fold {
        limits::ELEMENTS.check(dag.arguments.len())?;
        dag.arguments.push(dag.operator);
        self.model.make(Form::Dag, Type::DAG, dag.arguments.as_flattened()).map(Some)
    }

    pub(super) fn con(&mut self, left: Term, right: Term) -> Fold {
        known!((Some(mut dag), Some(more)) = (self.open(left), self.open(right)));
        let is_known =
            |[operator, _]: Item| operator == Term::UNSET || operator.as_record().is_some();
        known!(true = (is_known(dag.operator) && is_known(more.operator)));
        let either = |index: usize| match dag.operator[index] {
            Term::UNSET => more.operator[index],
            own => own,
        };
        if more.operator[0] != Term::UNSET && more.operator[0] != either(0) {
            let (left, right) = (self.model.excerpt(left), self.model.excerpt(right));
            fail!("`!con` needs dags with the same operator, not `{left}` and `{right}`");
        }
        let name =
            if self.model.has(Switch::ConKeepsOperatorName) { either(1) } else { Term::UNSET };
        dag.operator = [either(0), name];
        dag.arguments.extend_from_slice(&more.arguments);
        self.close(dag)
    }

    /// Either list may be `?`, which stands for as many `?` as the other has items.
    pub(super) fn dag(&mut self, operator: Term, values: Term, names: Term) -> Fold {
        let terms = &self.model.terms;
        let count = match (terms.list(values), terms.list(names)) {
            (Some(values), Some(names)) if values.len() == names.len() => values.len(),
            (Some(items), None) if names == Term::UNSET => items.len(),
            (None, Some(items)) if values == Term::UNSET => items.len(),
            _ => return Ok(None),
        };
        known!(true = terms.operands(names).iter().all(|name| name.is_concrete()));
        let item = |index: usize| {
            [values, names].map(|list| *terms.operands(list).get(index).unwrap_or(&Term::UNSET))
        };
        self.close(Dag {
            arguments: (0..count).map(item).collect(),
            operator: [operator, Term::UNSET],
        })
    }

    /// `!foreach` over a dag reaches its operator too, and goes into the dags among its arguments.
    pub(super) fn map_dag(&mut self, operands: &[Term], original: Term, within: Within) -> Fold {
        known!((&[name, _, body], Some(mut dag)) = (operands, self.open(original)));
        let mut is_changed = false;
        for (index, [value, _]) in
            std::iter::once(&mut dag.operator).chain(&mut dag.arguments).enumerate()
        {
            let inner = if index > 0 { self.map_dag(operands, *value, within)? } else { None };
            let new = match inner {
                Some(inner) => inner,
                None => self.apply(body, &[(name, *value)], within)?,
            };
            is_changed |= std::mem::replace(value, new) != new;
        }
        if is_changed && !self.model.has(Switch::ForeachKeepsOperatorName) {
            dag.operator[1] = Term::UNSET;
        }
        self.close(dag)
    }

    pub(super) fn get_dag_part(
        &mut self,
        operator: Operator,
        ty: Type,
        whole: Term,
        key: Term,
    ) -> Fold {
        known!(Some(dag) = self.open(whole));
        let model = &self.model;
        match operator {
            Operator::GetDagOpName => Ok(Some(dag.operator[1])),
            Operator::GetDagOp if model.is_a(model.type_of(dag.operator[0]), ty) => {
                Ok(Some(dag.operator[0]))
            }
            Operator::GetDagOp => {
                fail!(
                    "the operator of `{}` is not a `{}`",
                    model.excerpt(whole),
                    model.type_name(ty)
                )
            }
            _ => {
                known!(Some(position) = self.argument_position(operator, &dag, key)?);
                let [value, name] = dag.arguments[position];
                let value =
                    if model.converts(model.type_of(value), ty) { value } else { Term::UNSET };
                Ok(Some(if operator == Operator::GetDagName { name } else { value }))
            }
        }
    }

    pub(super) fn set_dag_part(&mut self, operator: Operator, operands: &[Term]) -> Fold {
        known!((Some(mut dag), Some(&new)) = (self.open(operands[0]), operands.last()));
        match operator {
            Operator::SetDagOp if new.as_record().is_some() => dag.operator = [new, Term::UNSET],
            Operator::SetDagOpName if new.as_text().is_some() => dag.operator[1] = new,
            Operator::SetDagOp | Operator::SetDagOpName => return Ok(None),
            _ => {
                known!(Some(position) = self.argument_position(operator, &dag, operands[1])?);
                match operator {
                    Operator::SetDagArg => dag.arguments[position][0] = new,
                    // llvm-tblgen does not wait for a name that is not known yet: it drops it.
                    _ => dag.arguments[position][1] = new.as_text().map_or(Term::UNSET, |_| new),
                }
            }
        }
        self.close(dag)
    }

    /// The argument that a number or a name picks.
    fn argument_position(&self, operator: Operator, dag: &Dag, key: Term) -> Result<Option<usize>> {
        let position = match (self.model.terms.int(key), key.as_text()) {
            (Some(index), _) => usize::try_from(index).ok().filter(|&at| at < dag.arguments.len()),
            (_, Some(name)) => {
                dag.arguments.iter().position(|item| item[1].as_text() == Some(name))
            }
            _ => return Ok(None),
        };
        if position.is_none() {
            let (operator, key, count) =
                (operator.name(), self.model.excerpt(key), dag.arguments.len());
            fail!("`!{operator}` finds no argument {key} among the dag's {count}");
        }
        Ok(position)
    }
}
