//! AVR stores its words as little-endian halves.

use crate::byte_order::ByteOrder::LittleUnits;
use crate::conventions::Conventions;
use crate::target::Target;

pub(super) struct Avr;

impl Target for Avr {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("avr", &[])],
            default_cpus: &["avr5"],
            byte_order: LittleUnits(2),
            ..Conventions::DEFAULT
        }
    }
}
