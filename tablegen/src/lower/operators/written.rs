//! Checking the operands of an operator as it is written.
//!
//! llvm-tblgen is strict with some operators and lax with others, and the types that it works out
//! decide later conversions. So each operator has exactly its rule, however odd.

use crate::diagnostic::{Result, fail};
use crate::dialect::Switch;
use crate::lower::Lowerer;
use crate::model::{Model, Term, TermList, Type};
use crate::operator::Operator;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Name, TypeExpr, TypeExprKind};

/// An operator in the source, on its way to being a term.
pub(super) struct WrittenCall<'a> {
    pub(super) lowerer: &'a mut Lowerer,
    pub(super) operator: Operator,
    pub(super) type_argument: Option<&'a TypeExpr<'a>>,
    pub(super) operands: &'a [Expr<'a>],
    /// The type that its context wants, if that says.
    pub(super) expected: Option<Type>,
    pub(super) span: Span,
}

/// What an operand must be.
#[derive(Clone, Copy)]
pub(super) enum Want {
    Anything,
    /// Anything but `?`.
    Typed,
    /// Something that has a common type with this one, which the operand is told to expect.
    Like(Type),
    /// Exactly one of these types. [`Type::NONE`] admits `?`.
    OneOf(&'static [Type]),
    List,
    ListOrUnset,
    /// A list, a string or a dag.
    Sized,
    /// A number or a string.
    Ordered,
    /// A number, a string or a record.
    Comparable,
}

pub(super) const LIKE_DAG: Want = Want::Like(Type::DAG);
pub(super) const LIKE_INT: Want = Want::Like(Type::INT);
pub(super) const LIKE_RECORD: Want = Want::Like(Type::ANY_RECORD);
pub(super) const LIKE_STRING: Want = Want::Like(Type::STRING);
pub(super) const INT: Want = Want::OneOf(&[Type::INT]);
pub(super) const STRING: Want = Want::OneOf(&[Type::STRING]);
pub(super) const INT_OR_UNSET: Want = Want::OneOf(&[Type::INT, Type::NONE]);
pub(super) const STRING_OR_UNSET: Want = Want::OneOf(&[Type::STRING, Type::NONE]);
pub(super) const DAG_KEY: Want = Want::OneOf(&[Type::INT, Type::STRING]);

/// An operator that takes `wants` and gives a `ty`, whatever its context expects.
pub(super) fn plain(written: &mut WrittenCall, wants: &[Want], ty: Type) -> Result<Term> {
    let operands = written.all_operands(wants)?;
    written.finish(ty, &operands)
}

/// A binary operator, or a chain of them, whose `ty` must suit its context.
pub(super) fn chained(written: &mut WrittenCall, wants: &[Want], ty: Type) -> Result<Term> {
    written.require_expected(ty)?;
    let operands = written.all_operands(wants)?;
    written.finish_chain(ty, operands)
}

impl WrittenCall<'_> {
    pub(super) fn model(&mut self) -> &mut Model {
        &mut self.lowerer.engine.model
    }

    pub(super) fn type_of(&self, term: Term) -> Type {
        self.lowerer.type_of(term)
    }

    /// The type of the items, if the term is a list.
    pub(super) fn element_of(&self, term: Term) -> Option<Type> {
        self.lowerer.engine.model.element_of(term)
    }

    /// The type in `< >`, or that of any record if none is written.
    pub(super) fn given_type(&mut self) -> Result<Type> {
        let Some(given) = self.type_argument else { return Ok(Type::ANY_RECORD) };
        if matches!(given.kind, TypeExprKind::Code) && self.model().has(Switch::CodeIsString) {
            fail!(given.span, "operators take `string`, not `code`");
        }
        self.lowerer.ty(given)
    }

    pub(super) fn operand(&mut self, index: usize, want: Want) -> Result<Term> {
        let (expr, name) = (&self.operands[index], self.operator.name());
        let expected = if let Want::Like(ty) = want { Some(ty) } else { None };
        let value = self.lowerer.value(expr, expected)?;
        let model = self.model();
        let ty = model.type_of(value);
        let Some(wanted) = want.unmet_by(ty, model) else { return Ok(value) };
        let (ty, value) = (model.type_name(ty), model.excerpt(value));
        fail!(expr.span, "`!{name}` needs {wanted} here, not the `{ty}` value `{value}`")
    }

    /// The last of `wants` holds for all further operands.
    pub(super) fn all_operands(&mut self, wants: &[Want]) -> Result<TermList> {
        let mut terms = TermList::new();
        for index in 0..self.operands.len() {
            terms.push(self.operand(index, wants[index.min(wants.len() - 1)])?);
        }
        Ok(terms)
    }

    /// An operand that is the name of a new variable.
    pub(super) fn declared_name(&self, index: usize) -> Result<Name> {
        let Expr { kind, span } = self.operands[index];
        match kind {
            ExprKind::Identifier(text) => Ok(Name { text, span }),
            _ => fail!(span, "expected the name of a new variable"),
        }
    }

    pub(super) fn require_expected(&self, ty: Type) -> Result<()> {
        let (model, name) = (&self.lowerer.engine.model, self.operator.name());
        if let Some(expected) = self.expected.filter(|&expected| !model.converts(ty, expected)) {
            let (expected, ty) = (model.type_name(expected), model.type_name(ty));
            fail!(self.span, "expected a `{expected}`, but `!{name}` gives a `{ty}`");
        }
        Ok(())
    }

    pub(super) fn finish(&mut self, ty: Type, operands: &[Term]) -> Result<Term> {
        self.lowerer.operate(self.operator, ty, operands, self.span)
    }

    /// More than two operands group from the right.
    pub(super) fn finish_chain(&mut self, ty: Type, mut operands: TermList) -> Result<Term> {
        let last = operands.pop().unwrap_or_default();
        operands.into_iter().try_rfold(last, |right, left| self.finish(ty, &[left, right]))
    }
}

impl Want {
    /// What is wanted, in words, if a `ty` will not do.
    fn unmet_by(self, ty: Type, model: &mut Model) -> Option<String> {
        let is_list = model.types.element(ty).is_some();
        let is_ordered = ty.is_number() || ty.is_text();
        Some(match self {
            Self::Typed if ty == Type::NONE => "a value with a type".to_owned(),
            Self::Like(wanted) if model.common_type(wanted, ty).is_none() => {
                format!("a `{}`", model.type_name(wanted))
            }
            Self::OneOf(types) if !types.contains(&ty) => {
                let names = types.iter().map(|&ty| format!("`{}`", model.type_name(ty)));
                names.collect::<Vec<String>>().join(" or ")
            }
            Self::List if !is_list => "a list".to_owned(),
            Self::ListOrUnset if !is_list && ty != Type::NONE => "a list or `?`".to_owned(),
            Self::Sized if !is_list && !ty.is_text() && ty != Type::DAG => {
                "a list, a string or a dag".to_owned()
            }
            Self::Ordered if !is_ordered => "a number or a string".to_owned(),
            Self::Comparable if !is_ordered && model.types.classes(ty).is_none() => {
                "a number, a string or a record".to_owned()
            }
            _ => return None,
        })
    }
}
