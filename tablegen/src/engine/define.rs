//! Turning drafts into records.

use super::frames::Origin;
use super::substitution::Substitution;
use super::{Bindings, Check, Draft, Engine, Within};
use crate::diagnostic::{Failure, Result, fail};
use crate::dialect::Switch;
use crate::model::{Dependencies, Form, RecordData, RecordId, SymbolId, Term, Text, Type};
use crate::names::{Symbol, SymbolKind};
use crate::source::Span;
use crate::table::Slice;

/// Roughly what naming and storing a record costs, in rewrites of one node.
pub(super) const STEPS_FOR_A_RECORD: usize = 32;

/// A `defset` that is collecting records.
#[derive(Clone)]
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

    pub(super) fn next_anonymous_text(&mut self) -> Text {
        self.anonymous_count += 1;
        self.model.texts.numbered("anonymous_", self.anonymous_count - 1)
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
            renaming.push(name, draft.name, Dependencies::ANONYMOUS_NAME);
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

    pub(super) fn store(&mut self, draft: &Draft, name: Text, symbol: SymbolId) -> RecordId {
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
        self.records_of_drafts[draft.id] = Some(record);
        self.names.symbols[symbol.index()].record = Some(record);
        record
    }

    /// Evaluates the fields that use each other, in order and in place.
    pub(super) fn finish_fields(
        &mut self,
        record: RecordId,
        checks: &mut [Check],
        with: &mut Substitution,
    ) -> Result<()> {
        let RecordData { layout, values, .. } = self.model.records[record];
        let (mut at, end) = (values.range().start, values.range().end);
        self.spend(STEPS_FOR_A_RECORD + (end - at) / 16)?;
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
                && !self.is_untaken_field(value)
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

    /// Whether all that is open in the value is `record.field`, for fields that hold a `?`.
    fn is_untaken_field(&self, value: Term) -> bool {
        let (model, parts) = (&self.model, self.model.terms.operands(value));
        match model.terms.form(value) {
            _ if value.is_concrete() => true,
            Some(Form::List | Form::Dag) => parts.iter().all(|&part| self.is_untaken_field(part)),
            Some(Form::Field) if model.has(Switch::UntakenFieldIsResolved) => {
                let at = parts[0]
                    .as_record()
                    .and_then(|record| model.value_position(record, parts[1].as_name()));
                at.is_some_and(|at| model.values[at].is_concrete())
            }
            _ => false,
        }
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
        let message = match check.condition.map(|condition| (condition, model.number(condition))) {
            None if check.message.as_text().is_some() => return self.note(check.span, message()),
            None => format!("`dump` needs a string, not `{}`", message()),
            Some((_, Some(0))) => format!("assertion failed: {}", message()),
            Some((_, Some(_))) => return,
            Some((condition, None)) => {
                format!("the condition `{}` is not a number", model.excerpt(condition))
            }
        };
        self.report(Failure::new(message).at(check.span));
    }
}
