//! The operators on lists. `!size`, `!empty` and `!foreach` take some other values too.

use rustc_hash::FxHashSet;

use super::call::{Call, Fold, known};
use super::dag;
use crate::diagnostic::fail;
use crate::dialect::Switch;
use crate::engine::Engine;
use crate::limits;
use crate::model::{Form, Model, Term, TermList};
use crate::operator::Operator;

pub(super) fn size(engine: &mut Engine, call: Call) -> Fold {
    let (model, [value]) = (&engine.model, call.operands());
    let is_measured = model.has(Switch::SizeOfStrings) || model.terms.list(value).is_some();
    Ok(length(model, value).filter(|_| is_measured).map(Term::count))
}

pub(super) fn is_empty(engine: &mut Engine, call: Call) -> Fold {
    Ok(length(&engine.model, call.operands[0]).map(|length| Term::truth(length == 0)))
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

pub(super) fn splat(engine: &mut Engine, call: Call) -> Fold {
    let (model, [value, count]) = (&mut engine.model, call.operands());
    known!((true, Some(count)) = (value != Term::UNSET, model.terms.int(count)));
    let Ok(count) = usize::try_from(count) else {
        fail!("`!listsplat` cannot make {count} copies")
    };
    limits::ELEMENTS.check(count)?;
    model.list(model.type_of(value), &TermList::from_elem(value, count)).map(Some)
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
