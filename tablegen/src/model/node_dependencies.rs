//! Works out what a new node depends on, from its form and its operands.

use super::{Dependencies, Form, Model, Term, TermList, Type};
use crate::dialect::Switch;
use crate::operator::Operator;

impl Model {
    /// `inherited` is what the node's operands depend on.
    pub(super) fn own_dependencies(
        &mut self,
        form: Form,
        ty: Type,
        operands: &[Term],
        inherited: Dependencies,
    ) -> Dependencies {
        let Form::Operation(operator) = form else {
            return match form {
                Form::Variable => Dependencies::of_variable(operands),
                Form::AnonymousName => Dependencies::ANONYMOUS_NAME,
                _ => inherited,
            };
        };
        match operator {
            Operator::Cast if self.types.classes(ty).is_some() => inherited | Dependencies::LOOKUP,
            Operator::Exists | Operator::Instances => inherited | Dependencies::LOOKUP,
            Operator::And | Operator::Or if self.short_circuit(operator, operands[0]).is_some() => {
                inherited | Dependencies::ANYTHING
            }
            Operator::Foreach | Operator::Filter | Operator::Foldl
                if !self.has_outer_bound_variable(form, operands, &mut TermList::new()) =>
            {
                inherited.without(Dependencies::BOUND_VARIABLE)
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
            self.terms.dependencies(operand).meets(Dependencies::BOUND_VARIABLE) && {
                let inner = self.terms.copy_operands(operand);
                self.has_outer_bound_variable(self.terms.node(operand).form, &inner, declared)
            }
        });
        declared.truncate(outside);
        is_found
    }
}
