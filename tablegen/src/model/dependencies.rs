//! What a term is still waiting for.

use std::ops::BitOr;

/// The kinds of substitution that can change a term.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Dependencies(pub(super) u8);

impl Dependencies {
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

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Dependencies {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
