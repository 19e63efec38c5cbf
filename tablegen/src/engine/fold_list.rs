//! The operators on lists.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::fold::{Fold, known};
use super::{Engine, Within};
use crate::diagnostic::{Result, fail};
use crate::limits;
use crate::model::{Form, RecordId, Term, Type};
use crate::operator::Operator;

type Items = SmallVec<[Term; 16]>;

impl Engine {
    fn items(&self, list: Term) -> Option<Items> {
        self.model.terms.list(list).map(Items::from_slice)
    }

    /// A list of the same type as `model_list`.
    fn list_like(&mut self, model_list: Term, items: &[Term]) -> Fold {
        limits::ELEMENTS.check(items.len())?;
        self.model.make(Form::List, self.model.type_of(model_list), items).map(Some)
    }

    /// An index out of range leaves the element unresolved, which is an error only if it is used.
    pub(super) fn element(&self, list: Term, position: Term) -> Option<Term> {
        let terms = &self.model.terms;
        terms.list(list)?.get(usize::try_from(terms.int(position)?).ok()?).copied()
    }

    pub(super) fn slice(&mut self, list: Term, positions: Term) -> Fold {
        known!(
            (Some(_), Some(positions)) =
                (self.model.terms.list(list), self.model.terms.list(positions))
        );
        known!(
            Some(items) =
                positions.iter().map(|&at| self.element(list, at)).collect::<Option<Items>>()
        );
        self.list_like(list, &items)
    }

    /// From `first` to `last`, both included, up or down.
    pub(super) fn interval(&mut self, first: Term, last: Term) -> Fold {
        known!(
            (Some(first), Some(last)) = (self.model.terms.int(first), self.model.terms.int(last))
        );
        let count = u128::from(first.abs_diff(last)) + 1;
        self.numbers(first, if first <= last { 1 } else { -1 }, count).map(Some)
    }

    pub(super) fn range(&mut self, start: Term, end: Term, step: Term) -> Fold {
        known!(
            [Some(start), Some(end), Some(step)] =
                [start, end, step].map(|term| self.model.terms.int(term))
        );
        if step == 0 {
            fail!("the step of a `!range` cannot be 0");
        }
        let distance = if (start < end) == (step > 0) { start.abs_diff(end) } else { 0 };
        self.numbers(start, step, distance.div_ceil(step.unsigned_abs()).into()).map(Some)
    }

    fn numbers(&mut self, start: i64, step: i64, count: u128) -> Result<Term> {
        limits::ELEMENTS.check(count.try_into().unwrap_or(usize::MAX))?;
        let number = |index: i64| self.model.int(start.wrapping_add(index.wrapping_mul(step)));
        let items = (0..count as i64).map(number).collect::<Result<Items>>()?;
        self.model.list(Type::INT, &items)
    }

    pub(super) fn head_or_tail(&mut self, operator: Operator, list: Term) -> Fold {
        known!(Some(items) = self.model.terms.list(list));
        match items {
            [] => fail!("`!{}` needs a list that is not empty", operator.name()),
            [head, ..] if operator == Operator::Head => Ok(Some(*head)),
            [_, tail @ ..] => self.list_like(list, &Items::from_slice(tail)),
        }
    }

    pub(super) fn list_concat(&mut self, left: Term, right: Term) -> Fold {
        known!(
            (Some(first), Some(second)) =
                (self.model.terms.list(left), self.model.terms.list(right))
        );
        if second.is_empty() {
            return Ok(Some(left));
        }
        let mut items = Items::from_slice(first);
        items.extend_from_slice(second);
        self.list_like(left, &items)
    }

    pub(super) fn splat(&mut self, value: Term, count: Term) -> Fold {
        known!((true, Some(count)) = (value != Term::UNSET, self.model.terms.int(count)));
        let Ok(count) = usize::try_from(count) else {
            fail!("`!listsplat` cannot make {count} copies")
        };
        limits::ELEMENTS.check(count)?;
        self.model.list(self.model.type_of(value), &Items::from_elem(value, count)).map(Some)
    }

    /// Items that cannot be compared yet are kept.
    pub(super) fn remove(&mut self, list: Term, unwanted: Term) -> Fold {
        let model = &self.model;
        known!(
            (Some(items), Some(unwanted)) = (model.terms.list(list), model.terms.list(unwanted))
        );
        let identity = |item: Term| {
            let parts = (model.number(item), item.as_text(), item.as_record());
            (parts != (None, None, None)).then_some(parts)
        };
        let unwanted: FxHashSet<_> = unwanted.iter().filter_map(|&item| identity(item)).collect();
        let is_kept = |&item: &Term| identity(item).is_none_or(|item| !unwanted.contains(&item));
        let kept: Items = items.iter().copied().filter(is_kept).collect();
        self.model.work += items.len() + unwanted.len();
        self.list_like(list, &kept)
    }

    pub(super) fn flatten(&mut self, list: Term) -> Fold {
        let model = &self.model;
        known!(
            (Some(lists), Some(inner)) =
                (model.terms.list(list), model.types.element(model.type_of(list)))
        );
        if model.types.element(inner).is_none() {
            return Ok(Some(list));
        }
        let mut items = Items::new();
        for &list in lists {
            known!(Some(more) = model.terms.list(list));
            limits::ELEMENTS.check(items.len() + more.len())?;
            items.extend_from_slice(more);
        }
        self.model.make(Form::List, inner, &items).map(Some)
    }

    pub(super) fn map_list(&mut self, ty: Type, operands: &[Term], within: Within) -> Fold {
        known!((&[name, list, body], Some(mut items)) = (operands, self.items(operands[1])));
        for item in &mut items {
            *item = self.apply_to_item(body, name, *item, within)?;
        }
        let ty = if self.model.types.element(ty).is_some() { ty } else { self.model.type_of(list) };
        self.model.make(Form::List, ty, &items).map(Some)
    }

    pub(super) fn filter(&mut self, ty: Type, operands: &[Term], within: Within) -> Fold {
        known!((&[name, _, test], Some(items)) = (operands, self.items(operands[1])));
        let mut kept = Items::new();
        for item in items {
            let verdict = self.apply_to_item(test, name, item, within)?;
            known!(Some(verdict) = self.model.number(verdict));
            kept.extend((verdict != 0).then_some(item));
        }
        self.model.make(Form::List, ty, &kept).map(Some)
    }

    pub(super) fn foldl(&mut self, operands: &[Term], within: Within) -> Fold {
        known!(
            (&[start, _, so_far, name, body], Some(items)) = (operands, self.items(operands[1]))
        );
        let step =
            |total: Term, item: Term| self.apply(body, &[(so_far, total), (name, item)], within);
        items.into_iter().try_fold(start, step).map(Some)
    }

    /// Inside a record it waits for the record's end, to see as many others as it can.
    pub(super) fn instances(&mut self, ty: Type, pattern: Term, within: Within) -> Fold {
        known!(
            (false, Some(pattern), Some(wanted)) =
                (within == Within::Draft, pattern.as_text(), self.model.types.element(ty))
        );
        let regex = self.regex(pattern)?;
        self.spend(self.model.records.len())?;
        let model = &self.model;
        let name = |record: RecordId| &model.texts[model.records[record].name];
        let is_wanted = |&record: &RecordId| {
            let data = &model.records[record];
            model.is_a(data.ty, wanted)
                && model.record_named(data.name) == Some(record)
                && regex.is_match(name(record))
        };
        let mut records: Vec<RecordId> = model.records.ids().filter(is_wanted).collect();
        records
            .sort_by(|&left, &right| natural_order(name(left).as_bytes(), name(right).as_bytes()));
        let items: Items = records.into_iter().map(Term::record).collect();
        self.model.make(Form::List, ty, &items).map(Some)
    }
}

/// Byte order, except that of two runs of digits at the same place the longer is greater.
fn natural_order(left: &[u8], right: &[u8]) -> Ordering {
    let same = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let digits = |name: &[u8]| name[same..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let continues_number = same > 0 && left[same - 1].is_ascii_digit();
    let by_length = match (digits(left), digits(right)) {
        (0, _) | (_, 0) if !continues_number => Ordering::Equal,
        (left, right) => left.cmp(&right),
    };
    by_length.then_with(|| left.cmp(right))
}
