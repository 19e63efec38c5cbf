//! Reads a line's operands as one form has them.

use smallvec::SmallVec;

use super::form::Step;
use super::written::Written;
use crate::syntax::{Cursor, Parsed};
use crate::targets::amdgpu::constant::{Constant, Number, NumberType};
use crate::targets::amdgpu::gpu::Gpu;
use crate::targets::amdgpu::kind::{Kind, SourceModifiers, modifier};
use crate::targets::amdgpu::plan::Plan;
use crate::targets::amdgpu::registers::Register;
use crate::targets::amdgpu::role::Role;
use crate::targets::amdgpu::source_operand::{Constants, Fault, Source, Term};
use crate::targets::amdgpu::statement::Statement;
use crate::targets::amdgpu::tables::Tables;
use crate::targets::amdgpu::traits::Trait;
use crate::targets::amdgpu::value::Value;

pub(super) struct Reader<'a, 't> {
    /// This rests just after the mnemonic.
    start: Cursor<'t>,
    tables: &'a Tables,
    /// The sources read so far, each with where it starts and ends. An image instruction has a
    /// hundred forms, and they all ask for the same ones.
    sources: SmallVec<[(Cursor<'t>, Cursor<'t>, Written); 8]>,
}

/// Why a form does not fit the line.
pub(super) enum Stop<'t> {
    /// None of these steps could read what is here. The range may run past the last step.
    Expected { at: Cursor<'t>, steps: std::ops::RangeInclusive<usize> },
    /// The operand here is the right one, with something wrong inside.
    Operand { at: Cursor<'t>, reason: String },
    /// The operands do not go together.
    Rule(String),
}

impl<'a, 't> Reader<'a, 't> {
    pub(super) fn new(start: Cursor<'t>, tables: &'a Tables) -> Self {
        Self { start, tables, sources: SmallVec::new() }
    }

    /// The size of the first operand, if it is a VGPR or a tuple of them.
    pub(super) fn first_dwords(&mut self) -> Option<u8> {
        match self.written(&mut { self.start }).ok()??.term {
            Term::Register(register) if register.is_vector() => Some(register.dwords),
            _ => None,
        }
    }

    /// Commas between operands are optional, as they are for llvm-mc.
    pub(super) fn read(
        &mut self,
        steps: &[Step],
        statement: &mut Statement,
    ) -> Result<(), Stop<'t>> {
        let mut cursor = self.start;
        let mut first_tried = 0;
        for (position, step) in steps.iter().enumerate() {
            if cursor.at_end() && step.is_optional() {
                continue;
            }
            let mut ahead = cursor;
            match self.step(step, &mut ahead, statement) {
                Ok(true) => {
                    ahead.eat(b',');
                    (cursor, first_tried) = (ahead, position + 1);
                }
                Ok(false) if step.is_optional() => {}
                Ok(false) => {
                    return Err(Stop::Expected { at: cursor, steps: first_tried..=position });
                }
                Err(reason) => return Err(Stop::Operand { at: cursor, reason }),
            }
        }
        if !cursor.at_end() {
            return Err(Stop::Expected { at: cursor, steps: first_tried..=steps.len() });
        }
        Ok(())
    }

    /// Whether the step's operand is at the cursor. If not, the cursor is left anywhere.
    pub(super) fn step(
        &mut self,
        step: &Step,
        cursor: &mut Cursor<'t>,
        statement: &mut Statement,
    ) -> Parsed<bool> {
        let (index, kind) = match step {
            Step::Token(token) => return Ok(cursor.eat_token(token)),
            Step::Operand { index, kind } => (*index, &**kind),
        };
        let plan = statement.plan;
        let slot = &plan.slots[index];
        let value = match kind {
            Kind::ExportSource(_) if cursor.eat_token("off") => Some(Value::Absent),
            Kind::Source(source) | Kind::ExportSource(source) => {
                self.plain_source(source, index, plan, cursor)?
            }
            Kind::SourceModifiers(style) => {
                return self.modified_source(*style, index, cursor, statement);
            }
            Kind::Literal(number) => self.literal(*number, cursor)?,
            Kind::Switch(name) => cursor.eat_switch(name).map(|is_on| Value::Number(is_on.into())),
            Kind::Named(named) if cursor.eat_key(&named.key) => {
                let range =
                    if named.is_mask() { i64::MIN..=i64::MAX } else { 0..=slot.carried.into() };
                Some(Value::Number(cursor.ranged(&named.key, range)? & slot.carried))
            }
            Kind::Choice(choice) if cursor.eat_key(choice.key) => {
                Some(Value::Number(cursor.choice(choice.key, choice.names)?))
            }
            Kind::PerSource(list) if cursor.eat_key(list.key) => {
                Some(Value::Number(cursor.packed_list(list.key, 1, 1..=4)?))
            }
            Kind::Symbolic(notation) => {
                (notation.read)(cursor, plan.operand_context(&self.tables.gpu))?.map(Value::Number)
            }
            Kind::Unknown => cursor
                .raw_field(&slot.name, slot.carried.into())?
                .map(|it| Value::Number(it as u32)),
            Kind::Named(_) | Kind::Choice(_) | Kind::PerSource(_) | Kind::Hidden => None,
        };
        Ok(value.map(|value| statement.operands[index] = value).is_some())
    }

    fn plain_source(
        &mut self,
        source: &Source,
        index: usize,
        plan: &Plan,
        cursor: &mut Cursor<'t>,
    ) -> Parsed<Option<Value>> {
        let gpu = &self.tables.gpu;
        // From gfx10, brackets around an image's addresses make them scattered, not a tuple.
        let is_bracketed = plan.index_of(Role::Address) == Some(index)
            && plan.has(Role::Dimension)
            && cursor.eat(b'[');
        let start = *cursor;
        let Some(written) = self.written(cursor)? else { return Ok(None) };
        let spelled = || start.until(*cursor);
        let term = match written.is_modified() {
            true => fold_modifiers(written, source, plan, gpu).map(Term::Number),
            false => Some(written.term),
        };
        let Some(term) = term else { return Ok(None) };
        let value = source
            .value(term, plan.slots[index].carried, gpu)
            .map_err(|fault| fault.about(spelled(), gpu))?;
        if source.constants == Constants::Inline
            && value.is_some_and(|value| value.literal().is_some())
        {
            return Err(Fault::NotInline.about(spelled(), gpu));
        }
        Ok(value.filter(|_| !is_bracketed || cursor.eat(b']')))
    }

    fn modified_source(
        &mut self,
        style: SourceModifiers,
        index: usize,
        cursor: &mut Cursor<'t>,
        statement: &mut Statement,
    ) -> Parsed<bool> {
        let (plan, gpu) = (statement.plan, &self.tables.gpu);
        let Some((Kind::Source(source), carried)) =
            plan.slots.get(index + 1).map(|slot| (&*slot.kind, slot.carried))
        else {
            return Ok(false);
        };
        let start = *cursor;
        let Some(written) = self.written(cursor)? else { return Ok(false) };
        let bits = match (style, written) {
            _ if !written.is_modified() => 0,
            (SourceModifiers::Float, Written { sext: false, neg, abs, .. }) => {
                (u32::from(neg) * modifier::NEG) | (u32::from(abs) * modifier::ABS)
            }
            (SourceModifiers::Integer, Written { sext: true, .. }) => modifier::sext(gpu.release),
            _ => return Ok(false),
        };
        let value = match (written.term, source.value(written.term, carried, gpu)) {
            // Before LLVM 20, llvm-mc looks for `vccz` and `execz`, which gfx11 dropped, only
            // where they stand bare.
            (Term::Register(register @ (Register::VCCZ | Register::EXECZ)), Err(_))
                if bits != 0 && source.takes_constants(carried) && gpu.release < 20 =>
            {
                Ok(Value::Register(register))
            }
            (_, Ok(None)) => return Ok(false),
            (_, Ok(Some(Value::Constant(Constant::Literal(_)))))
                if plan.traits.has_any([Trait::Dpp, Trait::Sdwa]) =>
            {
                Err(Fault::NotInline)
            }
            (Term::Number(Number::Integer(_)), Ok(Some(Value::Constant(Constant::Literal(_)))))
                if bits != 0 && source.number == NumberType::F64 =>
            {
                Err(Fault::Number(
                    "is ambiguous: a modifier cannot apply to an integer literal in a double",
                ))
            }
            // A long encoding has room for only the high half of a double.
            (
                Term::Number(Number::Float(_)),
                Ok(Some(Value::Constant(Constant::LongLiteral([_, high])))),
            ) if plan.size > 4 => Ok(Value::Constant(Constant::Literal(high))),
            (_, Ok(Some(value))) => Ok(value),
            (_, Err(fault)) => Err(fault),
        };
        statement.operands[index] = Value::Number(bits);
        statement.operands[index + 1] =
            value.map_err(|fault| fault.about(start.until(*cursor), gpu))?;
        Ok(true)
    }

    fn literal(
        &mut self,
        number_type: NumberType,
        cursor: &mut Cursor<'t>,
    ) -> Parsed<Option<Value>> {
        let start = *cursor;
        let Some(Written { term: Term::Number(number), neg: false, abs: false, sext: false }) =
            self.written(cursor)?
        else {
            return Ok(None);
        };
        match number_type.encode_literal(number, &self.tables.gpu) {
            Ok(literal) => Ok(Some(Value::Constant(literal))),
            Err(fault) => Err(format!("`{}` {fault}", start.until(*cursor))),
        }
    }

    fn written(&mut self, cursor: &mut Cursor<'t>) -> Parsed<Option<Written>> {
        let start = *cursor;
        if let Some(&(_, end, written)) =
            self.sources.iter().find(|(known, ..)| known.rest().len() == start.rest().len())
        {
            *cursor = end;
            return Ok(Some(written));
        }
        Ok(Written::read(cursor)?.inspect(|&written| self.sources.push((start, *cursor, written))))
    }
}

/// A 32-bit encoding has no bits for modifiers, but can apply them to a constant beforehand.
fn fold_modifiers(written: Written, source: &Source, plan: &Plan, gpu: &Gpu) -> Option<Number> {
    let Term::Number(number) = written.term else { return None };
    let is_short =
        plan.traits.has_any([Trait::Vop1, Trait::Vop2, Trait::Compare]) && !plan.has_literal_field;
    match (source.number, number) {
        _ if !is_short || source.constants != Constants::InlineOrLiteral => None,
        // Only SDWA has `sext`, and it does nothing to a constant.
        (NumberType::I16 | NumberType::I32, _) if written.sext => gpu.is(8..=10).then_some(number),
        _ if written.sext => None,
        (NumberType::F64, Number::Integer(_)) => None,
        (number_type, _) => {
            number_type.is_float().then(|| number_type.with_sign(number, written.abs, written.neg))
        }
    }
}
