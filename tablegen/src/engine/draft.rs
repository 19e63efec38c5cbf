//! A class or a record under construction: declaring, setting and rewriting its fields.

use smallvec::SmallVec;

use super::frames::TrailId;
use super::substitution::Substitution;
use super::{Activity, DraftId, Engine};
use crate::diagnostic::{Failure, Result, fail};
use crate::model::{
    AncestryId, AssignmentId, BitRange, BitsBuilder, ClassId, Form, Layout, LayoutId, Slot, StepId,
    SymbolId, Term, Text, Type,
};
use crate::source::Span;

#[derive(Clone)]
pub(crate) struct Draft {
    pub(crate) name: Term,
    pub(crate) is_anonymous: bool,
    pub(crate) span: Span,
    pub(crate) symbol: SymbolId,
    pub(crate) layout: LayoutId,
    /// Nothing else has this layout yet, so it may grow in place.
    pub(crate) owns_layout: bool,
    pub(crate) ancestry: AncestryId,
    pub(crate) values: Vec<Term>,
    pub(crate) checks: Vec<Check>,
    pub(crate) steps: Option<StepId>,
    /// An error about it was reported, so what it lacks is no news.
    pub(crate) is_broken: bool,
    pub(super) trail: Option<TrailId>,
    pub(super) id: DraftId,
}

/// An `assert`, or with no condition a `dump`.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub(crate) span: Span,
    pub(crate) condition: Option<Term>,
    pub(crate) message: Term,
}

impl Draft {
    pub(crate) fn activity(&self) -> Activity {
        Activity { span: self.span, trail: self.trail, draft: Some(self.id), class_value: None }
    }

    pub(super) fn heap_size(&self) -> usize {
        size_of::<Self>()
            + size_of_val(self.values.as_slice())
            + size_of_val(self.checks.as_slice())
    }
}

impl Engine {
    pub(crate) fn new_draft(&mut self, name: Term, span: Span, symbol: SymbolId) -> Draft {
        Draft {
            name,
            is_anonymous: false,
            span,
            symbol,
            layout: LayoutId::empty(),
            owns_layout: false,
            ancestry: AncestryId::empty(),
            values: Vec::new(),
            checks: Vec::new(),
            steps: None,
            is_broken: false,
            trail: None,
            id: self.records_of_drafts.push(None),
        }
    }

    /// Makes `draft` what the class gives from now on.
    pub(crate) fn set_template(&mut self, class: ClassId, draft: &mut Draft) {
        draft.owns_layout = false;
        self.budget.loose_bytes += draft.heap_size();
        self.templates[class] = draft.clone();
    }

    /// Adds an unset field, or unsets one that is there. Gives its position, and the declaration
    /// that it hides.
    pub(crate) fn declare(
        &mut self,
        draft: &mut Draft,
        slot: Slot,
    ) -> Result<(usize, Option<SymbolId>)> {
        self.field_names.insert(slot.name);
        if !draft.owns_layout {
            draft.layout = self.add_layout(self.model.layouts[draft.layout].clone())?;
            draft.owns_layout = true;
        }
        let layout = &mut self.model.layouts[draft.layout];
        let Some(position) = layout.position(slot.name) else {
            layout.push(slot);
            draft.values.push(self.model.field_form(Term::UNSET, slot.ty)?.unwrap_or(Term::UNSET));
            return Ok((draft.values.len() - 1, None));
        };
        let earlier = layout.slots()[position];
        layout.redeclare(position, slot.symbol);
        let unset = self.model.field_form(Term::UNSET, slot.ty)?.unwrap_or(Term::UNSET);
        draft.values[position] = self.redeclared_value(earlier, unset)?;
        Ok((position, earlier.symbol))
    }

    pub(crate) fn field_position(&self, draft: &Draft, name: Text) -> Result<usize> {
        let (layout, texts) = (&self.model.layouts[draft.layout], &self.model.texts);
        layout.position(name).ok_or_else(|| {
            let known = if self.wants_hints() { layout.slots() } else { &[] };
            Failure::new(format!("there is no field `{}` to set", &texts[name]))
                .suggest(&texts[name], known.iter().map(|slot| &texts[slot.name]))
        })
    }

    /// Carries out a `let` or a declaration's `= value` on the field at `position`.
    pub(crate) fn assign(
        &mut self,
        draft: &mut Draft,
        position: usize,
        assignment: AssignmentId,
    ) -> Result<()> {
        let model = &mut self.model;
        let assignment = model.provenance.assignments[assignment];
        let slot = model.layouts[draft.layout].slots()[position];
        let ranges = assignment.bits.range();
        draft.values[position] = if ranges.is_empty() {
            if !assignment.value.is_concrete()
                && model
                    .terms
                    .parts(assignment.value, Form::Variable)
                    .is_some_and(|parts| parts[0].as_name() == slot.name)
            {
                fail!("`{}` cannot be set to itself", &model.texts[slot.name]);
            }
            self.fit(slot, assignment.value)?
        } else {
            let ranges =
                SmallVec::<[BitRange; 4]>::from_slice(&model.provenance.bit_ranges[ranges]);
            self.splice(slot, draft.values[position], &ranges, assignment.value)?
        };
        Ok(())
    }

    /// `old` with the bits in `ranges` taken from `value`.
    fn splice(&mut self, slot: Slot, old: Term, ranges: &[BitRange], value: Term) -> Result<Term> {
        let model = &mut self.model;
        let Some(width) = slot.ty.width() else {
            fail!(
                "`{}` is a `{}`, so it has no bits to set",
                &model.texts[slot.name],
                model.type_name(slot.ty)
            );
        };
        let count: u32 = ranges.iter().map(|range| range.len()).sum();
        let Some(value) = model.cast(value, Type::bits(count))? else {
            let shown = model.excerpt(value);
            match model.type_of(value).width() {
                Some(width) => fail!("`{shown}` is {width} bits wide, and {count} are set"),
                None => fail!("`{shown}` does not fit in {count} bits"),
            }
        };
        // Where each piece goes, where it comes from, and its length.
        let mut pieces = SmallVec::<[(u32, u32, u32); 8]>::new();
        let mut from = 0;
        for range in ranges.iter().rev() {
            if range.first >= range.last {
                pieces.push((range.last, from, range.len()));
            } else {
                pieces.extend(range.backwards().zip(from..).map(|(to, from)| (to, from, 1)));
            }
            from += range.len();
        }
        pieces.sort_unstable();
        let mut builder = BitsBuilder::default();
        for &(to, from, length) in &pieces {
            let done = builder.width() as u32;
            if to < done {
                fail!("bit {to} of `{}` is set twice", &model.texts[slot.name]);
            }
            if to + length > width {
                fail!(
                    "`{}` has {width} bits, so no bit {}",
                    &model.texts[slot.name],
                    to + length - 1
                );
            }
            builder.push(model, old, done, to - done);
            builder.push(model, value, from, length);
        }
        let done = builder.width() as u32;
        builder.push(model, old, done, width - done);
        builder.finish(model)
    }

    /// The value as this field holds it.
    #[inline]
    pub(crate) fn fit(&mut self, slot: Slot, value: Term) -> Result<Term> {
        if slot.ty.width().is_none() && self.model.type_of(value) == slot.ty {
            return Ok(value);
        }
        self.model.field_form(value, slot.ty)?.ok_or_else(|| self.misfit(slot, value))
    }

    #[cold]
    fn misfit(&self, slot: Slot, value: Term) -> Failure {
        let model = &self.model;
        let (name, wanted) = (&model.texts[slot.name], model.type_name(slot.ty));
        let (value, found) = (model.excerpt(value), model.type_name(model.type_of(value)));
        Failure::new(format!(
            "`{name}` is a `{wanted}`, and cannot hold the `{found}` value `{value}`"
        ))
    }

    /// A field that is declared again keeps its first type.
    pub(super) fn redeclared_value(&mut self, earlier: Slot, value: Term) -> Result<Term> {
        self.fit(earlier, value)
            .map_err(|failure| failure.hint("it was declared before with that type"))
    }

    pub(super) fn add_layout(&mut self, layout: Layout) -> Result<LayoutId> {
        // The size is doubled to cover the layout's table of positions.
        self.budget.loose_bytes += 2 * size_of_val(layout.slots());
        self.spend(layout.slots().len())?;
        Ok(self.model.layouts.push(layout))
    }

    pub(super) fn rewrite_draft(
        &mut self,
        draft: &mut Draft,
        with: &mut Substitution,
    ) -> Result<()> {
        self.spend(1 + draft.values.len() / 16)?;
        draft.name = self.rewrite(draft.name, with)?;
        for (position, value) in draft.values.iter_mut().enumerate() {
            if !value.is_concrete() {
                *value = self.rewrite_field(draft.layout, position, *value, with)?;
            }
        }
        draft.checks.iter_mut().try_for_each(|check| self.rewrite_check(check, with))
    }

    #[inline]
    pub(super) fn rewrite_field(
        &mut self,
        layout: LayoutId,
        position: usize,
        old: Term,
        with: &mut Substitution,
    ) -> Result<Term> {
        let new = self.rewrite(old, with)?;
        if new == old {
            Ok(old)
        } else {
            self.fit(self.model.layouts[layout].slots()[position], new)
        }
    }

    pub(super) fn rewrite_check(
        &mut self,
        check: &mut Check,
        with: &mut Substitution,
    ) -> Result<()> {
        if let Some(condition) = &mut check.condition {
            *condition = self.rewrite(*condition, with)?;
        }
        check.message = self.rewrite(check.message, with)?;
        Ok(())
    }
}
