//! C-SKY stores its words as little-endian halves.

use crate::byte_order::ByteOrder::LittleUnits;
use crate::conventions::{Conventions, RegisterNames};
use crate::target::Target;

pub(super) struct Csky;

impl Target for Csky {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("csky", &[])],
            byte_order: LittleUnits(2),
            register_names: RegisterNames::AltName,
            ..Conventions::DEFAULT
        }
    }
}
