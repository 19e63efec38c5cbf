//! A class or a record under construction: declaring, setting and inheriting fields.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::frames::TrailId;
use super::substitution::Substitution;
use super::{Activity, Engine, Ticket, Within};
use crate::diagnostic::{Failure, Result, fail};
use crate::dialect::Switch;
use crate::limits;
use crate::model::{
    Action, Ancestry, AncestryId, AssignmentId, BitRange, BitsBuilder, ClassId, Form, Layout,
    LayoutId, Needs, SiteId, Slot, StepId, Term, Text, Type,
};
use crate::names::SymbolId;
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
    pub(super) ticket: Ticket,
}

/// An `assert`, or with no condition a `dump`.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub(crate) span: Span,
    pub(crate) condition: Option<Term>,
    pub(crate) message: Term,
}

/// What inheriting a class does to a layout and to an ancestry, worked out once for each pair.
#[derive(Default)]
pub(super) struct Inheritance {
    layouts: FxHashMap<(LayoutId, LayoutId), Merge>,
    ancestries: FxHashMap<(AncestryId, ClassId, AncestryId), AncestryId>,
}

/// The new layout, and where the class's fields are in it.
type Merge = (LayoutId, Rc<[Destination]>);

#[derive(Clone, Copy)]
struct Destination {
    position: u32,
    /// The field was there already, with another type.
    needs_cast: bool,
}

impl Draft {
    pub(crate) fn activity(&self) -> Activity {
        Activity {
            span: self.span,
            trail: self.trail,
            ticket: Some(self.ticket),
            class_value: None,
        }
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
            ticket: self.tickets.push(None),
        }
    }

    /// Makes `draft` what the class gives from now on.
    pub(crate) fn set_template(&mut self, class: ClassId, draft: &mut Draft) {
        draft.owns_layout = false;
        self.held += draft.heap_size();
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
            let known = if self.is_full() { &[] } else { layout.slots() };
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
            fail!("`{}` does not fit in {count} bits", model.excerpt(value));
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
    fn redeclared_value(&mut self, earlier: Slot, value: Term) -> Result<Term> {
        self.fit(earlier, value)
            .map_err(|failure| failure.hint("it was declared before with that type"))
    }

    /// Gives `draft` the fields and superclasses of `class`, with the arguments written at `site`.
    /// The class's `NAME` becomes `name`.
    pub(crate) fn inherit(
        &mut self,
        draft: &mut Draft,
        class: ClassId,
        site: SiteId,
        name: Term,
    ) -> Result<()> {
        let at = self.model.provenance.sites[site].span;
        let ancestry =
            self.ancestry_with(draft.ancestry, class).map_err(|failure| failure.at(at))?;
        self.merge_fields(draft, class).map_err(|failure| failure.at(at))?;
        let template = &self.templates[class];
        if self.model.has(Switch::InheritedAssertions) {
            draft.checks.extend_from_slice(&template.checks);
        }
        draft.is_broken |= template.is_broken;
        draft.steps =
            self.model.provenance.step(draft.steps, Action::Inherit(site, template.steps));
        draft.ancestry = ancestry;
        let mut bindings = self.bindings_at(site, Needs::CLASS_ARGUMENT);
        bindings.items[0].value = name;
        let mut with = self.substitution(bindings, Within::Draft);
        self.rewrite_draft(draft, &mut with)
    }

    fn merge_fields(&mut self, draft: &mut Draft, class: ClassId) -> Result<()> {
        let template = &self.templates[class];
        let added = template.layout;
        if draft.values.is_empty() || template.values.is_empty() {
            draft.values.extend_from_slice(&template.values);
            draft.layout = if template.values.is_empty() { draft.layout } else { added };
            return Ok(());
        }
        let (layout, destinations) = match self.inheritance.layouts.get(&(draft.layout, added)) {
            Some(known) => known.clone(),
            None => self.merge_layouts(draft.layout, added)?,
        };
        draft.values.resize(self.model.layouts[layout].slots().len(), Term::UNSET);
        draft.layout = layout;
        for (index, destination) in destinations.iter().enumerate() {
            let (position, mut value) =
                (destination.position as usize, self.templates[class].values[index]);
            if destination.needs_cast {
                value =
                    self.redeclared_value(self.model.layouts[layout].slots()[position], value)?;
            }
            draft.values[position] = value;
        }
        Ok(())
    }

    fn merge_layouts(&mut self, own: LayoutId, added: LayoutId) -> Result<Merge> {
        let layouts = &self.model.layouts;
        let mut slots = layouts[own].slots().to_vec();
        let place = |slot: &Slot| {
            let position = layouts[own].position(slot.name).unwrap_or_else(|| {
                slots.push(*slot);
                slots.len() - 1
            });
            slots[position].symbol = slot.symbol;
            Destination { position: position as u32, needs_cast: slots[position].ty != slot.ty }
        };
        let destinations: Rc<[Destination]> = layouts[added].slots().iter().map(place).collect();
        let is_same = slots == layouts[own].slots();
        let layout = if is_same { own } else { self.add_layout(Layout::new(slots))? };
        self.held += size_of_val(&*destinations);
        self.inheritance.layouts.insert((own, added), (layout, destinations.clone()));
        Ok((layout, destinations))
    }

    fn add_layout(&mut self, layout: Layout) -> Result<LayoutId> {
        // With its table of positions.
        self.held += 2 * size_of_val(layout.slots());
        self.spend(layout.slots().len())?;
        Ok(self.model.layouts.push(layout))
    }

    pub(super) fn ancestry_with(&mut self, own: AncestryId, class: ClassId) -> Result<AncestryId> {
        let model = &mut self.model;
        let key = (own, class, model.classes[class].ancestry);
        if let Some(&known) = self.inheritance.ancestries.get(&key) {
            return Ok(known);
        }
        let (own, added) = (&model.ancestries[own], &model.ancestries[key.2].all);
        let indirect = if model.has(Switch::Diamonds) { &[] } else { added.as_slice() };
        if let Some(&twice) = indirect.iter().chain([&class]).find(|class| own.all.contains(class))
        {
            fail!("`{}` is inherited twice", &model.texts[model.classes[twice].name]);
        }
        let all = [own.all.as_slice(), added, &[class]].concat();
        limits::SUPERCLASSES.check(all.len())?;
        let direct = [own.direct.as_slice(), &[class]].concat();
        self.held +=
            size_of::<Ancestry>() + size_of_val(all.as_slice()) + size_of_val(direct.as_slice());
        let ty = model.record_type(&direct);
        let ancestry = model.ancestries.push(Ancestry { all, direct, ty });
        self.inheritance.ancestries.insert(key, ancestry);
        Ok(ancestry)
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
