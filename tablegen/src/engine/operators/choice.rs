//! The operators that compare values, and those that choose among them.

use std::cmp::Ordering;

use super::call::{Call, Fold, known};
use crate::diagnostic::fail;
use crate::engine::Engine;
use crate::model::Term;
use crate::operator::Operator;

pub(super) fn compare(engine: &mut Engine, call: Call, holds: impl Fn(Ordering) -> bool) -> Fold {
    let (model, [left, right]) = (&engine.model, call.operands());
    // Ids tell whether two strings or records are equal, but not which is less.
    let is_equality = matches!(call.operator, Operator::Eq | Operator::Ne);
    let order = match (left.as_text().zip(right.as_text()), left.as_record().zip(right.as_record()))
    {
        (Some((left, right)), _) if is_equality => left.cmp(&right),
        (Some((left, right)), _) => model.texts[left].cmp(&model.texts[right]),
        (_, Some((left, right))) if is_equality => left.cmp(&right),
        _ => {
            known!((Some(left), Some(right)) = (model.number(left), model.number(right)));
            left.cmp(&right)
        }
    };
    Ok(Some(Term::bit(holds(order))))
}

pub(super) fn either(engine: &mut Engine, call: Call) -> Fold {
    let [test, then, otherwise] = call.operands();
    Ok(engine.model.number(test).map(|test| if test != 0 { then } else { otherwise }))
}

pub(super) fn cond(engine: &mut Engine, call: Call) -> Fold {
    for &[condition, value] in call.operands.as_chunks().0 {
        known!(Some(test) = engine.model.number(condition));
        if test != 0 {
            return Ok(Some(engine.model.convert(value, call.ty)?.unwrap_or(value)));
        }
    }
    fail!("no condition of a `!cond` is true")
}

pub(super) fn is_initialized(_: &mut Engine, call: Call) -> Fold {
    let [value] = call.operands();
    Ok(value.is_concrete().then(|| Term::truth(value != Term::UNSET)))
}
