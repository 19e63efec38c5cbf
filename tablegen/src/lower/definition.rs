//! `class` and `def`, and the parameters and names that `multiclass` and `defm` have too.

use super::scope::LocalKind;
use super::{ClassName, Lowerer};
use crate::diagnostic::{Result, fail};
use crate::dialect::Switch;
use crate::engine::{Activity, Entry, Within};
use crate::model::{
    AncestryId, ClassData, ClassId, Dependencies, LayoutId, Parameter, Slot, SymbolId, Term, Text,
    Type,
};
use crate::names::{Role, SymbolKind};
use crate::operator::Operator;
use crate::source::Span;
use crate::syntax::ast::{Body, Declaration, DefName, ExprKind, Name};
use crate::table::Slice;

/// A class or multiclass whose parameters are being read.
#[derive(Clone, Copy)]
pub(super) struct Template {
    pub(super) name: Text,
    /// What stands between its name and a parameter's.
    pub(super) separator: &'static str,
    pub(super) kind: Dependencies,
}

impl Lowerer {
    pub(super) fn class(
        &mut self,
        name: Name,
        parameters: &[Declaration],
        body: Body,
        extent: Span,
    ) -> Result<()> {
        if let Some(&(_, alias)) = self.aliases.get(&name.text) {
            return Err(self.defined_twice(name, alias));
        }
        let template =
            Template { name: name.text, separator: ":", kind: Dependencies::CLASS_ARGUMENT };
        let class = self.declare_class(name, template, extent)?;
        let symbol = self.engine.model.classes[class].symbol;
        let name_value = self.engine.model.variable(
            self.classes[&name.text].name_variable,
            Type::STRING,
            template.kind,
            0,
        )?;
        let draft = self.engine.new_draft(name_value, name.span, symbol);

        let mark = self.scope.enter();
        let outer =
            (self.owner.replace(symbol), std::mem::replace(&mut self.within, Within::Draft));
        self.open_class = Some(class);
        self.declare_implicit_name(name_value, symbol);
        for declaration in parameters {
            let position = self.engine.model.classes[class].parameters.len();
            let parameter = self
                .attempt(draft.activity(), |this| this.parameter(template, position, declaration));
            self.engine.model.classes[class].parameters.extend(parameter);
        }
        let mut draft = self.body(draft, body);
        self.open_class = None;
        (self.owner, self.within) = outer;
        self.scope.leave(mark);

        let model = &mut self.engine.model;
        model.classes[class].values = Slice::append(&mut model.values, &draft.values);
        self.engine.set_template(class, &mut draft);
        Ok(())
    }

    /// A class that has nothing in it so far may be defined again.
    fn declare_class(&mut self, name: Name, template: Template, extent: Span) -> Result<ClassId> {
        let definition = self.engine.names.occurrences.len();
        if let Some(earlier) = self.classes.get_mut(&name.text) {
            let (engine, id) = (&mut self.engine, earlier.id);
            let class = &mut engine.model.classes[id];
            let symbol = class.symbol;
            if !class.parameters.is_empty()
                || class.layout != LayoutId::empty()
                || class.ancestry != AncestryId::empty()
            {
                return Err(self.defined_twice(name, symbol));
            }
            engine.names.occurrences[earlier.definition].role = Role::Declaration;
            earlier.definition = definition;
            self.redefined_classes.push(id);
            engine.names.mention(name.span, symbol, Role::Definition);
            let moved = &mut engine.names.symbols[symbol.index()];
            (class.span, moved.span, moved.extent) = (name.span, name.span, extent);
            return Ok(id);
        }
        let symbol = self.define_symbol(name, SymbolKind::Class, extent);
        let model = &mut self.engine.model;
        let id = model.classes.push(ClassData {
            name: name.text,
            span: name.span,
            symbol,
            ty: Type::NONE,
            parameters: Vec::new(),
            layout: LayoutId::empty(),
            ancestry: AncestryId::empty(),
            values: Slice::default(),
        });
        model.classes[id].ty = model.record_type(&[id]);
        let empty = self.engine.new_draft(Term::string(name.text), name.span, symbol);
        self.engine.templates.push(empty);
        let name_variable = self.qualify(template, self.implicit_name);
        self.classes.insert(name.text, ClassName { id, name_variable, definition });
        Ok(id)
    }

    pub(super) fn qualify(&mut self, template: Template, name: Text) -> Text {
        let qualified = [self.text(template.name), template.separator, self.text(name)].concat();
        self.engine.model.texts.intern(&qualified)
    }

    pub(super) fn declare_implicit_name(&mut self, value: Term, owner: SymbolId) {
        self.scope.declare(self.implicit_name, LocalKind::ImplicitName, value, owner);
    }

    pub(super) fn parameter(
        &mut self,
        template: Template,
        position: usize,
        declaration: &Declaration,
    ) -> Result<Parameter> {
        let written = declaration.name;
        let ty = self.declared_type(declaration)?;
        if self.scope.has_in_block(written.text, LocalKind::Parameter) {
            fail!(
                written.span,
                "there is already a template argument `{}`",
                self.text(written.text)
            );
        }
        let name = self.qualify(template, written.text);
        let symbol = self.define_symbol(written, SymbolKind::TemplateArgument, declaration.span);
        let variable = self.engine.model.variable(name, ty, template.kind, position + 1)?;

        let slot = Slot { name: written.text, ty, is_nonconcrete: false, symbol: None };
        let unset = self.engine.fit(slot, Term::UNSET)?;
        // With a broken default it is still a parameter, or every later one would move.
        let default = declaration.value.and_then(|value| {
            let activity = self.engine.current().unwrap_or(Activity::statement(value.span));
            self.attempt(activity, |this| {
                let default = this.value(value, Some(ty))?;
                this.note_copy(written.span, value);
                // That it starts at the parameter's name tells a default from any other value.
                this.note_pass(symbol, written.span.to(value.span), value, default);
                this.engine.fit(slot, default).map_err(|failure| failure.at(value.span))
            })
        });
        // The name is declared after its default, since `<Operator store = store>` takes the
        // global.
        self.scope.declare(written.text, LocalKind::Parameter, variable, symbol);
        let default = default.unwrap_or(unset);
        let is_required = !self.engine.model.is_complete(default);
        Ok(Parameter { name, ty, default, is_required, span: written.span, symbol })
    }

    pub(super) fn declared_type(&mut self, declaration: &Declaration) -> Result<Type> {
        let ty = self.ty(declaration.ty)?;
        if self.text(declaration.name.text) == "NAME" {
            fail!(declaration.name.span, "`NAME` is reserved for the name of the record");
        }
        Ok(ty)
    }

    pub(super) fn def(
        &mut self,
        keyword: Span,
        name: Option<DefName>,
        body: Body,
        extent: Span,
    ) -> Result<()> {
        let value = match name {
            Some(name) => self.record_name(name)?,
            None => self.engine.anonymous_name()?,
        };
        if let Some(name) = name.filter(|_| !self.type_of(value).is_text()) {
            fail!(
                name.value.span,
                "a record's name is a string, and `{}` is not",
                self.engine.model.excerpt(value)
            );
        }
        let is_literal = |name: DefName| value == Term::string(name.written);
        let is_made_once =
            self.open_multiclass.is_none() && name.map_or(self.loops.is_empty(), is_literal);
        let kind = if is_made_once { SymbolKind::Def } else { SymbolKind::DefTemplate };
        let symbol = self.name_symbol(keyword, name, kind, extent);
        let is_at_name = |name: &DefName| {
            self.has(Switch::DefPlacedAtName) && name.value.starts_with_identifier()
        };
        let span = name.filter(is_at_name).map_or(keyword, |name| name.value.span);
        let mut draft = self.engine.new_draft(value, span, symbol);
        draft.is_anonymous = name.is_none();
        if is_made_once && draft.is_anonymous {
            let spelled =
                self.engine.model.terms.operands(value).first().unwrap_or(&value).as_name();
            self.engine.names.symbols[symbol.index()].name = spelled;
        }

        let outer =
            (self.owner.replace(symbol), std::mem::replace(&mut self.within, Within::Draft));
        let draft = self.body(draft, body);
        (self.owner, self.within) = outer;
        self.add_entry(Entry::Record(draft))
    }

    /// In a multiclass, a name that does not use `NAME` starts with it.
    pub(super) fn record_name(&mut self, name: DefName) -> Result<Term> {
        self.name_pieces.clear();
        let Some(own) = self.open_multiclass.as_ref().map(|open| open.name_value) else {
            return self.name_value(name.value, Some(Type::STRING));
        };
        self.within = Within::Draft;
        let value = self.name_value(name.value, Some(Type::STRING))?;
        self.within = Within::Nothing;
        if self.engine.model.variables(value).contains(&own) {
            return Ok(value);
        }
        self.operate(Operator::StrConcat, Type::STRING, &[own, value], name.value.span)
    }

    /// The symbol of a def or defm, which the plain text in its name links to.
    pub(super) fn name_symbol(
        &mut self,
        keyword: Span,
        name: Option<DefName>,
        kind: SymbolKind,
        extent: Span,
    ) -> SymbolId {
        let Some(name) = name else {
            let text = self.engine.model.texts.intern("(anonymous)");
            return self.add_symbol(Name { text, span: keyword }, kind, extent);
        };
        if matches!(name.value.kind, ExprKind::String(_)) {
            self.name_pieces.push(name.value.span);
        }
        let span = self.name_pieces.first().copied().unwrap_or(name.value.span);
        let symbol = self.add_symbol(Name { text: name.written, span }, kind, extent);
        for (index, span) in self.name_pieces.drain(..).enumerate() {
            let role = if index == 0 { Role::Definition } else { Role::Declaration };
            self.engine.names.mention(span, symbol, role);
        }
        symbol
    }
}
