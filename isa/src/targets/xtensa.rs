//! Xtensa differs from the defaults only in its name for llvm-mc.

use crate::conventions::Conventions;
use crate::target::Target;

pub(super) struct Xtensa;

impl Target for Xtensa {
    fn conventions(&self) -> Conventions {
        Conventions { triples: &[("xtensa", &[])], ..Conventions::DEFAULT }
    }
}
