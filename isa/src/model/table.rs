//! Typed indexes into the model's tables, and the table of strings.

use serde::{Deserialize, Serialize};

use super::stored::Pieces;

pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $visibility:vis $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        $visibility struct $name(u32);

        impl $name {
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Id for $name {
            fn new(index: usize) -> Self {
                Self(index as u32)
            }
        }
    )*};
}

ids! {
    /// An instruction of one [`Isa`](super::Isa).
    pub InstructionId,
    pub(crate) FeatureId,
    pub(crate) RegisterId,
    pub(crate) RegisterClassId,
    pub(crate) OperandKindId,
    /// A list of predicates that must all hold.
    pub(crate) RequirementId,
    pub(crate) PredicateId,
    pub(crate) OperandListId,
    pub(crate) LayoutId,
    pub(crate) OriginsId,
    pub(crate) StringId,
    pub(crate) ReadWriteId,
    pub(crate) ResourceId,
    pub(crate) SchedClassId,
    pub(crate) TestId,
}

/// Many strings in one allocation.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Strings(Pieces);

impl Strings {
    #[inline]
    pub(crate) fn get(&self, id: StringId) -> &str {
        str::from_utf8(self.0.get(id.index())).unwrap_or_default()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.0.len()).map(|index| self.get(StringId::new(index)))
    }
}

impl FromIterator<String> for Strings {
    fn from_iter<I: IntoIterator<Item = String>>(strings: I) -> Self {
        Strings(strings.into_iter().map(String::into_bytes).collect())
    }
}
