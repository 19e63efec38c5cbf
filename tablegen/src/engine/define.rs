//! Turning drafts and class values into records.

use smallvec::SmallVec;

use super::substitution::{State, Substitution};
use super::{Activity, Bindings, Check, Draft, Engine, Origin, Within};
use crate::diagnostic::{Failure, Result, Severity, fail};
use crate::dialect::Switch;
use crate::limits;
use crate::model::{
    Action, AncestryId, ClassId, Form, Needs, RecordData, RecordId, Term, Text, Type,
};
use crate::names::{EdgeKind, Symbol, SymbolId, SymbolKind};
use crate::operator::Operator;
use crate::source::Span;
use crate::table::Slice;

/// A `defset` that is collecting records.
pub(crate) struct Defset {
    pub(crate) span: Span,
    pub(crate) element: Type,
    pub(crate) records: Vec<Term>,
}

impl Engine {
    /// The name of an anonymous def or defm.
    pub(crate) fn anonymous_name(&mut self) -> Result<Term> {
        let name = Term::string(self.next_anonymous_text());
        if !self.model.has(Switch::OwnAnonymousName) {
            return Ok(name);
        }
        self.model.make(Form::AnonymousName, Type::STRING, &[name])
    }

    fn next_anonymous_text(&mut self) -> Text {
        self.anonymous_count += 1;
        self.model.texts.intern(&format!("anonymous_{}", self.anonymous_count - 1))
    }

    /// Makes a record of a draft that nothing will change any more.
    pub(super) fn define(&mut self, mut draft: Draft) -> Result<()> {
        let mut renaming = Bindings::default();
        let written = match self.model.terms.parts(draft.name, Form::AnonymousName) {
            Some(parts) => parts[0].as_text(),
            None => draft.name.as_text(),
        };
        if let Some(name) = written
            && let Some(earlier) = self.model.record_named(name)
        {
            if !draft.is_anonymous {
                let failure =
                    Failure::new(format!("`{}` is already defined", &self.model.texts[name]));
                return Err(failure.related(self.model.records[earlier].span, "first defined here"));
            }
            draft.name = self.anonymous_name()?;
            renaming.push(name, draft.name, Needs::ANONYMOUS_NAME);
        }
        let name = if draft.name.is_concrete() { draft.name } else { self.settle(draft.name)? };
        let Some(name) = name.as_text() else {
            fail!("the record's name `{}` does not come to a string", self.model.excerpt(name));
        };
        if self.model.record_named(name).is_some() {
            // An anonymous defm in a loop makes the same names again, and llvm-tblgen drops them.
            return Ok(());
        }
        let symbol = self.record_symbol(name, draft.symbol);
        let record = self.store(&draft, name, symbol);
        let mut with = self.substitution(renaming, Within::Final(Some(record)));
        // A record with an error is kept as far as it got, so that its users do not fail too.
        let finished = self.finish_fields(record, &mut draft.checks, &mut with);
        self.model.publish(record);
        finished?;
        if !draft.is_broken {
            self.require_concrete(record)?;
        }
        self.add_to_defsets(record)?;
        draft.checks.iter().for_each(|&check| self.run_check(check));
        Ok(())
    }

    /// A def's own symbol if it is written with this name, and otherwise a new one.
    fn record_symbol(&mut self, name: Text, written: SymbolId) -> SymbolId {
        let symbol = self.names.symbols[written.index()];
        if symbol.kind == SymbolKind::Def && symbol.record.is_none() {
            self.names.symbols[written.index()].name = name;
            return written;
        }
        self.names.add(Symbol { name, kind: SymbolKind::Def, scope: Some(written), ..symbol })
    }

    fn store(&mut self, draft: &Draft, name: Text, symbol: SymbolId) -> RecordId {
        let model = &mut self.model;
        let record = model.records.push(RecordData {
            name,
            ty: model.ancestries[draft.ancestry].ty,
            layout: draft.layout,
            ancestry: draft.ancestry,
            values: Slice::append(&mut model.values, &draft.values),
            is_anonymous: draft.is_anonymous,
            span: draft.span,
            symbol,
            steps: draft.steps,
            frame: None,
            class_value: None,
            maker: None,
        });
        self.origins.push(Origin { trail: draft.trail, maker: None });
        self.tickets[draft.ticket] = Some(record);
        self.names.symbols[symbol.index()].record = Some(record);
        record
    }

    /// Evaluates the fields that use each other, in order and in place.
    fn finish_fields(
        &mut self,
        record: RecordId,
        checks: &mut [Check],
        with: &mut Substitution,
    ) -> Result<()> {
        let RecordData { layout, values, .. } = self.model.records[record];
        let (mut at, end) = (values.range().start, values.range().end);
        self.spend(8 + (end - at) / 16)?;
        while let Some(skipped) =
            self.model.values[at..end].iter().position(|value| !value.is_concrete())
        {
            at += skipped;
            let position = at - values.range().start;
            self.model.values[at] =
                self.rewrite_field(layout, position, self.model.values[at], with)?;
            at += 1;
        }
        checks.iter_mut().try_for_each(|check| self.rewrite_check(check, with))
    }

    /// Only a `field`, and bits that name other fields, may stay unresolved.
    fn require_concrete(&self, record: RecordId) -> Result<()> {
        let model = &self.model;
        let data = &model.records[record];
        let names_fields = |value: Term| {
            let is_field = |source: Term| model.terms.form(source) == Some(Form::Variable);
            model.is_bits(value)
                && model.runs(value).all(|run| run.source.is_concrete() || is_field(run.source))
        };
        for (position, &value) in model.values[data.values.range()].iter().enumerate() {
            if !value.is_concrete()
                && let slot = model.layouts[data.layout].slots()[position]
                && !slot.is_nonconcrete
                && !names_fields(value)
            {
                let (field, owner) = (&model.texts[slot.name], &model.texts[data.name]);
                fail!(
                    "`{field}` of `{owner}` cannot be resolved further than `{}`",
                    model.excerpt(value)
                );
            }
        }
        Ok(())
    }

    fn add_to_defsets(&mut self, record: RecordId) -> Result<()> {
        let model = &self.model;
        for defset in &mut self.defsets {
            if !model.is_a(model.records[record].ty, defset.element) {
                let (name, wanted) =
                    (&model.texts[model.records[record].name], model.type_name(defset.element));
                let failure = Failure::new(format!(
                    "`{name}` is not a `{wanted}`, so it cannot join the set"
                ));
                return Err(failure.related(defset.span, "the set's type"));
            }
            defset.records.push(Term::record(record));
        }
        Ok(())
    }

    pub(super) fn run_check(&mut self, check: Check) {
        let model = &self.model;
        let message = || match check.message.as_text() {
            Some(text) => format!("{:.60000}", &model.texts[text]),
            None => model.excerpt(check.message),
        };
        let (severity, message) =
            match check.condition.map(|condition| (condition, model.number(condition))) {
                None if check.message.as_text().is_some() => (Severity::Note, message()),
                None => (Severity::Error, format!("`dump` needs a string, not `{}`", message())),
                Some((_, Some(0))) => (Severity::Error, format!("assertion failed: {}", message())),
                Some((_, Some(_))) => return,
                Some((condition, None)) => (
                    Severity::Error,
                    format!("the condition `{}` is not a number", model.excerpt(condition)),
                ),
            };
        self.report(severity, Failure::new(message).at(check.span));
    }

    /// The record for `Class<arguments>`, made at its first use, once the arguments are known.
    pub(super) fn class_value(&mut self, ty: Type, operands: &[Term]) -> Result<Term> {
        let needs =
            operands.iter().fold(Needs::default(), |all, &term| all | self.model.terms.needs(term));
        if needs.meets(Needs::VARIABLES) {
            return self.model.make(Form::ClassValue, ty, operands);
        }
        // Equal arguments give one record wherever they are written, so the key has no sites.
        let mut key = SmallVec::<[Term; 8]>::from_slice(operands);
        key[0] = Term::UNSET;
        if needs.meets(Needs::LOOKUP) {
            for argument in &mut key {
                *argument = self.without_sites(*argument)?;
            }
        }
        let key = self.model.make(Form::ClassValue, ty, &key)?;
        if let Some(&record) = self.class_values.get(&key) {
            return Ok(Term::record(record));
        }
        let value = self.model.make(Form::ClassValue, ty, operands)?;
        match self.model.types.classes(ty) {
            Some(&[class]) if !self.is_describing => {
                let record = self.instantiate(class, value)?;
                self.class_values.insert(key, record);
                Ok(Term::record(record))
            }
            _ => Ok(value),
        }
    }

    fn without_sites(&mut self, term: Term) -> Result<Term> {
        if !self.model.terms.needs(term).meets(Needs::LOOKUP) {
            return Ok(term);
        }
        let node = *self.model.terms.node(term);
        let mut operands = self.model.terms.operands(term).to_vec();
        match node.form {
            Form::Operation(Operator::Cast) => operands.truncate(1),
            Form::ClassValue => operands[0] = Term::UNSET,
            _ => {}
        }
        self.spend(operands.len())?;
        for operand in &mut operands {
            *operand = self.without_sites(*operand)?;
        }
        self.model.make(node.form, node.ty, &operands)
    }

    fn instantiate(&mut self, class: ClassId, value: Term) -> Result<RecordId> {
        let site = self.model.class_value_site(value);
        let written_at = self.model.provenance.sites[site].span;
        let maker = self.activities.iter().rev().find_map(|activity| activity.ticket);
        let name = self.next_anonymous_text();
        let mut draft = self.templates[class].clone();
        draft.name = Term::string(name);
        draft.is_anonymous = true;
        draft.ticket = self.tickets.push(None);
        draft.ancestry = self.ancestry_with(AncestryId::empty(), class)?;
        let span = if self.model.has(Switch::ClassValuePlace) { written_at } else { draft.span };
        draft.span = written_at;
        draft.steps = self.model.provenance.step(None, Action::Inherit(site, draft.steps));
        self.activities.push(Activity { span, class_value: Some(value), ..draft.activity() });
        limits::RECURSION.check(self.activities.len())?;

        let bindings = self.class_value_bindings(class, value);
        let mut with = self.substitution(bindings, Within::Draft);
        self.rewrite_draft(&mut draft, &mut with)?;

        let (span, extent) = (written_at, written_at);
        let symbol =
            Symbol { name, kind: SymbolKind::Def, scope: None, span, extent, record: None };
        let symbol = self.names.add(symbol);
        self.names.relate(symbol, EdgeKind::Inherits, draft.symbol);
        let record = self.store(&draft, name, symbol);
        self.model.records[record].class_value = Some(value);
        self.origins[record].maker = maker;
        with = self.substitution(Bindings::default(), Within::Final(Some(record)));
        let finished = self.finish_fields(record, &mut draft.checks, &mut with);
        self.model.publish(record);
        finished?;
        draft.checks.iter().for_each(|&check| self.run_check(check));
        self.activities.pop();
        Ok(record)
    }

    /// The arguments and defaults. `NAME` has no value in a class value.
    fn class_value_bindings(&self, class: ClassId, value: Term) -> Bindings {
        let mut bindings = Bindings::default();
        let class = &self.model.classes[class];
        bindings.push(class.name, Term::UNSET, Needs::CLASS_ARGUMENT);
        bindings.items[0].state = State::Hidden;
        for parameter in &class.parameters {
            bindings.push(parameter.name, parameter.default, Needs::CLASS_ARGUMENT);
        }
        for (position, argument) in self.model.class_value_arguments(value) {
            bindings.items[1 + position].value = argument;
        }
        bindings
    }
}
