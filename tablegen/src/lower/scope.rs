//! What an identifier in a value means.

use rustc_hash::FxHashMap;

use super::Lowerer;
use crate::diagnostic::{Lack, Result, fail};
use crate::dialect::Switch;
use crate::engine::Within;
use crate::model::{Dependencies, Form, Slot, SymbolId, Term, Text, Type};
use crate::names::{Symbol, SymbolKind};
use crate::operator::Operator;
use crate::syntax::ast::{Expr, Name};

/// The local variables, innermost last.
#[derive(Clone, Default)]
pub(super) struct Scope {
    locals: Vec<Local>,
    innermost: FxHashMap<Text, usize>,
    block_start: usize,
    depth: usize,
    /// Locals from here on are inside the current record, and so nearer than its fields.
    record_start: usize,
    /// Old dialects read a body's `defvar` as if it stood outside the record.
    pub(super) hides_record: bool,
}

#[derive(Clone, Copy)]
struct Local {
    name: Text,
    kind: LocalKind,
    value: Term,
    symbol: SymbolId,
    hidden: Option<usize>,
}

/// The variants are in the order of precedence that they had before scopes were lexical.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LocalKind {
    /// Declared by an operator such as `!foreach`.
    Bound,
    Parameter,
    /// `NAME`, whose symbol is that of its owner until it is used.
    ImplicitName,
    Defvar,
    Loop,
}

/// The state to come back to when a block ends.
#[must_use]
pub(super) struct Mark {
    block_start: usize,
    record_start: usize,
}

impl Scope {
    pub(super) fn enter(&mut self) -> Mark {
        let mark = Mark { block_start: self.block_start, record_start: self.record_start };
        self.block_start = self.locals.len();
        self.depth += 1;
        mark
    }

    pub(super) fn enter_record(&mut self) -> Mark {
        let mark = self.enter();
        self.record_start = self.locals.len();
        mark
    }

    pub(super) fn leave(&mut self, mark: Mark) {
        for local in self.locals.drain(self.block_start..).rev() {
            match local.hidden {
                Some(hidden) => self.innermost.insert(local.name, hidden),
                None => self.innermost.remove(&local.name),
            };
        }
        (self.block_start, self.record_start) = (mark.block_start, mark.record_start);
        self.depth -= 1;
    }

    pub(super) fn is_top_level(&self) -> bool {
        self.depth == 0
    }

    pub(super) fn declare(&mut self, name: Text, kind: LocalKind, value: Term, symbol: SymbolId) {
        let hidden = self.innermost.insert(name, self.locals.len());
        self.locals.push(Local { name, kind, value, symbol, hidden });
    }

    pub(super) fn has_in_block(&self, name: Text, kind: LocalKind) -> bool {
        self.all_named(name)
            .any(|index| index >= self.block_start && self.locals[index].kind == kind)
    }

    /// The innermost local comes first.
    fn all_named(&self, name: Text) -> impl Iterator<Item = usize> {
        std::iter::successors(self.innermost.get(&name).copied(), |&index| {
            self.locals[index].hidden
        })
    }
}

impl Lowerer {
    /// A local variable or a field: all that an identifier can mean in a record's name.
    pub(super) fn local(&mut self, name: Name) -> Result<Option<Term>> {
        let index = self.nearest_local(name.text);
        let local = index.map(|index| self.scope.locals[index]);
        let is_nearer =
            index.zip(local).is_some_and(|(index, local)| match self.has(Switch::LexicalScopes) {
                true => index >= self.scope.record_start,
                false => local.kind == LocalKind::Bound,
            });
        if !is_nearer && let Some(slot) = self.own_field(name.text) {
            // A loop replaces every variable of its name, so it is the loop's that counts.
            let looped =
                local.filter(|local| local.kind == LocalKind::Loop).map(|local| local.symbol);
            if let Some(symbol) = looped.or(slot.symbol) {
                self.refer(name.span, symbol);
            }
            return self
                .engine
                .model
                .variable(name.text, slot.ty, Dependencies::FIELD, 0)
                .map(Some);
        }
        let (Some(index), Some(mut local)) = (index, local) else { return Ok(None) };
        if local.kind == LocalKind::ImplicitName {
            let owner = self.engine.names.symbols[local.symbol.index()];
            let (kind, scope) = (SymbolKind::TemplateArgument, Some(local.symbol));
            let symbol = Symbol { name: name.text, kind, scope, extent: owner.span, ..owner };
            (local.kind, local.symbol) = (LocalKind::Parameter, self.engine.names.add(symbol));
            self.scope.locals[index] = local;
        }
        self.refer(name.span, local.symbol);
        Ok(Some(local.value))
    }

    fn nearest_local(&self, name: Text) -> Option<usize> {
        let mut all = self.scope.all_named(name);
        if self.has(Switch::LexicalScopes) {
            return all.next();
        }
        let kind = |index: &usize| self.scope.locals[*index].kind;
        let hides_parameters = self.scope.hides_record && self.open_class.is_some();
        let is_parameter =
            |index: &usize| matches!(kind(index), LocalKind::Parameter | LocalKind::ImplicitName);
        all.filter(|index| !(hides_parameters && is_parameter(index))).min_by_key(kind)
    }

    pub(super) fn own_field(&self, name: Text) -> Option<Slot> {
        let draft = self.draft.as_ref().filter(|_| !self.scope.hides_record)?;
        self.engine.model.layouts[draft.layout].slot(name)
    }

    pub(super) fn identifier(&mut self, name: Name) -> Result<Term> {
        if let Some(value) = self.local(name)? {
            return Ok(value);
        }
        if let Some((value, symbol)) = self.global(name.text) {
            self.refer(name.span, symbol);
            return Ok(value);
        }
        // A def may name itself, and is found when it is finished.
        if let Some(draft) = &self.draft
            && draft.name == Term::string(name.text)
            && self.open_class.is_none()
        {
            let (ty, own, symbol) =
                (self.engine.model.ancestries[draft.ancestry].ty, draft.name, draft.symbol);
            self.refer(name.span, symbol);
            return self.engine.model.make(Form::Operation(Operator::Cast), ty, &[own]);
        }
        let failure = self.unknown(
            name,
            format!("`{}` is not defined", self.text(name.text)),
            Self::visible_names,
        );
        let failure = failure.lacking(Lack::Global);
        if self.classes.contains_key(&name.text) {
            return Err(failure.hint(format!(
                "it is a class: `{}<>` makes a record of it",
                self.text(name.text)
            )));
        }
        Err(failure)
    }

    pub(super) fn global(&self, name: Text) -> Option<(Term, SymbolId)> {
        let model = &self.engine.model;
        match model.record_named(name) {
            Some(record) => Some((Term::record(record), model.records[record].symbol)),
            None => self.globals.get(&name).copied(),
        }
    }

    fn visible_names(&self) -> Vec<Text> {
        let model = &self.engine.model;
        let fields = self.draft.iter().flat_map(|draft| model.layouts[draft.layout].slots());
        (self.scope.innermost.keys().chain(self.globals.keys()).copied())
            .chain(fields.map(|slot| slot.name))
            .chain(model.records.rows().iter().map(|record| record.name))
            .collect()
    }

    /// The body of an operator such as `!foreach`, which declares these variables for it.
    pub(crate) fn value_with_variables(
        &mut self,
        variables: &[(Name, Type)],
        body: &Expr,
        expected: Option<Type>,
    ) -> Result<Term> {
        let mark = self.scope.enter();
        let within = std::mem::replace(&mut self.within, Within::Draft);
        let declared = variables.iter().try_for_each(|&(name, ty)| self.declare_bound(name, ty));
        let body = declared.and_then(|()| self.value(body, expected));
        self.within = within;
        self.scope.leave(mark);
        body
    }

    fn declare_bound(&mut self, name: Name, ty: Type) -> Result<()> {
        let is_bound = |index: usize| self.scope.locals[index].kind == LocalKind::Bound;
        if self.own_field(name.text).is_some() || self.scope.all_named(name.text).any(is_bound) {
            fail!(name.span, "`{}` is already a field or variable here", self.text(name.text));
        }
        let value = self.engine.model.variable(name.text, ty, Dependencies::BOUND_VARIABLE, 0)?;
        let symbol = self.define_symbol(name, SymbolKind::Variable, name.span);
        self.scope.declare(name.text, LocalKind::Bound, value, symbol);
        Ok(())
    }
}
