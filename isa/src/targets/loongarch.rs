//! LoongArch prints its registers by their ABI names.

use crate::conventions::{Conventions, RegisterNames};
use crate::target::Target;

pub(super) struct LoongArch;

impl Target for LoongArch {
    fn conventions(&self) -> Conventions {
        Conventions {
            default_cpus: &["la464"],
            register_prefix: "$",
            register_names: RegisterNames::AltName,
            ..Conventions::DEFAULT
        }
    }
}
