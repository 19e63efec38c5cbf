//! VE prints its registers by their alternative names.

use crate::conventions::{Conventions, RegisterNames};
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::syntax::Line;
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

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Ve {
    /// Only the assembler's C++ knows that an operand of the kind `zero` must be 0.
    fn doubts_example(&self, instruction: Instruction, text: &Line, _: &Machine) -> bool {
        let kinds = instruction.operands().iter().map(|it| instruction.isa().operand_kind(it.kind));
        kinds
            .enumerate()
            .any(|(index, kind)| kind.name == "zero" && text.operand_text(index) != Some("0"))
    }
}
