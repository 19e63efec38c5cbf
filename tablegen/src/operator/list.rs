//! The operators on lists. `!size`, `!empty` and `!foreach` take some other values too.

use rustc_hash::FxHashSet;

use super::typing::{INT, Want, Written, plain};
use super::{Call, Operator, dag};
use crate::diagnostic::{Result, fail};
use crate::dialect::Switch;
use crate::engine::{Engine, Fold, known};
use crate::limits;
use crate::model::{Form, Model, Term, TermList, Type};

pub(super) fn size_type(written: &mut Written) -> Result<Term> {
    let is_checked = written.model().has(Switch::SizeOfStrings);
    plain(written, &[if is_checked { Want::Sized } else { Want::Anything }], Type::INT)
}

pub(super) fn size(engine: &mut Engine, call: Call) -> Fold {
    let (model, [value]) = (&engine.model, call.operands());
    let is_measured = model.has(Switch::SizeOfStrings) || model.terms.list(value).is_some();
    Ok(length(model, value).filter(|_| is_measured).map(Term::count))
}

pub(super) fn is_empty(engine: &mut Engine, call: Call) -> Fold {
    Ok(length(&engine.model, call.operands[0]).map(|length| Term::truth(length == 0)))
}

/// For `!head`, `!tail` and `!listflatten`, a list that is spelled out is typed by its first item.
pub(super) fn part_type(written: &mut Written) -> Result<Term> {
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

pub(super) fn head_or_tail(engine: &mut Engine, call: Call) -> Fold {
    let (model, [list]) = (&mut engine.model, call.operands());
    known!(Some(items) = model.terms.list(list));
    match items {
        [] => fail!("`!{}` needs a list that is not empty", call.operator.name()),
        [head, ..] if call.operator == Operator::Head => Ok(Some(*head)),
        [_, tail @ ..] => model.list_like(list, &TermList::from_slice(tail)).map(Some),
    }
}

pub(super) fn flatten(engine: &mut Engine, call: Call) -> Fold {
    let (model, [list]) = (&mut engine.model, call.operands());
    known!((Some(lists), Some(inner)) = (model.terms.list(list), model.element_of(list)));
    if model.types.element(inner).is_none() {
        return Ok(Some(list));
    }
    let mut items = TermList::new();
    for &list in lists {
        known!(Some(more) = model.terms.list(list));
        limits::ELEMENTS.check(items.len() + more.len())?;
        items.extend_from_slice(more);
    }
    model.make(Form::List, inner, &items).map(Some)
}

/// The result's type is what the context and all the operands have in common.
pub(super) fn common_type(written: &mut Written) -> Result<Term> {
    let (mut operands, mut common) = (TermList::new(), written.expected);
    for index in 0..written.operands.len() {
        let operand = written.operand(index, common.map_or(Want::List, Want::Like))?;
        let ty = written.type_of(operand);
        common = written.model().common_type(common.unwrap_or(ty), ty);
        operands.push(operand);
    }
    written.finish_chain(common.unwrap_or(Type::NONE), operands)
}

pub(super) fn concat(engine: &mut Engine, call: Call) -> Fold {
    let (model, [left, right]) = (&mut engine.model, call.operands());
    known!((Some(first), Some(second)) = (model.terms.list(left), model.terms.list(right)));
    if second.is_empty() {
        return Ok(Some(left));
    }
    let mut items = TermList::from_slice(first);
    items.extend_from_slice(second);
    model.list_like(left, &items).map(Some)
}

/// Items that cannot be compared yet are kept.
pub(super) fn remove(engine: &mut Engine, call: Call) -> Fold {
    let (model, [list, unwanted]) = (&mut engine.model, call.operands());
    known!((Some(items), Some(unwanted)) = (model.terms.list(list), model.terms.list(unwanted)));
    let identity = |item: Term| {
        let parts = (model.number(item), item.as_text(), item.as_record());
        (parts != (None, None, None)).then_some(parts)
    };
    let unwanted: FxHashSet<_> = unwanted.iter().filter_map(|&item| identity(item)).collect();
    let is_kept = |&item: &Term| identity(item).is_none_or(|item| !unwanted.contains(&item));
    let kept: TermList = items.iter().copied().filter(is_kept).collect();
    model.work += items.len() + unwanted.len();
    model.list_like(list, &kept).map(Some)
}

pub(super) fn splat_type(written: &mut Written) -> Result<Term> {
    let operands = written.all_operands(&[Want::Typed, INT])?;
    let element = written.type_of(operands[0]);
    let ty = written.model().types.list_of(element);
    written.require_expected(ty)?;
    written.finish(ty, &operands)
}

pub(super) fn splat(engine: &mut Engine, call: Call) -> Fold {
    let (model, [value, count]) = (&mut engine.model, call.operands());
    known!((true, Some(count)) = (value != Term::UNSET, model.terms.int(count)));
    let Ok(count) = usize::try_from(count) else {
        fail!("`!listsplat` cannot make {count} copies")
    };
    limits::ELEMENTS.check(count)?;
    model.list(model.type_of(value), &TermList::from_elem(value, count)).map(Some)
}

/// `!range(list)`, `!range(end)`, `!range(start, end)` or `!range(start, end, step)`
pub(super) fn range_type(written: &mut Written) -> Result<Term> {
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

pub(super) fn range(engine: &mut Engine, call: Call) -> Fold {
    let model = &mut engine.model;
    known!([Some(start), Some(end), Some(step)] = call.operands().map(|it| model.terms.int(it)));
    if step == 0 {
        fail!("the step of a `!range` cannot be 0");
    }
    let distance = if (start < end) == (step > 0) { start.abs_diff(end) } else { 0 };
    model.numbers(start, step, distance.div_ceil(step.unsigned_abs())).map(Some)
}

/// `!foreach(name, list or dag, body)` and `!filter(name, list, test)`
pub(super) fn map_or_filter_type(written: &mut Written) -> Result<Term> {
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

pub(super) fn map(engine: &mut Engine, call: Call) -> Fold {
    let [name, list, body] = call.operands();
    let Some(mut items) = items(engine, list) else { return dag::map(engine, call, list) };
    for item in &mut items {
        *item = engine.apply_to_item(body, name, *item, call.within)?;
    }
    let model = &mut engine.model;
    let ty = if model.types.element(call.ty).is_some() { call.ty } else { model.type_of(list) };
    model.make(Form::List, ty, &items).map(Some)
}

pub(super) fn filter(engine: &mut Engine, call: Call) -> Fold {
    let [name, list, test] = call.operands();
    known!(Some(items) = items(engine, list));
    let mut kept = TermList::new();
    for item in items {
        let verdict = engine.apply_to_item(test, name, item, call.within)?;
        known!(Some(verdict) = engine.model.number(verdict));
        if verdict != 0 {
            kept.push(item);
        }
    }
    engine.model.make(Form::List, call.ty, &kept).map(Some)
}

/// `!foldl(start, list, total, item, body)`
pub(super) fn fold_type(written: &mut Written) -> Result<Term> {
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

pub(super) fn fold(engine: &mut Engine, call: Call) -> Fold {
    let [start, list, total_name, item_name, body] = call.operands();
    known!(Some(items) = items(engine, list));
    let step = |total: Term, item: Term| {
        engine.apply(body, &[(total_name, total), (item_name, item)], call.within)
    };
    items.into_iter().try_fold(start, step).map(Some)
}

fn items(engine: &Engine, list: Term) -> Option<TermList> {
    engine.model.terms.list(list).map(|_| engine.model.terms.copy_operands(list))
}

/// The bytes of a string, the items of a list, or the arguments of a dag.
fn length(model: &Model, value: Term) -> Option<usize> {
    let text = value.as_text().map(|text| model.texts.length(text));
    text.or_else(|| model.terms.list(value).map(<[Term]>::len))
        .or_else(|| model.terms.dag(value).map(|(_, arguments)| arguments.len()))
}
