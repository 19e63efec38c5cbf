//! `multiclass` and `defm`.

use super::definition::Template;
use super::reference::Use;
use super::{Lowerer, Multiclass, OpenMulticlass};
use crate::diagnostic::Result;
use crate::engine::{Activity, Entry, Within};
use crate::model::{Dependencies, Parameter, SymbolId, Term, Type};
use crate::names::{EdgeKind, SymbolKind};
use crate::operator::Operator;
use crate::source::Span;
use crate::syntax::ast::{Block, Declaration, DefName, Name, Reference};

impl Lowerer {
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
            Template { name: name.text, separator: "::", kind: Dependencies::MULTICLASS_ARGUMENT };
        let symbol = self.define_symbol(name, SymbolKind::Multiclass, extent);
        let name_variable = self.qualify(template, self.implicit_name);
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
            Multiclass { symbol, name_variable, parameters: declared, entries: [].into() },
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
            multiclass.entries = open.entries.into();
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
        let kind = if is_defm { EdgeKind::Instantiates } else { EdgeKind::Inherits };
        self.engine.names.relate(user, kind, symbol);
        let is_last = is_defm && self.open_multiclass.is_none() && self.loops.is_empty();
        let entries = match &self.open_multiclass {
            Some(open) if open.name == parent.name.text => &open.entries[..],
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
