//! The types of the operators on strings.

use super::written::{INT_OR_UNSET, STRING, STRING_OR_UNSET, Want, WrittenCall};
use crate::diagnostic::{Result, fail};
use crate::model::{Term, Type};

pub(super) fn interleave_type(written: &mut WrittenCall) -> Result<Term> {
    written.require_expected(Type::STRING)?;
    let operands = written.all_operands(&[Want::List, STRING])?;
    if !written.element_of(operands[0]).is_some_and(|ty| ty == Type::STRING || ty.is_number()) {
        fail!(written.operands[0].span, "`!interleave` needs a list of strings or of numbers");
    }
    written.finish(Type::STRING, &operands)
}

pub(super) fn subst_type(written: &mut WrittenCall) -> Result<Term> {
    let mut operands = written.lowerer.values(&written.operands[..1], None)?;
    operands.extend(written.lowerer.values(&written.operands[1..], written.expected)?);
    if operands[2] == Term::UNSET {
        fail!(written.operands[2].span, "`!subst` cannot replace in `?`");
    }
    written.finish(written.type_of(operands[2]), &operands)
}

pub(super) fn substr_type(written: &mut WrittenCall) -> Result<Term> {
    with_default(written, &[STRING_OR_UNSET, INT_OR_UNSET], i64::MAX, Type::STRING)
}

pub(super) fn find_type(written: &mut WrittenCall) -> Result<Term> {
    with_default(written, &[STRING_OR_UNSET, STRING_OR_UNSET, INT_OR_UNSET], 0, Type::INT)
}

/// An operator whose third operand is `third` unless it is written.
fn with_default(written: &mut WrittenCall, wants: &[Want], third: i64, ty: Type) -> Result<Term> {
    let mut operands = written.all_operands(wants)?;
    written.require_expected(ty)?;
    operands.resize(3, written.model().int(third)?);
    written.finish(ty, &operands)
}
