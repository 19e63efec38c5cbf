//! The types column of the table in `crate::operator`: what each operator takes and gives.

mod choice;
mod dag;
mod list;
mod record;
mod string;
mod written;

use self::written::Want::{Anything, Comparable, Ordered, Sized};
use self::written::{
    DAG_KEY, LIKE_DAG, LIKE_INT, LIKE_RECORD, LIKE_STRING, STRING, STRING_OR_UNSET, WrittenCall,
    chained, plain,
};
use super::Lowerer;
use crate::diagnostic::Result;
use crate::model::{Term, Type};
use crate::operator::{Operator, with_operators};
use crate::source::Span;
use crate::syntax::ast::{Expr, TypeExpr};

impl Lowerer {
    /// `!operator<type_argument>(operands)`
    pub(super) fn operation(
        &mut self,
        operator: Operator,
        type_argument: Option<&TypeExpr>,
        operands: &[Expr],
        expected: Option<Type>,
        span: Span,
    ) -> Result<Term> {
        lower(&mut WrittenCall { lowerer: self, operator, type_argument, operands, expected, span })
    }
}

macro_rules! dispatch {
    ($(
        $variant:ident $name:literal $(<$type_argument:ident>)? ($($arity:tt)*) since $release:literal:
        $($types:ident)::+ ($($argument:expr),*) => $meaning:expr;
    )*) => {
        fn lower(written: &mut WrittenCall) -> Result<Term> {
            match written.operator {
                $(Operator::$variant => $($types)::+(written, $($argument),*),)*
            }
        }
    };
}
with_operators!(dispatch);
