//! Applying a substitution to a term.
//!
//! Operands are visited in llvm-tblgen's order, and a node is folded again only if an operand
//! changed, since both decide the order in which anonymous records are made.

use smallvec::SmallVec;

use super::substitution::{Mode, State, Substitution};
use super::{Bindings, Engine, Within};
use crate::diagnostic::Result;
use crate::dialect::Switch;
use crate::limits;
use crate::model::{BitsBuilder, Dependencies, Form, RecordId, Run, Term, Text, Type};
use crate::operator::Operator;

/// Few enough to stay in the processor's cache.
const APPLICATIONS_KEPT: usize = 14_000;

impl Engine {
    /// Most terms need nothing done, so this part is in every caller and the rest is not.
    #[inline(always)]
    pub(super) fn rewrite(&mut self, term: Term, with: &mut Substitution) -> Result<Term> {
        if term.is_concrete() {
            return Ok(term);
        }
        let node = self.model.terms.node(term);
        if !node.dependencies.meets(with.dependencies) {
            Ok(term)
        } else if node.form == Form::Variable {
            self.variable(term, with)
        } else if node.visitor == with.mode.visitor {
            Ok(node.result)
        } else {
            self.rewrite_node(term, with)
        }
    }

    #[inline(never)]
    fn variable(&mut self, variable: Term, with: &mut Substitution) -> Result<Term> {
        let [name, position, _] = self.model.terms.node(variable).inline();
        if with.shadowed[with.mode.shadows_from..].contains(&name) {
            return Ok(variable);
        }
        let value = match with.record {
            Some(record) => self.field(variable, record, with)?,
            None => self.binding(name.as_name(), position.as_count(), with)?,
        };
        Ok(value.unwrap_or(variable))
    }

    #[inline]
    fn binding(
        &mut self,
        name: Text,
        hint: usize,
        with: &mut Substitution,
    ) -> Result<Option<Term>> {
        let Some(index) = with.bindings.position(name, hint) else { return Ok(None) };
        let binding = with.bindings.items[index];
        match binding.state {
            State::Hidden => Ok(None),
            State::Fresh
                if self.model.terms.dependencies(binding.value).meets(with.dependencies) =>
            {
                with.bindings.items[index].state = State::Hidden;
                let mode = Mode { visitor: self.new_visitor(), ..with.base };
                let value = self.rewrite_unshadowed(binding.value, mode, with);
                with.bindings.items[index].state = State::Ready;
                with.bindings.items[index].value = *value.as_ref().unwrap_or(&binding.value);
                value.map(Some)
            }
            _ => Ok(Some(binding.value)),
        }
    }

    /// A field that is `?`, or that waits for itself, stays a variable.
    #[inline]
    fn field(
        &mut self,
        variable: Term,
        record: RecordId,
        with: &mut Substitution,
    ) -> Result<Option<Term>> {
        let Some(at) = self.model.variable_position(record, variable) else { return Ok(None) };
        let value = self.model.values[at];
        if value.is_concrete() {
            return Ok((value != Term::UNSET).then_some(value));
        }
        if with.waiting.contains(&at) {
            with.remembers = false;
            return Ok(None);
        }
        self.spend(with.waiting.len() / 8)?;
        with.waiting.push(at);
        let value = self.rewrite_unshadowed(value, with.base, with)?;
        with.waiting.pop();
        Ok(Some(value))
    }

    fn rewrite_unshadowed(
        &mut self,
        term: Term,
        mode: Mode,
        with: &mut Substitution,
    ) -> Result<Term> {
        let mode = Mode { shadows_from: with.shadowed.len(), ..mode };
        let outer = std::mem::replace(&mut with.mode, mode);
        self.descend()?;
        let result = self.rewrite(term, with);
        self.depth -= 1;
        with.mode = outer;
        result
    }

    #[inline]
    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        limits::EVALUATION_DEPTH.check(self.depth)?;
        self.spend(1)
    }

    #[inline(never)]
    fn rewrite_node(&mut self, term: Term, with: &mut Substitution) -> Result<Term> {
        self.descend()?;
        let node = *self.model.terms.node(term);
        let result = match node.form {
            Form::Bits => self.rewrite_bits(term, with),
            Form::Field => {
                let [record, name, _] = node.inline();
                match self.rewrite(record, with)? {
                    same if same == record => Ok(term),
                    record => self.field_of(record, name.as_name(), node.ty, with.mode.within),
                }
            }
            Form::Operation(Operator::If) => self.rewrite_if(term, node.ty, node.inline(), with),
            Form::AnonymousName => self.rewrite_anonymous_name(term, node.inline()[0], with),
            form => match node.inline_count() {
                Some(count) => {
                    self.rewrite_operands(term, form, node.ty, &mut node.inline()[..count], with)
                }
                None => self.rewrite_many_operands(term, form, node.ty, with),
            },
        }?;
        self.depth -= 1;
        if with.remembers {
            let node = self.model.terms.node_mut(term);
            (node.visitor, node.result) = (with.mode.visitor, result);
        }
        Ok(result)
    }

    /// The arm that is not taken is not evaluated.
    fn rewrite_if(
        &mut self,
        term: Term,
        ty: Type,
        old: [Term; 3],
        with: &mut Substitution,
    ) -> Result<Term> {
        let condition = self.rewrite(old[0], with)?;
        if let Some(number) = self.model.number(condition) {
            return self.rewrite(old[if number != 0 { 1 } else { 2 }], with);
        }
        let new = [condition, self.rewrite(old[1], with)?, self.rewrite(old[2], with)?];
        if new == old { Ok(term) } else { self.model.make(Form::Operation(Operator::If), ty, &new) }
    }

    fn rewrite_anonymous_name(
        &mut self,
        term: Term,
        name: Term,
        with: &mut Substitution,
    ) -> Result<Term> {
        let renamed = with.bindings.position(name.as_name(), 0);
        let term = renamed.map_or(term, |index| with.bindings.items[index].value);
        let is_final = with.mode.within.is_final();
        Ok(if is_final { self.model.terms.operands(term)[0] } else { term })
    }

    #[inline(never)]
    fn rewrite_bits(&mut self, bits: Term, with: &mut Substitution) -> Result<Term> {
        let mut builder = BitsBuilder::default();
        let mut is_changed = false;
        let stored = self.model.terms.operands(bits).len();
        self.model.work += stored / 8;
        for start in (0..stored).step_by(3) {
            let run = Run::stored(&self.model.terms.operands(bits)[start..]);
            let source = self.rewrite(run.source, with)?;
            if source == run.source {
                builder.push_part(run);
                continue;
            }
            is_changed = true;
            if with.mode.keeps_unset_bits {
                builder.push_or_keep(&self.model, source, run);
            } else {
                builder.push(&self.model, source, run.from, run.length);
            }
        }
        if is_changed { builder.finish(&mut self.model) } else { Ok(bits) }
    }

    #[inline(never)]
    fn rewrite_many_operands(
        &mut self,
        term: Term,
        form: Form,
        ty: Type,
        with: &mut Substitution,
    ) -> Result<Term> {
        let mut operands = SmallVec::<[Term; 32]>::from_slice(self.model.terms.operands(term));
        self.rewrite_operands(term, form, ty, &mut operands, with)
    }

    #[inline(always)]
    fn rewrite_operands(
        &mut self,
        term: Term,
        form: Form,
        ty: Type,
        operands: &mut [Term],
        with: &mut Substitution,
    ) -> Result<Term> {
        self.model.work += operands.len() / 4;
        let is_final = with.mode.within.is_final();
        let mut is_changed = false;
        match form {
            Form::Operation(operator @ (Operator::And | Operator::Or)) => {
                is_changed |= self.rewrite_each(&mut operands[..1], with)?;
                if let Some(result) = self.model.short_circuit(operator, operands[0]) {
                    return self.model.int(result);
                }
                is_changed |= self.rewrite_each(&mut operands[1..], with)?;
            }
            Form::Operation(Operator::Cond) if !self.model.has(Switch::InterleavedCond) => {
                for index in (0..operands.len()).step_by(2).chain((1..operands.len()).step_by(2)) {
                    is_changed |= self.rewrite_each(&mut operands[index..=index], with)?;
                }
            }
            Form::Operation(Operator::Foreach | Operator::Filter | Operator::Foldl) => {
                let body = operands.len() - 1;
                is_changed |= self.rewrite_each(&mut operands[..body], with)?;
                let outside = with.shadowed.len();
                with.shadowed.extend_from_slice(form.declared_names(operands));
                is_changed |= self.rewrite_inside(&mut operands[body..], with.mode.within, with)?;
                with.shadowed.truncate(outside);
            }
            Form::ClassValue if is_final => {
                is_changed = self.rewrite_inside(operands, Within::Draft, with)?;
            }
            _ => {
                let looks_up = matches!(
                    form,
                    Form::Operation(Operator::Cast | Operator::Exists | Operator::Instances)
                );
                is_changed = self.rewrite_each(operands, with)? || is_final && looks_up;
            }
        }
        match form {
            _ if !is_changed => Ok(term),
            Form::ClassValue => self.rewritten_class_value(term, operands, with),
            _ => self.build(form, ty, operands, with.mode.within),
        }
    }

    /// Whether any of them changed.
    #[inline(always)]
    fn rewrite_each(&mut self, terms: &mut [Term], with: &mut Substitution) -> Result<bool> {
        let mut is_changed = false;
        for term in terms {
            let new = self.rewrite(*term, with)?;
            is_changed |= new != *term;
            *term = new;
        }
        Ok(is_changed)
    }

    pub(super) fn rewrite_inside(
        &mut self,
        terms: &mut [Term],
        within: Within,
        with: &mut Substitution,
    ) -> Result<bool> {
        let mode =
            Mode { visitor: self.new_visitor(), within, keeps_unset_bits: false, ..with.mode };
        let outer = std::mem::replace(&mut with.mode, mode);
        let result = self.rewrite_each(terms, with);
        with.mode = outer;
        result
    }

    /// `body` with its one variable set to `item`. Classes map the same few items again and again,
    /// so a finished result is remembered, unless it could depend on which records exist.
    pub(crate) fn apply_to_item(
        &mut self,
        body: Term,
        name: Term,
        item: Term,
        within: Within,
    ) -> Result<Term> {
        if let Some(&known) = self.applications.get(&[body, name, item]) {
            self.model.work += 1;
            return Ok(known);
        }
        let result = self.apply(body, &[(name, item)], within)?;
        let looks_up = self.model.terms.dependencies(body).meets(Dependencies::LOOKUP);
        if result.is_concrete() && item.is_concrete() && !looks_up {
            if self.applications.len() == APPLICATIONS_KEPT {
                self.applications.clear();
            }
            self.applications.insert([body, name, item], result);
        }
        Ok(result)
    }

    /// `body` with an operator's variables set to these values.
    pub(crate) fn apply(
        &mut self,
        body: Term,
        variables: &[(Term, Term)],
        within: Within,
    ) -> Result<Term> {
        let mut with = self.substitution(Bindings::default(), within.unfinished());
        for &(name, value) in variables {
            let name = name.as_name();
            with.bind(
                name,
                value,
                self.or_field(name, Dependencies::BOUND_VARIABLE | Dependencies::LOOP_VARIABLE),
            );
        }
        self.spend(1)?;
        self.rewrite(body, &mut with)
    }

    /// The term with its lookups decided, as at the end of a record that has no fields.
    pub(crate) fn settle(&mut self, term: Term) -> Result<Term> {
        let mut with = self.substitution(Bindings::default(), Within::Final(None));
        self.rewrite(term, &mut with)
    }
}
