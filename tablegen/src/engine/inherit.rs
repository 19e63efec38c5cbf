//! Giving a draft the fields and superclasses of a class.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Draft, Engine, Within};
use crate::diagnostic::{Result, fail};
use crate::dialect::Switch;
use crate::limits;
use crate::model::{
    Action, Ancestry, AncestryId, ClassId, Dependencies, Layout, LayoutId, SiteId, Slot, Term,
};

/// What inheriting a class does to a layout and to an ancestry, worked out once for each pair.
#[derive(Clone, Default)]
pub(super) struct Inheritance {
    layouts: FxHashMap<(LayoutId, LayoutId), Merge>,
    ancestries: FxHashMap<(AncestryId, ClassId, AncestryId), AncestryId>,
}

/// The new layout, and where the class's fields are in it.
type Merge = (LayoutId, Arc<[Destination]>);

#[derive(Clone, Copy)]
struct Destination(u32);

impl Destination {
    /// A field `needs_cast` if it was there already, with another type.
    fn new(position: usize, needs_cast: bool) -> Self {
        Self((position as u32) << 1 | u32::from(needs_cast))
    }

    fn position(self) -> usize {
        (self.0 >> 1) as usize
    }

    fn needs_cast(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Engine {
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
        let mut bindings = self.bindings_at(site, Dependencies::CLASS_ARGUMENT);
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
                (destination.position(), self.templates[class].values[index]);
            if destination.needs_cast() {
                value =
                    self.redeclared_value(self.model.layouts[layout].slots()[position], value)?;
            }
            draft.values[position] = value;
        }
        Ok(())
    }

    fn merge_layouts(&mut self, own: LayoutId, added: LayoutId) -> Result<Merge> {
        let layouts = &self.model.layouts;
        // The layout gets an exact copy of this, since a large target keeps thousands of them.
        let mut slots = SmallVec::<[Slot; 256]>::from_slice(layouts[own].slots());
        let place = |slot: &Slot| {
            let position = layouts[own].position(slot.name).unwrap_or_else(|| {
                slots.push(*slot);
                slots.len() - 1
            });
            slots[position].symbol = slot.symbol;
            Destination::new(position, slots[position].ty != slot.ty)
        };
        let destinations: Arc<[Destination]> = layouts[added].slots().iter().map(place).collect();
        let is_same = *slots == *layouts[own].slots();
        let layout = if is_same { own } else { self.add_layout(Layout::new(slots.to_vec()))? };
        self.budget.loose_bytes += size_of_val(&*destinations);
        self.inheritance.layouts.insert((own, added), (layout, destinations.clone()));
        Ok((layout, destinations))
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
        self.budget.loose_bytes +=
            size_of::<Ancestry>() + size_of_val(all.as_slice()) + size_of_val(direct.as_slice());
        let ty = model.record_type(&direct);
        let ancestry = model.ancestries.push(Ancestry { all, direct, ty });
        self.inheritance.ancestries.insert(key, ancestry);
        Ok(ancestry)
    }
}
