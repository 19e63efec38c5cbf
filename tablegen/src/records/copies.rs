//! Values that one record takes from another, as in `let Uses = ps.Uses`.
//!
//! Unless `ps` was known where it is written, nothing is kept of which record it was. That is worked
//! out again from the arguments that the record was given.

use rustc_hash::FxHashMap;

use super::origin::Binder;
use super::{Field, Record};
use crate::model::{Action, Argument, Dependencies, Form, FrameKind, Term};
use crate::operator::Operator;
use crate::source::Span;

/// Follows the terms of one record's assignments outward.
#[derive(Clone, Copy)]
struct Tracer<'a, 'b> {
    record: Record<'a>,
    outward: &'b [Binder],
}

/// The values that can lead to a record.
enum Known<'a> {
    Record(Record<'a>),
    Text(String),
}

impl<'a> Record<'a> {
    /// For each of [`Self::fields`], what [`Field::copy_source`] gives, in one walk.
    pub fn copy_sources(self) -> Vec<Option<Field<'a>>> {
        let provenance = &self.model().provenance;
        let mut last = FxHashMap::default();
        for action in provenance.actions(self.data().steps) {
            let Action::Assign(id) = action else { continue };
            last.entry(provenance.assignments[id].field).or_insert(&provenance.assignments[id]);
        }
        let tracer = Tracer { record: self, outward: &self.binders_outward() };
        let source = |field: Field<'a>| {
            let whole = last.get(&field.slot.name).filter(|it| it.bits.range().is_empty())?;
            tracer.source_at(whole.span, whole.value)
        };
        self.fields().map(source).collect()
    }
}

impl<'a> Field<'a> {
    pub fn record(self) -> Record<'a> {
        self.record
    }

    /// The field of another record that its last assignment copies whole.
    pub fn copy_source(self) -> Option<Field<'a>> {
        let whole = self.assignments().pop().filter(|it| it.bits.range().is_empty())?;
        Tracer { record: self.record, outward: &self.record.binders_outward() }
            .source_at(whole.span, whole.value)
    }
}

impl<'a, 'b> Tracer<'a, 'b> {
    /// `place` is the span of the assignment or argument that has the term.
    fn source_at(self, place: Span, term: Term) -> Option<Field<'a>> {
        let model = self.record.model();
        match model.provenance.copies.get(&place) {
            Some(&(record, field)) => self.record.records.record(record).field(&model.texts[field]),
            None => self.source(term),
        }
    }

    fn source(self, term: Term) -> Option<Field<'a>> {
        let model = self.record.model();
        match (model.terms.form(term)?, model.terms.operands(term)) {
            (Form::Field, &[base, name]) => {
                // A record can be given itself, but reads only those that were finished before it.
                let base =
                    self.record_at(base).filter(|it| it.id().index() < self.record.id().index())?;
                base.field(&model.texts[name.as_name()])
            }
            (Form::Variable, _) => {
                let (written, _, outer) = self.argument(term)?;
                written.and_then(|it| outer.source_at(it.span, it.value))
            }
            (Form::Operation(Operator::Cast), &[value, ..]) => self.source(value),
            (Form::Bits, _) => {
                let mut runs = model.runs(term);
                let only = runs.next().filter(|run| run.from == 0 && runs.next().is_none())?;
                self.source(only.source)
            }
            _ => None,
        }
    }

    fn record_at(self, term: Term) -> Option<Record<'a>> {
        match self.known(term)? {
            Known::Record(record) => Some(record),
            Known::Text(name) => self.record.records.get(&name),
        }
    }

    fn text_at(self, term: Term) -> Option<String> {
        Some(match self.known(term)? {
            Known::Record(record) => record.name().to_owned(),
            Known::Text(text) => text,
        })
    }

    /// A `!cast` between a record and its name changes nothing here, since either leads to the other.
    fn known(self, term: Term) -> Option<Known<'a>> {
        let model = self.record.model();
        if let Some(id) = term.as_record() {
            return Some(Known::Record(self.record.records.record(id)));
        }
        if let Some(text) = term.as_text() {
            return Some(Known::Text(model.texts[text].to_owned()));
        }
        if let Some(number) = model.number(term) {
            return Some(Known::Text(number.to_string()));
        }
        let finished = |record: Record<'a>, field: Term| {
            let value = record.value(&model.texts[field.as_name()])?.term;
            self.known(Some(value).filter(|value| value.is_concrete())?)
        };
        match (model.terms.form(term)?, model.terms.operands(term)) {
            (Form::Variable, operands)
                if Dependencies::of_variable(operands) == Dependencies::FIELD =>
            {
                finished(self.record, operands[0])
            }
            (Form::Variable, _) => {
                let (_, value, outer) = self.argument(term)?;
                outer.known(value)
            }
            (Form::Field, &[base, name]) => finished(self.record_at(base)?, name),
            (Form::Operation(Operator::Cast), &[value, ..]) => self.known(value),
            (Form::Operation(Operator::StrConcat), parts) => {
                parts.iter().map(|&part| self.text_at(part)).collect::<Option<_>>().map(Known::Text)
            }
            _ => None,
        }
    }

    /// What was written for a variable, unless it is a loop's; its value; and where to read both.
    fn argument(self, variable: Term) -> Option<(Option<Argument>, Term, Tracer<'a, 'b>)> {
        let (model, provenance) = (self.record.model(), &self.record.model().provenance);
        let name = model.terms.operands(variable)[0].as_name();
        self.outward.iter().enumerate().find_map(|(index, binder)| {
            let arguments = provenance.arguments_at(binder.site);
            let position = arguments.iter().position(|argument| argument.name == name)?;
            let (written, value) = (arguments[position].value, binder.values[position]);
            // A default may use the earlier arguments of its own site.
            let is_earlier = |used: &Term| {
                let used = model.terms.operands(*used)[0].as_name();
                arguments[..position].iter().any(|argument| argument.name == used)
            };
            let is_default = arguments[position].span.start
                < provenance.sites[binder.site].span.start
                || arguments[position].span.file != provenance.sites[binder.site].span.file;
            let stays = is_default && model.variables(written).iter().any(is_earlier);
            let outer = Tracer { outward: &self.outward[index + usize::from(!stays)..], ..self };
            let is_loop = provenance.sites[binder.site].kind == FrameKind::Foreach;
            Some(((!is_loop).then_some(arguments[position]), value, outer))
        })
    }
}
