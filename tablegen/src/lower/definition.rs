//! `class`, `def`, `multiclass` and `defm`.

use super::reference::Use;
use super::scope::LocalKind;
use super::{ClassName, Lowerer, Multiclass, OpenMulticlass};
use crate::diagnostic::{Result, fail};
use crate::dialect::Switch;
use crate::engine::{Activity, Entry, Within};
use crate::model::{
    AncestryId, ClassData, ClassId, LayoutId, Needs, Parameter, Slot, Term, Text, Type,
};
use crate::names::{EdgeKind, Role, SymbolId, SymbolKind};
use crate::operator::Operator;
use crate::source::Span;
use crate::syntax::ast::{Block, Body, Declaration, DefName, ExprKind, Name, Reference};
use crate::table::Slice;

/// A class or multiclass whose parameters are being read.
#[derive(Clone, Copy)]
struct Template {
    name: Text,
    /// What stands between its name and a parameter's.
    separator: &'static str,
    kind: Needs,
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
        let template = Template { name: name.text, separator: ":", kind: Needs::CLASS_ARGUMENT };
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
            engine.names.occurrences[std::mem::replace(&mut earlier.definition, definition)].role =
                Role::Declaration;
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

    fn qualify(&mut self, template: Template, name: Text) -> Text {
        let qualified = [self.text(template.name), template.separator, self.text(name)].concat();
        self.engine.model.texts.intern(&qualified)
    }

    fn declare_implicit_name(&mut self, value: Term, owner: SymbolId) {
        self.scope.declare(self.implicit_name, LocalKind::ImplicitName, value, owner);
    }

    fn parameter(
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

                this.engine.fit(slot, default).map_err(|failure| failure.at(value.span))
            })
        });
        // Only now, since `<Operator store = store>` takes the global.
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
    fn record_name(&mut self, name: DefName) -> Result<Term> {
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
    fn name_symbol(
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
            self.engine.names.mention(
                span,
                symbol,
                if index == 0 { Role::Definition } else { Role::Declaration },
            );
        }
        symbol
    }

    pub(super) fn multiclass(
        &mut self,
        name: Name,
        parameters: &[Declaration],
        parents: &[Reference],
        block: Block,
        extent: Span,
    ) -> Result<()> {
        if let Some(earlier) = self.multiclasses.get(&name.text) {
            return Err(self.defined_twice(name, earlier.symbol));
        }
        let template =
            Template { name: name.text, separator: "::", kind: Needs::MULTICLASS_ARGUMENT };
        let (symbol, name_variable) = (
            self.define_symbol(name, SymbolKind::Multiclass, extent),
            self.qualify(template, self.implicit_name),
        );
        let name_value =
            self.engine.model.variable(name_variable, Type::STRING, template.kind, 0)?;
        let activity = Activity::statement(name.span);

        let (mark, outer) = (self.scope.enter(), self.owner.replace(symbol));
        self.declare_implicit_name(name_value, symbol);
        let mut declared: Vec<Parameter> = Vec::new();
        for declaration in parameters {
            let parameter = self
                .attempt(activity, |this| this.parameter(template, declared.len(), declaration));
            declared.extend(parameter);
        }
        self.multiclasses.insert(
            name.text,
            Multiclass { symbol, name_variable, parameters: declared, entries: Vec::new() },
        );
        let mut entries = Vec::new();
        for parent in parents {
            self.attempt(activity, |this| {
                this.within = Within::Draft;
                this.use_multiclass(symbol, parent, name_value, Use::MulticlassParent, &mut entries)
            });
        }
        self.open_multiclass = Some(OpenMulticlass { name: name.text, name_value, entries });
        self.block(block);
        if let Some((open, multiclass)) =
            self.open_multiclass.take().zip(self.multiclasses.get_mut(&name.text))
        {
            multiclass.entries = open.entries;
        }
        self.owner = outer;
        self.scope.leave(mark);
        Ok(())
    }

    fn use_multiclass(
        &mut self,
        user: SymbolId,
        parent: &Reference,
        name: Term,
        how: Use,
        output: &mut Vec<Entry>,
    ) -> Result<()> {
        let (symbol, site) = self.multiclass_arguments(parent, name, how)?;
        let is_defm = how == Use::Defm;
        self.engine.names.relate(
            user,
            if is_defm { EdgeKind::Instantiates } else { EdgeKind::Inherits },
            symbol,
        );
        let is_last = is_defm && self.open_multiclass.is_none() && self.loops.is_empty();
        let entries = match &self.open_multiclass {
            Some(open) if open.name == parent.name.text => &open.entries,
            _ => &self.multiclasses[&parent.name.text].entries,
        };
        self.engine.expand_multiclass(entries, site, is_last, output)
    }

    pub(super) fn defm(
        &mut self,
        keyword: Span,
        name: Option<DefName>,
        parents: &[Reference],
        extent: Span,
    ) -> Result<()> {
        let value = match (name, self.open_multiclass.as_ref().map(|open| open.name_value)) {
            (Some(name), _) => self.record_name(name)?,
            (None, None) => self.engine.anonymous_name()?,
            (None, Some(own)) => {
                let anonymous = self.engine.anonymous_name()?;
                self.operate(Operator::StrConcat, Type::STRING, &[own, anonymous], keyword)?
            }
        };
        let symbol = self.name_symbol(keyword, name, SymbolKind::Defm, extent);
        let is_class = |parent: &Reference| self.classes.contains_key(&parent.name.text);
        let (multiclasses, classes) = parents
            .split_at(1 + parents[1..].iter().take_while(|parent| !is_class(parent)).count());
        let mut entries = Vec::new();
        for parent in multiclasses {
            let activity = Activity::statement(parent.name.span);
            self.attempt(activity, |this| {
                this.use_multiclass(symbol, parent, value, Use::Defm, &mut entries)
            });
        }
        for parent in classes {
            self.attempt(Activity::statement(parent.name.span), |this| {
                this.defm_class(symbol, parent, value, &mut entries)
            });
        }
        for mut entry in entries {
            entry.each_draft(&mut |draft| self.apply_lets(draft));
            self.add_entry(entry)?;
        }
        Ok(())
    }

    /// Gives a class to every record of a defm.
    fn defm_class(
        &mut self,
        defm: SymbolId,
        parent: &Reference,
        name: Term,
        entries: &mut [Entry],
    ) -> Result<()> {
        let class = self.class_named(parent.name)?;
        let site = self.class_arguments(class, parent, name, Use::Parent)?.site;
        let engine = &mut self.engine;
        engine.names.relate(defm, EdgeKind::Inherits, engine.model.classes[class.id].symbol);
        for entry in entries {
            entry.each_draft(&mut |draft| {
                let inherited = engine.attempt(draft.activity(), |engine| {
                    engine.inherit(draft, class.id, site, draft.name)
                });
                draft.is_broken |= inherited.is_none();
            });
        }
        Ok(())
    }
}
