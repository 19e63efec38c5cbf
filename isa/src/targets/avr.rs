//! AVR stores its words as little-endian halves.

use crate::byte_order::ByteOrder::LittleUnits;
use crate::conventions::Conventions;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::syntax::Line;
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

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Avr {
    /// The smallest CPUs have only the upper 16 registers.
    fn doubts_example(&self, _: Instruction, text: &Line, machine: &Machine) -> bool {
        let mut registers = text
            .as_str()
            .split([' ', '\t', ','])
            .filter_map(|it| it.strip_prefix('r')?.parse::<u8>().ok());
        registers.any(|number| number < 16) && machine.has("tinyencoding")
    }
}
