//! The operators on dags.

use smallvec::SmallVec;

use super::call::{Call, Fold, known};
use crate::diagnostic::{Result, fail};
use crate::dialect::Switch;
use crate::engine::Engine;
use crate::limits;
use crate::model::{DagItem, Form, Model, Term, Type};

/// A copy of a dag, to change.
struct Dag {
    operator: DagItem,
    arguments: SmallVec<[DagItem; 8]>,
}

pub(super) fn concat(engine: &mut Engine, call: Call) -> Fold {
    let (model, [left, right]) = (&mut engine.model, call.operands());
    known!((Some(mut dag), Some(more)) = (Dag::of(model, left), Dag::of(model, right)));
    let is_known =
        |[operator, _]: DagItem| operator == Term::UNSET || operator.as_record().is_some();
    known!([true, true] = [dag.operator, more.operator].map(is_known));
    let [operator, name] = [0, 1].map(|part| match dag.operator[part] {
        Term::UNSET => more.operator[part],
        own => own,
    });
    if more.operator[0] != Term::UNSET && more.operator[0] != operator {
        let (left, right) = (model.excerpt(left), model.excerpt(right));
        fail!("`!con` needs dags with the same operator, not `{left}` and `{right}`");
    }
    let keeps_name = model.has(Switch::ConKeepsOperatorName);
    dag.operator = [operator, if keeps_name { name } else { Term::UNSET }];
    dag.arguments.extend_from_slice(&more.arguments);
    dag.finish(model)
}

/// Either list may be `?`, which stands for as many `?` as the other has items.
pub(super) fn of_lists(engine: &mut Engine, call: Call) -> Fold {
    let (terms, [operator, values, names]) = (&engine.model.terms, call.operands());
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
    let arguments = (0..count).map(item).collect();
    Dag { operator: [operator, Term::UNSET], arguments }.finish(&mut engine.model)
}

/// `!foreach` over a dag reaches its operator too, and goes into the dags among its arguments.
pub(super) fn map(engine: &mut Engine, call: Call, original: Term) -> Fold {
    let [name, _, body] = call.operands();
    known!(Some(mut dag) = Dag::of(&engine.model, original));
    let mut is_changed = false;
    let items = std::iter::once(&mut dag.operator).chain(&mut dag.arguments);
    for (index, [value, _]) in items.enumerate() {
        let inner = if index > 0 { map(engine, call, *value)? } else { None };
        let new = match inner {
            Some(inner) => inner,
            None => engine.apply(body, &[(name, *value)], call.within)?,
        };
        is_changed |= std::mem::replace(value, new) != new;
    }
    if is_changed && !engine.model.has(Switch::ForeachKeepsOperatorName) {
        dag.operator[1] = Term::UNSET;
    }
    dag.finish(&mut engine.model)
}

pub(super) fn operator(engine: &mut Engine, call: Call) -> Fold {
    let (model, [dag]) = (&engine.model, call.operands());
    known!(Some(([operator, _], _)) = model.terms.dag(dag));
    if !model.is_a(model.type_of(operator), call.ty) {
        fail!("the operator of `{}` is not a `{}`", model.excerpt(dag), model.type_name(call.ty));
    }
    Ok(Some(operator))
}

pub(super) fn operator_name(engine: &mut Engine, call: Call) -> Fold {
    Ok(engine.model.terms.dag(call.operands[0]).map(|([_, name], _)| name))
}

pub(super) fn set_operator(engine: &mut Engine, call: Call) -> Fold {
    let (model, [dag, operator]) = (&mut engine.model, call.operands());
    known!((Some(dag), Some(_)) = (Dag::of(model, dag), operator.as_record()));
    Dag { operator: [operator, Term::UNSET], ..dag }.finish(model)
}

pub(super) fn set_operator_name(engine: &mut Engine, call: Call) -> Fold {
    let (model, [dag, name]) = (&mut engine.model, call.operands());
    known!((Some(dag), Some(_)) = (Dag::of(model, dag), name.as_text()));
    Dag { operator: [dag.operator[0], name], ..dag }.finish(model)
}

/// An argument of another type gives `?`.
pub(super) fn argument(engine: &mut Engine, call: Call) -> Fold {
    let model = &engine.model;
    known!(Some((dag, position)) = picked(model, call)?);
    let [value, _] = dag.arguments[position];
    Ok(Some(if model.converts(model.type_of(value), call.ty) { value } else { Term::UNSET }))
}

pub(super) fn argument_name(engine: &mut Engine, call: Call) -> Fold {
    Ok(picked(&engine.model, call)?.map(|(dag, position)| dag.arguments[position][1]))
}

pub(super) fn set_argument(engine: &mut Engine, call: Call) -> Fold {
    known!(Some((mut dag, position)) = picked(&engine.model, call)?);
    dag.arguments[position][0] = call.operands[2];
    dag.finish(&mut engine.model)
}

/// llvm-tblgen does not wait for a name that is not known yet: it drops it.
pub(super) fn set_argument_name(engine: &mut Engine, call: Call) -> Fold {
    known!(Some((mut dag, position)) = picked(&engine.model, call)?);
    let name = call.operands[2];
    dag.arguments[position][1] = if name.as_text().is_some() { name } else { Term::UNSET };
    dag.finish(&mut engine.model)
}

/// The dag that is the first operand, and which argument the second picks by number or name.
fn picked(model: &Model, call: Call) -> Result<Option<(Dag, usize)>> {
    let [dag, key] = call.operands();
    known!(Some(dag) = Dag::of(model, dag));
    let count = dag.arguments.len();
    let position = match (model.terms.int(key), key.as_text()) {
        (Some(index), _) => usize::try_from(index).ok().filter(|&index| index < count),
        (_, Some(name)) => dag.arguments.iter().position(|item| item[1].as_text() == Some(name)),
        _ => return Ok(None),
    };
    let Some(position) = position else {
        let (operator, key) = (call.operator.name(), model.excerpt(key));
        fail!("`!{operator}` finds no argument {key} among the dag's {count}");
    };
    Ok(Some((dag, position)))
}

impl Dag {
    fn of(model: &Model, term: Term) -> Option<Self> {
        let (operator, arguments) = model.terms.dag(term)?;
        Some(Self { operator, arguments: SmallVec::from_slice(arguments) })
    }

    fn finish(mut self, model: &mut Model) -> Fold {
        limits::ELEMENTS.check(self.arguments.len())?;
        self.arguments.push(self.operator);
        model.make(Form::Dag, Type::DAG, self.arguments.as_flattened()).map(Some)
    }
}
