//! VE prints its registers by their alternative names.

use crate::conventions::{Conventions, RegisterNames};
use crate::target::Target;

pub(super) struct Ve;

impl Target for Ve {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("ve", &[])],
            register_prefix: "%",
            register_names: RegisterNames::AltName,
            ..Conventions::DEFAULT
        }
    }
}
