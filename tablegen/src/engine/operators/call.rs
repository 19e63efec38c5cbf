//! What the meaning of an operator is given, and what it gives.

use crate::diagnostic::Result;
use crate::engine::Within;
use crate::model::{Term, Type};
use crate::operator::Operator;

/// An operator with its operands, as far as they are evaluated.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub(crate) operator: Operator,
    /// The type of the result.
    pub(crate) ty: Type,
    pub(crate) operands: &'a [Term],
    pub(crate) within: Within,
}

/// A node's value, or `None` while its operands are not far enough along.
pub(crate) type Fold = Result<Option<Term>>;

/// Gives up on a fold unless the pattern matches.
macro_rules! known {
    ($pattern:pat = $value:expr) => {
        let $pattern = $value else { return Ok(None) };
    };
}
pub(crate) use known;

impl Call<'_> {
    /// The first `N` operands, with `?` for any that it does not have.
    #[inline]
    pub(super) fn operands<const N: usize>(self) -> [Term; N] {
        std::array::from_fn(|index| self.operands.get(index).copied().unwrap_or(Term::UNSET))
    }
}
