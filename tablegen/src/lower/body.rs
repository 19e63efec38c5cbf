//! The parents and items of a class or def.

use super::Lowerer;
use super::reference::Use;
use super::scope::LocalKind;
use crate::diagnostic::{Result, fail};
use crate::dialect::Switch;
use crate::engine::{Activity, Draft, Engine};
use crate::model::{Action, Slot, Term, Type};
use crate::names::{EdgeKind, Role, SymbolKind};
use crate::syntax::ast::{Body, BodyItem, Declaration, Let, Reference};
use crate::table::Slice;

impl Lowerer {
    /// Reads parents and items into the draft. A broken one is reported and left out.
    pub(super) fn body(&mut self, draft: Draft, body: Body) -> Draft {
        let (activity, mark) = (draft.activity(), self.scope.enter_record());
        self.draft = Some(draft);
        let mut lacks_parent = false;
        for parent in body.parents {
            lacks_parent |= !self.build_draft(activity, |this| this.parent(parent));
        }
        let mut draft = self.take_draft();
        self.apply_lets(&mut draft);
        self.draft = Some(draft);
        for item in body.items {
            // Its errors would only repeat that a parent is missing.
            self.engine.is_muted = lacks_parent && !matches!(item, BodyItem::Shared(_));
            self.build_draft(activity, |this| this.body_item(item));
        }
        self.engine.is_muted = false;
        self.scope.leave(mark);
        self.take_draft()
    }

    fn take_draft(&mut self) -> Draft {
        self.draft.take().expect("a body is being read")
    }

    fn engine_and_draft(&mut self) -> (&mut Engine, &mut Draft) {
        (&mut self.engine, self.draft.as_mut().expect("a body is being read"))
    }

    /// Runs `work` on the draft, and tells whether it succeeded.
    fn build_draft(
        &mut self,
        activity: Activity,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> bool {
        let is_done = self.engine.is_stopped || self.attempt(activity, work).is_some();
        self.engine_and_draft().1.is_broken |= !is_done;
        is_done
    }

    /// A class's own body can use its fields and superclasses so far through its type.
    fn show_class(&mut self) {
        if let (Some(class), Some(draft)) = (self.open_class, &self.draft) {
            let class = &mut self.engine.model.classes[class];
            (class.layout, class.ancestry) = (draft.layout, draft.ancestry);
        }
    }

    fn parent(&mut self, parent: &Reference) -> Result<()> {
        let class = self.class_named(parent.name)?;
        if self.open_class == Some(class.id) {
            fail!(parent.name.span, "a class cannot inherit from itself");
        }
        let Draft { name, symbol, .. } = *self.engine_and_draft().1;
        let site = self.class_arguments(class, parent, name, Use::Parent)?.site;
        let (engine, draft) = self.engine_and_draft();
        engine.names.relate(symbol, EdgeKind::Inherits, engine.model.classes[class.id].symbol);
        let inherited = engine.inherit(draft, class.id, site, name);
        self.show_class();
        inherited
    }

    fn body_item(&mut self, item: &BodyItem) -> Result<()> {
        match item {
            BodyItem::Field(declaration) => self.field(declaration),
            BodyItem::Let(item) => self.body_let(item),
            BodyItem::Shared(item) => {
                let check = self.shared_item(item)?;
                self.engine_and_draft().1.checks.extend(check);
                Ok(())
            }
        }
    }

    fn field(&mut self, declaration: &Declaration) -> Result<()> {
        let Declaration { name, is_nonconcrete, value, span, .. } = *declaration;
        let ty = self.declared_type(declaration)?;
        if self.has(Switch::LexicalScopes) && self.scope.has_in_block(name.text, LocalKind::Defvar)
        {
            fail!(name.span, "`{}` is already a variable here", self.text(name.text));
        }
        let symbol = self.define_symbol(name, SymbolKind::Field, span);
        self.latest_fields.insert(name.text, symbol);
        let (engine, draft) = self.engine_and_draft();
        let slot = Slot { name: name.text, ty, is_nonconcrete, symbol: Some(symbol) };
        let (position, earlier) =
            engine.declare(draft, slot).map_err(|failure| failure.at(name.span))?;
        if let Some(earlier) = earlier {
            engine.names.relate(symbol, EdgeKind::Overrides, earlier);
        }
        self.show_class();
        // The value may make a record of this very class, whose field then has a history already.
        let assignment = self.assignment(name, Slice::default(), Term::UNSET, true);
        let (engine, draft) = self.engine_and_draft();
        draft.steps = engine.model.provenance.step(draft.steps, Action::Assign(assignment));
        let Some(value) = value else { return Ok(()) };
        self.engine.model.provenance.assignments[assignment].value = self.value(value, Some(ty))?;
        self.note_copy(name.span, value);
        let (engine, draft) = self.engine_and_draft();
        engine.assign(draft, position, assignment).map_err(|failure| failure.at(value.span))
    }

    fn body_let(&mut self, item: &Let) -> Result<()> {
        let bits = self.bit_ranges(item.bits)?;
        let (engine, draft) = self.engine_and_draft();
        let position = engine.field_position(draft, item.name.text).map_err(|failure| {
            engine.names.unresolved.push(item.name.span);
            failure.at(item.name.span)
        })?;
        let model = &engine.model;
        let slot = model.layouts[draft.layout].slots()[position];
        let width: u32 =
            model.provenance.bit_ranges[bits.range()].iter().map(|range| range.len()).sum();
        let is_narrowed =
            width > 0 && slot.ty.width().is_some() && self.has(Switch::BitRangeExpectsItsWidth);
        if let Some(symbol) = slot.symbol {
            self.engine.names.mention(item.name.span, symbol, Role::Write);
        }
        let value =
            self.value(item.value, Some(if is_narrowed { Type::bits(width) } else { slot.ty }))?;
        self.note_copy(item.name.span, item.value);
        let assignment = self.assignment(item.name, bits, value, false);
        let (engine, draft) = self.engine_and_draft();
        engine.assign(draft, position, assignment).map_err(|failure| failure.at(item.name.span))?;
        draft.steps = engine.model.provenance.step(draft.steps, Action::Assign(assignment));
        Ok(())
    }
}
