//! M68k builds its instructions from big-endian halves.

use crate::byte_order::ByteOrder::BigUnits;
use crate::conventions::Conventions;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::syntax::Line;
use crate::target::Target;

pub(super) struct M68k;

impl Target for M68k {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("m68k", &[])],
            byte_order: BigUnits(2),
            immediate_prefix: "#",
            register_prefix: "%",
            comment_markers: &["//", ";"],
            ..Conventions::DEFAULT
        }
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for M68k {
    /// The C++ numbers the floating-point control registers otherwise than their records do.
    fn doubts_example(&self, instruction: Instruction, _: &Line, _: &Machine) -> bool {
        instruction.register_classes().any(|class| matches!(class, "FPCSC" | "FPIC"))
    }
}
