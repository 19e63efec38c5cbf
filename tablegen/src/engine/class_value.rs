//! `Class<arguments>` as a value: when it becomes a record, and how.

use super::define::STEPS_FOR_A_RECORD;
use super::substitution::{State, Substitution};
use super::{Activity, Bindings, Engine, Within};
use crate::diagnostic::Result;
use crate::dialect::Switch;
use crate::limits;
use crate::model::{
    Action, AncestryId, ClassId, Dependencies, Form, RecordId, Term, TermList, Type,
};
use crate::names::{EdgeKind, Symbol, SymbolKind};
use crate::operator::Operator;

impl Engine {
    /// A class value as it is written.
    pub(crate) fn written_class_value(&mut self, ty: Type, operands: &[Term]) -> Result<Term> {
        let mut is_waiting = false;
        for &operand in operands {
            is_waiting |= self.is_open(operand)?;
        }
        self.class_value(ty, operands, is_waiting)
    }

    /// The class value `old`, whose operands `with` has changed to `new`.
    ///
    /// It goes on waiting if the rewrite met any open variable, even one that an operator then
    /// dropped, as `!foldl` does its body for an empty list.
    pub(super) fn rewritten_class_value(
        &mut self,
        old: Term,
        new: &[Term],
        with: &mut Substitution,
    ) -> Result<Term> {
        let dependencies = self.dependencies_of(new);
        let is_plainly_open = dependencies.meets(Dependencies::VARIABLES)
            && !dependencies.meets(Dependencies::ANYTHING);
        let is_waiting =
            is_plainly_open || self.meets_open_variable(old, with, with.shadowed.len())?;
        self.class_value(self.model.type_of(old), new, is_waiting)
    }

    fn dependencies_of(&self, terms: &[Term]) -> Dependencies {
        terms
            .iter()
            .fold(Dependencies::default(), |all, &term| all | self.model.terms.dependencies(term))
    }

    /// Whether the term has a variable that no short circuit hides.
    fn is_open(&mut self, term: Term) -> Result<bool> {
        let dependencies = self.model.terms.dependencies(term);
        if !dependencies.meets(Dependencies::VARIABLES)
            || !dependencies.meets(Dependencies::ANYTHING)
        {
            return Ok(dependencies.meets(Dependencies::VARIABLES));
        }
        let mut nothing = self.substitution(Bindings::default(), Within::Nothing);
        self.meets_open_variable(term, &mut nothing, 0)
    }

    /// Retraces a rewrite. The shadowed names from `own` on are declared inside the class value.
    #[inline(always)]
    fn meets_open_variable(
        &mut self,
        term: Term,
        with: &mut Substitution,
        own: usize,
    ) -> Result<bool> {
        if !self.model.terms.dependencies(term).meets(Dependencies::VARIABLES) {
            return Ok(false);
        }
        self.retrace_node(term, with, own)
    }

    fn retrace_node(&mut self, term: Term, with: &mut Substitution, own: usize) -> Result<bool> {
        self.spend(1)?;
        let form = self.model.terms.node(term).form;
        let [first, ..] = self.model.terms.node(term).inline();
        let mut dropped = None;
        match form {
            Form::AnonymousName => return Ok(true),
            Form::Variable if with.shadowed[own..].contains(&first) => return Ok(false),
            Form::Variable => {
                let value = self.rewrite(term, with)?;
                return Ok(value == term || self.is_open(value)?);
            }
            Form::Operation(operator @ (Operator::If | Operator::And | Operator::Or)) => {
                let mut first = [first];
                self.rewrite_inside(&mut first, with.mode.within.unfinished(), with)?;
                match (operator, self.model.number(first[0])) {
                    (Operator::If, Some(test)) => dropped = Some(if test != 0 { 2 } else { 1 }),
                    (Operator::If, None) => {}
                    _ if self.model.short_circuit(operator, first[0]).is_some() => {
                        dropped = Some(1)
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        let outside = with.shadowed.len();
        let mut is_met = false;
        let count = self.model.terms.operands(term).len();
        for index in (0..count).filter(|&index| Some(index) != dropped) {
            let operands = self.model.terms.operands(term);
            if index + 1 == count {
                with.shadowed.extend(form.declared_names(operands).iter().copied());
            }
            is_met = is_met || self.meets_open_variable(operands[index], with, own)?;
        }
        with.shadowed.truncate(outside);
        Ok(is_met)
    }

    /// Equal arguments give one record, which is made at their first use.
    fn class_value(&mut self, ty: Type, operands: &[Term], is_waiting: bool) -> Result<Term> {
        if is_waiting {
            return self.model.make(Form::ClassValue, ty, operands);
        }
        let key = self.class_value_key(ty, operands)?;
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

    #[inline]
    pub(super) fn class_value_key(&mut self, ty: Type, operands: &[Term]) -> Result<Term> {
        let mut key = TermList::from_slice(operands);
        key[0] = Term::UNSET;
        for argument in key.iter_mut().filter(|argument| !argument.is_concrete()) {
            *argument = self.without_sites(*argument)?;
        }
        self.model.make(Form::ClassValue, ty, &key)
    }

    /// Where a value is written is no part of what it is.
    fn without_sites(&mut self, term: Term) -> Result<Term> {
        if term.is_concrete() {
            return Ok(term);
        }
        let node = *self.model.terms.node(term);
        let mut operands = self.model.terms.copy_operands(term);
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
        let maker = self.activities.iter().rev().find_map(|activity| activity.draft);
        let name = self.next_anonymous_text();
        let mut draft = self.templates[class].clone();
        draft.name = Term::string(name);
        draft.is_anonymous = true;
        draft.checks.retain(|_| self.model.has(Switch::InheritedAssertions));
        draft.id = self.records_of_drafts.push(None);
        draft.ancestry = self.ancestry_with(AncestryId::empty(), class)?;
        let span = if self.model.has(Switch::ClassValuePlace) { written_at } else { draft.span };
        draft.span = written_at;
        draft.steps = self.model.provenance.step(None, Action::Inherit(site, draft.steps));
        self.activities.push(Activity { span, class_value: Some(value), ..draft.activity() });
        limits::RECURSION.check(self.activities.len())?;
        self.spend(2 * STEPS_FOR_A_RECORD)?;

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
        bindings.push(class.name, Term::UNSET, Dependencies::CLASS_ARGUMENT);
        bindings.items[0].state = State::Hidden;
        for parameter in &class.parameters {
            bindings.push(parameter.name, parameter.default, Dependencies::CLASS_ARGUMENT);
        }
        for (position, argument) in self.model.class_value_arguments(value) {
            bindings.items[1 + position].value = argument;
        }
        bindings
    }
}
