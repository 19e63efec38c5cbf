//! The types of the operators on dags.

use super::written::{LIKE_DAG, Want, WrittenCall, chained, plain};
use crate::diagnostic::{Result, fail};
use crate::model::{Term, Type};

/// `!dag(operator, values, names)`
pub(super) fn of_lists_type(written: &mut WrittenCall) -> Result<Term> {
    let operands = written.all_operands(&[Want::Anything, Want::ListOrUnset])?;
    if written.element_of(operands[2]).is_some_and(|names| names != Type::STRING) {
        fail!(written.operands[2].span, "the names of a `!dag` are a `list<string>` or `?`");
    }
    if operands[1..] == [Term::UNSET; 2] {
        fail!(written.operands[1].span, "`!dag` needs values, names or both");
    }
    written.finish(Type::DAG, &operands)
}

pub(super) fn operator_type(written: &mut WrittenCall) -> Result<Term> {
    let ty = written.given_type()?;
    if let Some(given) = written.type_argument
        && written.model().types.classes(ty).is_none()
    {
        let ty = written.model().type_name(ty);
        fail!(given.span, "a dag's operator is a record, not a `{ty}`");
    }
    plain(written, &[Want::Anything], ty)
}

pub(super) fn argument_type(written: &mut WrittenCall) -> Result<Term> {
    let ty = written.given_type()?;
    chained(written, &[LIKE_DAG, Want::Ordered], ty)
}
