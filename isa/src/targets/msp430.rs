//! MSP430 marks its immediates with `#`.

use crate::conventions::Conventions;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::syntax::Line;
use crate::target::Target;

pub(super) struct Msp430;

impl Target for Msp430 {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("msp430", &[])],
            immediate_prefix: "#",
            comment_markers: &["//", ";"],
            ..Conventions::DEFAULT
        }
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Msp430 {
    /// The assembler takes these constants from a register, in a shorter instruction.
    fn doubts_example(&self, _: Instruction, text: &Line, _: &Machine) -> bool {
        text.as_str()
            .split([' ', '\t', ','])
            .any(|word| ["#0", "#1", "#2", "#4", "#8"].contains(&word))
    }
}
