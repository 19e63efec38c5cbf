//! The operators that compare values, and those that choose among them.

use std::cmp::Ordering;

use super::typing::{Want, Written};
use super::{Call, Operator};
use crate::diagnostic::{Result, fail};
use crate::engine::{Engine, Fold, known};
use crate::model::{Term, TermList, Type};

pub(super) fn compare_type(written: &mut Written, want: Want) -> Result<Term> {
    written.require_expected(Type::BIT)?;
    let left = written.operand(0, want)?;
    let right = written.operand(1, Want::Like(written.type_of(left)))?;
    written.finish(Type::BIT, &[left, right])
}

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

/// `!if` and `!cond` have the type that their values have in common. `is_value` tells those from
/// the conditions by position.
pub(super) fn common_type(written: &mut Written, is_value: fn(usize) -> bool) -> Result<Term> {
    let (mut operands, mut values) = (TermList::new(), TermList::new());
    for (index, expr) in written.operands.iter().enumerate() {
        let operand = written.lowerer.value(expr, written.expected.filter(|_| is_value(index)))?;
        operands.push(operand);
        if is_value(index) && operand != Term::UNSET {
            values.push(operand);
        }
    }
    let (name, end, model) = (written.operator.name(), written.span.last_byte(), written.model());
    let Some(&first) = values.first() else { fail!(end, "`!{name}` has only `?` to give") };
    let mut common = model.type_of(first);
    for value in values {
        let ty = model.type_of(value);
        let Some(both) = model.common_type(common, ty) else {
            fail!(
                end,
                "`!{name}` mixes `{}` and `{}`",
                model.type_name(common),
                model.type_name(ty)
            )
        };
        common = both;
    }
    written.finish(common, &operands)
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
