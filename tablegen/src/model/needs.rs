//! What a term is still waiting for.

use std::ops::BitOr;

use super::{Form, Model, Term, TermList, Type};
use crate::dialect::Switch;
use crate::operator::Operator;

/// The kinds of substitution that can change a term.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Needs(u8);

impl Needs {
    pub(crate) const CLASS_ARGUMENT: Self = Self(1);
    pub(crate) const MULTICLASS_ARGUMENT: Self = Self(1 << 1);
    pub(crate) const LOOP_VARIABLE: Self = Self(1 << 2);
    pub(crate) const FIELD: Self = Self(1 << 3);
    /// A variable of `!foreach`, `!filter` or `!foldl`.
    pub(crate) const BOUND_VARIABLE: Self = Self(1 << 4);
    pub(crate) const ANONYMOUS_NAME: Self = Self(1 << 5);
    /// A record's name that is looked up once more when the record being built is finished.
    pub(crate) const LOOKUP: Self = Self(1 << 6);
    /// A short circuit, which any substitution takes.
    pub(crate) const ANYTHING: Self = Self(1 << 7);
    pub(crate) const VARIABLES: Self = Self((1 << 6) - 1);

    pub(super) fn as_operand(self) -> Term {
        Term::count(self.0.into())
    }

    pub(crate) fn of_variable(operands: &[Term]) -> Self {
        Self(operands[2].as_count() as u8)
    }

    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Needs {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Model {
    /// What a node needs, given what its operands need.
    pub(super) fn own_needs(
        &mut self,
        form: Form,
        ty: Type,
        operands: &[Term],
        inherited: Needs,
    ) -> Needs {
        let Form::Operation(operator) = form else {
            return match form {
                Form::Variable => Needs::of_variable(operands),
                Form::AnonymousName => Needs::ANONYMOUS_NAME,
                _ => inherited,
            };
        };
        match operator {
            Operator::Cast if self.types.classes(ty).is_some() => inherited | Needs::LOOKUP,
            Operator::Exists | Operator::Instances => inherited | Needs::LOOKUP,
            Operator::And | Operator::Or if self.short_circuit(operator, operands[0]).is_some() => {
                inherited | Needs::ANYTHING
            }
            Operator::Foreach | Operator::Filter | Operator::Foldl
                if !self.has_outer_bound_variable(form, operands, &mut TermList::new()) =>
            {
                Needs(inherited.0 & !Needs::BOUND_VARIABLE.0)
            }
            _ => inherited,
        }
    }

    /// The result of `!and` or `!or`, if its left operand decides it.
    pub(crate) fn short_circuit(&self, operator: Operator, left: Term) -> Option<i64> {
        let deciding = if operator == Operator::And { 0 } else { -1 };
        self.number(left).filter(|&left| left == deciding && self.has(Switch::ShortCircuit))
    }

    fn has_outer_bound_variable(
        &mut self,
        form: Form,
        operands: &[Term],
        declared: &mut TermList,
    ) -> bool {
        if form == Form::Variable {
            return !declared.contains(&operands[0]);
        }
        self.work += operands.len();
        let outside = declared.len();
        let is_found = operands.iter().enumerate().any(|(index, &operand)| {
            if index + 1 == operands.len() {
                declared.extend_from_slice(form.declared_names(operands));
            }
            self.terms.needs(operand).meets(Needs::BOUND_VARIABLE) && {
                let inner = self.terms.copy_operands(operand);
                self.has_outer_bound_variable(self.terms.node(operand).form, &inner, declared)
            }
        });
        declared.truncate(outside);
        is_found
    }
}
