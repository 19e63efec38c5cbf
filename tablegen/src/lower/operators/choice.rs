//! The types of the operators that compare values or choose among them.

use super::written::{Want, WrittenCall};
use crate::diagnostic::{Result, fail};
use crate::model::{Term, TermList, Type};

pub(super) fn compare_type(written: &mut WrittenCall, want: Want) -> Result<Term> {
    written.require_expected(Type::BIT)?;
    let left = written.operand(0, want)?;
    let right = written.operand(1, Want::Like(written.type_of(left)))?;
    written.finish(Type::BIT, &[left, right])
}

/// `!if` and `!cond` have the type that their values have in common. `is_value` tells those from
/// the conditions by position.
pub(super) fn common_type(written: &mut WrittenCall, is_value: fn(usize) -> bool) -> Result<Term> {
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
