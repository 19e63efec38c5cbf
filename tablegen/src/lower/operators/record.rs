//! The types of the operators that convert values, test their types and find records.

use super::written::{STRING, Want, WrittenCall};
use crate::diagnostic::Result;
use crate::model::{Term, Type};

/// A cast of a name to a record carries the number of its site, to refer to what it reaches.
pub(super) fn cast_type(written: &mut WrittenCall) -> Result<Term> {
    let ty = written.given_type()?;
    let mut operands = written.all_operands(&[Want::Anything])?;
    if written.model().types.classes(ty).is_some() && written.type_of(operands[0]).is_text() {
        let sites = &mut written.lowerer.engine.cast_sites;
        operands.push(Term::count(sites.len()));
        sites.push(written.operands[0].span);
    }
    written.finish(ty, &operands)
}

/// `!isa` and `!exists` carry the type that they test as an empty list of it.
pub(super) fn test_type(written: &mut WrittenCall, want: Want) -> Result<Term> {
    let tested = written.given_type()?;
    let operands = [written.operand(0, want)?, written.model().list(tested, &[])?];
    written.finish(Type::INT, &operands)
}

pub(super) fn instances_type(written: &mut WrittenCall) -> Result<Term> {
    let class = written.given_type()?;
    let mut operands = written.all_operands(&[STRING])?;
    operands.resize(1, written.model().string(".*")?);
    let ty = written.model().types.list_of(class);
    written.finish(ty, &operands)
}
