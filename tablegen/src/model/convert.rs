//! Making a value fit a type.

use super::{Form, Model, Term, Type};
use crate::diagnostic::Result;
use crate::dialect::Switch;
use crate::operator::Operator;

impl Model {
    /// The value as a field of type `ty` holds it: cast, and with its bits spelled out.
    #[inline]
    pub(crate) fn field_form(&mut self, value: Term, ty: Type) -> Result<Option<Term>> {
        let Some(value) = self.cast(value, ty)? else { return Ok(None) };
        match ty.width() {
            Some(width) if !self.is_bits(value) => self.bit_slice(value, 0, width).map(Some),
            _ => Ok(Some(value)),
        }
    }

    /// Converts now if it can, and otherwise leaves a `!cast` for later if the types allow one.
    #[inline]
    pub(crate) fn cast(&mut self, value: Term, ty: Type) -> Result<Option<Term>> {
        let own = self.type_of(value);
        if own == Type::NONE || self.is_a(own, ty) {
            return Ok(Some(value));
        }
        match self.convert(value, ty)? {
            None if self.converts(own, ty) => {
                self.make(Form::Operation(Operator::Cast), ty, &[value]).map(Some)
            }
            converted => Ok(converted),
        }
    }

    /// The value as a `ty`, if it can be one as it stands.
    pub(crate) fn convert(&mut self, value: Term, ty: Type) -> Result<Option<Term>> {
        let own = self.type_of(value);
        if own == ty || own == Type::NONE {
            return Ok(Some(value));
        }
        if own.is_number() {
            return self.convert_number(value, own, ty);
        }
        if let Some(text) = value.as_text() {
            let is_converted = ty.is_text() && !self.has(Switch::CodeIsString);
            let spelling = if ty == Type::CODE { Term::code } else { Term::string };
            return Ok(is_converted.then(|| spelling(text)));
        }
        match (self.terms.list(value), self.types.element(ty)) {
            (Some(_), Some(element)) => self.convert_items(value, ty, element),
            _ => Ok(self.is_a(own, ty).then_some(value)),
        }
    }

    fn convert_number(&mut self, value: Term, own: Type, ty: Type) -> Result<Option<Term>> {
        let number = self.number(value);
        Ok(Some(match (number, ty.width()) {
            (Some(number), _) if ty == Type::INT => self.int(number)?,
            (Some(number @ (0 | 1)), _) if ty == Type::BIT && own == Type::INT => {
                Term::bit(number == 1)
            }
            _ if ty == Type::BIT && own == Type::bits(1) && self.is_bits(value) => {
                self.bit_of(value, 0)?
            }
            (_, Some(1)) if own == Type::BIT => self.bit_slice(value, 0, 1)?,
            (Some(number), Some(width)) if own == Type::INT && fits(number, width) => {
                self.bit_slice(value, 0, width)?
            }
            _ => return Ok(None),
        }))
    }

    /// A list whose items all stay as they are keeps its type too.
    fn convert_items(&mut self, list: Term, ty: Type, element: Type) -> Result<Option<Term>> {
        let mut items = self.terms.copy_operands(list);
        self.work += items.len();
        for item in &mut items {
            let Some(converted) = self.convert(*item, element)? else { return Ok(None) };
            *item = converted;
        }
        if *items == *self.terms.operands(list) {
            return Ok(Some(list));
        }
        self.make(Form::List, ty, &items).map(Some)
    }

    /// Whether the value can be a default: it has no `?` that a list or `bits` spells out, and is
    /// none of the few operations that llvm-tblgen does not take for one.
    pub(crate) fn is_complete(&self, value: Term) -> bool {
        use Operator::*;
        match self.terms.form(value) {
            Some(Form::List) if !self.has(Switch::IncompleteLists) => true,
            Some(
                Form::Bits
                | Form::List
                | Form::Operation(
                    Dag | Filter | Find | Foreach | If | Range | SetDagArg | SetDagName | Subst
                    | Substr,
                ),
            ) => self.terms.operands(value).iter().all(|&part| self.is_complete(part)),
            Some(Form::Operation(Cond)) => {
                let arms = self.terms.operands(value).as_chunks().0;
                arms.iter().all(|&[condition, value]| {
                    let is_usable = value.is_concrete()
                        || self.has(Switch::OpenCondDefault) && self.is_complete(value);
                    self.is_complete(condition) && is_usable
                })
            }
            Some(Form::Operation(Exists | Foldl | Instances | IsA)) => false,
            _ => value != Term::UNSET,
        }
    }
}

/// Whether a number fits `width` bits, signed or not.
fn fits(number: i64, width: u32) -> bool {
    width >= 64 || number >> width == 0 || number >> width.checked_sub(1).unwrap_or(63) == -1
}
