//! LoongArch prints its registers by their ABI names.

use crate::compiler_tests::{CompilerTests, PlainTests};
use crate::conventions::{Conventions, RegisterNames};
use crate::manual_style::ManualStyle;
use crate::target::Target;

pub(super) struct LoongArch;

impl Target for LoongArch {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("loongarch64", &["64bit"]), ("loongarch32", &["32bit"])],
            default_cpus: &["la464"],
            register_prefix: "$",
            register_names: RegisterNames::AltName,
            ..Conventions::DEFAULT
        }
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for LoongArch {
    fn compiler_tests(&self) -> Option<&dyn CompilerTests> {
        Some(&PlainTests)
    }
}
