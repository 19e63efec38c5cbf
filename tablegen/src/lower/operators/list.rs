//! The types of the operators on lists.

use super::written::{INT, Want, WrittenCall, plain};
use crate::diagnostic::{Result, fail};
use crate::dialect::Switch;
use crate::model::{Term, TermList, Type};
use crate::operator::Operator;

pub(super) fn size_type(written: &mut WrittenCall) -> Result<Term> {
    let is_checked = written.model().has(Switch::SizeOfStrings);
    plain(written, &[if is_checked { Want::Sized } else { Want::Anything }], Type::INT)
}

/// For `!head`, `!tail` and `!listflatten`, a list that is spelled out is typed by its first item.
pub(super) fn part_type(written: &mut WrittenCall) -> Result<Term> {
    let list = written.operand(0, Want::List)?;
    let (operator, end, model) = (written.operator, written.span.last_byte(), written.model());
    let element = match model.terms.list(list) {
        Some([] | [Term::UNSET, ..]) => {
            fail!(end, "`!{}` needs a list with a first item", operator.name())
        }
        Some(&[first, ..]) => model.type_of(first),
        None => model.element_of(list).unwrap_or(Type::NONE),
    };
    let ty = match operator {
        Operator::Head => element,
        Operator::ListFlatten if model.types.element(element).is_some() => element,
        _ => model.types.list_of(element),
    };
    written.finish(ty, &[list])
}

/// The result's type is what the context and all the operands have in common.
pub(super) fn common_type(written: &mut WrittenCall) -> Result<Term> {
    let (mut operands, mut common) = (TermList::new(), written.expected);
    for index in 0..written.operands.len() {
        let operand = written.operand(index, common.map_or(Want::List, Want::Like))?;
        let ty = written.type_of(operand);
        common = written.model().common_type(common.unwrap_or(ty), ty);
        operands.push(operand);
    }
    written.finish_chain(common.unwrap_or(Type::NONE), operands)
}

pub(super) fn splat_type(written: &mut WrittenCall) -> Result<Term> {
    let operands = written.all_operands(&[Want::Typed, INT])?;
    let element = written.type_of(operands[0]);
    let ty = written.model().types.list_of(element);
    written.require_expected(ty)?;
    written.finish(ty, &operands)
}

/// `!range(list)`, `!range(end)`, `!range(start, end)` or `!range(start, end, step)`
pub(super) fn range_type(written: &mut WrittenCall) -> Result<Term> {
    if written.operands.len() == 3 && !written.model().has(Switch::RangeStep) {
        fail!(written.operands[2].span, "`!range` takes no step in this dialect");
    }
    let want = if written.operands.len() == 1 { Want::Typed } else { INT };
    let mut operands = written.all_operands(&[want])?;
    if let [mut end] = operands[..] {
        if written.element_of(end).is_some() {
            end = written.lowerer.operate(Operator::Size, Type::INT, &[end], written.span)?;
        } else if written.type_of(end) != Type::INT {
            fail!(written.operands[0].span, "`!range` needs a list or an `int` here");
        }
        operands = TermList::from_slice(&[Term::count(0), end]);
    }
    operands.resize(3, Term::count(1));
    let ty = written.model().types.list_of(Type::INT);
    written.finish(ty, &operands)
}

/// `!foreach(name, list or dag, body)` and `!filter(name, list, test)`
pub(super) fn map_or_filter_type(written: &mut WrittenCall) -> Result<Term> {
    let (is_filter, exprs) = (written.operator == Operator::Filter, written.operands);
    let name = written.declared_name(0)?;
    let sequence = written.operand(1, if is_filter { Want::List } else { Want::Typed })?;
    let ty = written.type_of(sequence);
    let Some(element) = written.element_of(sequence).or((ty == Type::DAG).then_some(ty)) else {
        let ty = written.model().type_name(ty);
        fail!(exprs[1].span, "`!foreach` needs a list or a dag, not a `{ty}`");
    };
    let expected_element = written.expected.and_then(|list| written.model().types.element(list));
    if ty == Type::DAG || expected_element.is_none() {
        written.require_expected(ty)?;
    }
    let expected = expected_element.map(|element| if is_filter { Type::INT } else { element });
    let body = written.lowerer.value_with_variables(&[(name, element)], &exprs[2], expected)?;
    let ty = match written.type_of(body) {
        _ if is_filter || ty == Type::DAG => ty,
        Type::NONE => fail!(exprs[2].span, "`!foreach` cannot make a list of `?`"),
        result => written.model().types.list_of(result),
    };
    written.finish(ty, &[Term::string(name.text), sequence, body])
}

/// `!foldl(start, list, total, item, body)`
pub(super) fn fold_type(written: &mut WrittenCall) -> Result<Term> {
    let (start, list) = (written.operand(0, Want::Typed)?, written.operand(1, Want::List)?);
    let (total, item) = (written.declared_name(2)?, written.declared_name(3)?);
    let ty = written.type_of(start);
    let variables = [(total, ty), (item, written.element_of(list).unwrap_or(Type::NONE))];
    let body = written.lowerer.value_with_variables(&variables, &written.operands[4], None)?;
    if written.type_of(body) != ty {
        let [start, body] = [ty, written.type_of(body)].map(|ty| written.model().type_name(ty));
        let end = written.span.last_byte();
        fail!(end, "`!foldl` starts with a `{start}`, but its body gives a `{body}`");
    }
    written.finish(ty, &[start, list, Term::string(total.text), Term::string(item.text), body])
}
