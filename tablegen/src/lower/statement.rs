//! Statements other than the definitions of classes, multiclasses and records, and `let`.

use super::Lowerer;
use super::scope::LocalKind;
use crate::diagnostic::{Failure, Result, fail};
use crate::dialect::Switch;
use crate::engine::{Activity, Check, Defset, Entry, Loop, Within};
use crate::limits;
use crate::model::{Argument, Dependencies, Form, FrameKind, Site, SiteId, SymbolId, Term, Type};
use crate::names::{Pass, SymbolKind};
use crate::operator::Operator;
use crate::source::Span;
use crate::syntax::ast::{
    Block, Expr, Iteration, Name, Range, SharedItem, Statement, StatementKind, TypeExpr,
};
use crate::table::Slice;

impl Lowerer {
    pub(crate) fn statement(&mut self, statement: &Statement) {
        if !self.engine.is_stopped {
            self.engine.start_statement();
            self.attempt(Activity::statement(statement.keyword), |this| {
                this.statement_kind(statement)
            });
        }
    }

    fn statement_kind(&mut self, statement: &Statement) -> Result<()> {
        let Statement { keyword, span, .. } = *statement;
        self.check_nesting(statement)?;
        match statement.kind {
            StatementKind::Class { name, parameters, body } => {
                self.class(name, parameters, body, span)
            }
            StatementKind::Def { name, body } => self.def(keyword, name, body, span),
            StatementKind::Defm { name, parents } => self.defm(keyword, name, parents, span),
            StatementKind::Defset { ty, name, block } => self.defset(ty, name, block, span),
            StatementKind::Deftype { name, ty } => self.deftype(name, ty, span),
            StatementKind::Foreach { variable, values, block } => {
                self.foreach(keyword, variable, values, block)
            }
            StatementKind::If { condition, then, otherwise } => {
                self.conditional(keyword, condition, then, otherwise)
            }
            StatementKind::Let { items, block } => {
                self.let_block(items, block);
                Ok(())
            }
            StatementKind::Multiclass { name, parameters, parents, block } => {
                self.multiclass(name, parameters, parents, block, span)
            }
            StatementKind::Shared(item) => match self.shared_item(item)? {
                Some(check) => self.add_entry(Entry::Check(check)),
                None => Ok(()),
            },
        }
    }

    fn check_nesting(&self, statement: &Statement) -> Result<()> {
        let (keyword, may_be_in_loop) = match statement.kind {
            StatementKind::Class { .. } => ("class", false),
            StatementKind::Multiclass { .. } => ("multiclass", false),
            StatementKind::Defset { .. } => ("defset", true),
            StatementKind::Deftype { .. } => ("deftype", true),
            _ => return Ok(()),
        };
        if self.open_multiclass.is_some() {
            fail!(statement.keyword, "a multiclass cannot hold a `{keyword}`");
        }
        if !may_be_in_loop && !self.loops.is_empty() {
            fail!(statement.keyword, "a `foreach` or `if` cannot hold a `{keyword}`");
        }
        Ok(())
    }

    pub(super) fn block(&mut self, block: Block) {
        let mark = self.scope.enter();
        block.iter().for_each(|statement| self.statement(statement));
        self.scope.leave(mark);
    }

    pub(super) fn add_entry(&mut self, entry: Entry) -> Result<()> {
        if let Some(around) = self.loops.last_mut() {
            around.entries.push(entry);
            return Ok(());
        }
        self.engine.emit(entry, self.open_multiclass.as_mut().map(|open| &mut open.entries))
    }

    /// Gives the `assert` or `dump`, if it is one.
    pub(super) fn shared_item(&mut self, item: &SharedItem) -> Result<Option<Check>> {
        match *item {
            SharedItem::Assert { ref condition, ref message } => {
                let (span, condition) = (condition.span, Some(self.value(condition, None)?));
                Ok(Some(Check { span, condition, message: self.value(message, None)? }))
            }
            SharedItem::Dump { keyword, ref message } => {
                let mut message = self.value(message, None)?;
                if message.as_record().is_some() {
                    message = self.operate(Operator::Repr, Type::STRING, &[message], keyword)?;
                } else if self.draft.is_none() {
                    message = self.engine.settle(message)?;
                }
                Ok(Some(Check { span: keyword, condition: None, message }))
            }
            SharedItem::Defvar { name, ref value } => self.defvar(name, value).map(|()| None),
            SharedItem::SyntaxError { span, message, hint, lack } => {
                let failure =
                    lack.into_iter().fold(Failure::new(message).at(span), Failure::lacking);
                Err(hint.into_iter().fold(failure, Failure::hint))
            }
        }
    }

    fn defvar(&mut self, name: Name, value: &Expr) -> Result<()> {
        let is_lexical = self.has(Switch::LexicalScopes);
        if self.scope.is_top_level() {
            self.require_new_global(name)?;
        } else if self.scope.has_in_block(name.text, LocalKind::Defvar)
            || is_lexical && self.own_field(name.text).is_some()
        {
            fail!(name.span, "`{}` is already a field or variable here", self.text(name.text));
        }
        let within = self.within;
        if !is_lexical {
            (self.scope.hides_record, self.within) = (true, Within::Nothing);
        }
        let term = self.value(value, None);
        (self.scope.hides_record, self.within) = (false, within);
        let (term, symbol) =
            (term?, self.define_symbol(name, SymbolKind::Variable, name.span.to(value.span)));
        if self.scope.is_top_level() {
            self.globals.insert(name.text, (term, symbol));
        } else {
            self.scope.declare(name.text, LocalKind::Defvar, term, symbol);
        }
        Ok(())
    }

    fn require_new_global(&self, name: Name) -> Result<()> {
        let Some((_, earlier)) = self.global(name.text) else { return Ok(()) };
        Err(self.defined_twice(name, earlier))
    }

    pub(super) fn defined_twice(&self, name: Name, earlier: SymbolId) -> Failure {
        let failure =
            Failure::new(format!("`{}` is already defined", self.text(name.text))).at(name.span);
        failure.related(self.engine.names.symbols[earlier.index()].span, "first defined here")
    }

    fn defset(&mut self, ty: &TypeExpr, name: Name, block: Block, extent: Span) -> Result<()> {
        let list = self.ty(ty)?;
        let Some(element) = self.engine.model.types.element(list) else {
            fail!(ty.span, "a `defset` is a list, not a `{}`", self.type_name(list));
        };
        self.require_new_global(name)?;
        let symbol = self.define_symbol(name, SymbolKind::Defset, extent);
        self.engine.defsets.push(Defset { span: ty.span, element, records: Vec::new() });
        block.iter().for_each(|statement| self.statement(statement));
        let records = self.engine.defsets.pop().map(|defset| defset.records).unwrap_or_default();
        self.globals
            .insert(name.text, (self.engine.model.make(Form::List, list, &records)?, symbol));
        Ok(())
    }

    fn deftype(&mut self, name: Name, written: &TypeExpr, extent: Span) -> Result<()> {
        let class =
            self.classes.get(&name.text).map(|class| self.engine.model.classes[class.id].symbol);
        if let Some(earlier) = class.or(self.aliases.get(&name.text).map(|alias| alias.1)) {
            return Err(self.defined_twice(name, earlier));
        }
        let ty = self.ty(written)?;
        if self.engine.model.types.classes(ty).is_some() {
            fail!(written.span, "a `deftype` cannot name a class");
        }
        let symbol = self.define_symbol(name, SymbolKind::Deftype, extent);
        self.aliases.insert(name.text, (ty, symbol));
        Ok(())
    }

    fn foreach(
        &mut self,
        keyword: Span,
        variable: Name,
        values: Iteration,
        block: Block,
    ) -> Result<()> {
        let (list, span) = match values {
            Iteration::Ranges(ranges) => (self.numbers_in(ranges)?, ranges[0].first.span),
            Iteration::Value(value) => (self.value(value, None)?, value.span),
        };
        let model = &mut self.engine.model;
        let is_lone_number = model.terms.int(list).is_some_and(|number| number >= 0);
        let list = if is_lone_number { model.list(Type::INT, &[list])? } else { list };
        let Some(element) = model.element_of(list) else {
            fail!(span, "expected a list or a range to loop over, found `{}`", model.excerpt(list));
        };
        let value = model.variable(variable.text, element, Dependencies::LOOP_VARIABLE, 0)?;
        let symbol = self.define_symbol(variable, SymbolKind::Variable, keyword.to(span));
        self.engine.names.passes.push(Pass { parameter: symbol, span, forwards: None });
        let argument = Argument { name: variable.text, value: list, span };
        let site = self.keyword_site(FrameKind::Foreach, keyword, &[argument]);
        let mark = self.scope.enter();
        self.scope.declare(variable.text, LocalKind::Loop, value, symbol);
        let added = self.loop_over(Loop::new(site, Some(variable.text), list), block);
        self.scope.leave(mark);
        added
    }

    fn numbers_in(&mut self, ranges: &[Range]) -> Result<Term> {
        let mut numbers = Vec::new();
        for written in ranges {
            let range = self.constant_range(written)?;
            let count = numbers.len() + range.len() as usize;
            limits::ELEMENTS.check(count).map_err(|failure| failure.at(written.first.span))?;
            for number in range.backwards().rev() {
                numbers.push(self.engine.model.int(number.into())?);
            }
        }
        self.engine.model.list(Type::INT, &numbers)
    }

    fn conditional(
        &mut self,
        keyword: Span,
        condition: &Expr,
        then: Block,
        otherwise: Option<(Span, Block)>,
    ) -> Result<()> {
        let model = &mut self.engine.model;
        let (once, never) = (model.list(Type::BIT, &[Term::TRUE])?, model.list(Type::BIT, &[])?);
        // With a broken condition, the branches still have names to resolve.
        let test = self.attempt(Activity::statement(keyword), |this| this.value(condition, None));
        let otherwise =
            otherwise.map(|(keyword, block)| (FrameKind::Else, keyword, block, [never, once]));
        for (kind, keyword, block, arms) in
            [(FrameKind::If, keyword, then, [once, never])].into_iter().chain(otherwise)
        {
            let list = match test {
                Some(test) => self.operate(
                    Operator::If,
                    self.type_of(once),
                    &[test, arms[0], arms[1]],
                    keyword,
                )?,
                None => never,
            };
            let site = self.keyword_site(kind, keyword, &[]);
            self.loop_over(Loop::new(site, None, list), block)?;
        }
        Ok(())
    }

    fn keyword_site(&mut self, kind: FrameKind, span: Span, arguments: &[Argument]) -> SiteId {
        let model = &mut self.engine.model;
        let label = model.texts.intern(kind.as_str());
        let arguments = Slice::append(&mut model.provenance.arguments, arguments);
        model.provenance.sites.push(Site { kind, span, label, arguments })
    }

    fn loop_over(&mut self, empty: Loop, block: Block) -> Result<()> {
        self.loops.push(empty);
        self.block(block);
        self.loops.pop().map_or(Ok(()), |filled| self.add_entry(Entry::Loop(filled)))
    }
}
