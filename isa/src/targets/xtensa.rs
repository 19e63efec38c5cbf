//! Xtensa's assembly language.

use crate::conventions::Conventions;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::operands::Key::Name;
use crate::operands::OperandTable;
use crate::syntax::Line;
use crate::target::Target;

pub(super) struct Xtensa;

#[rustfmt::skip]
const NOTATIONS: OperandTable<&str> = OperandTable(&[
    (Name("brtarget|jumptarget"), ". {signed +4 sign pc+4}"),
    (Name("pcrel32call"), ". {signed *4 +4 sign word*4+4}"),
    (Name("L32Rtarget"), ". {*4 -262144}"),
    (Name("b4const"), "{-1/1/2/3/4/5/6/7/8/10/12/16/32/64/128/256}"),
    (Name("b4constu"), "{32768/65536/2/3/4/5/6/7/8/10/12/16/32/64/128/256}"),
    (Name("mem8"), "{3-0 AR}, {11-4}"),
    (Name("mem16"), "{3-0 AR}, {11-4 *2}"),
    (Name("mem32"), "{3-0 AR}, {11-4 *4}"),
    (Name("imm1_16"), "{+1}"),
    (Name("shimm1_31"), "{*-1 +32}"),
    (Name("imm8|imm8_sh8|imm12m"), "{signed}"),
    (Name("uimm4|uimm5"), "{unsigned}"),
]);

impl Target for Xtensa {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: &[19],
            defers_addresses: true,
            triples: &[("xtensa", &[])],
            ..Conventions::DEFAULT
        }
    }

    fn notations(&self) -> OperandTable<&'static str> {
        NOTATIONS
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Xtensa {
    /// llvm-mc leaves the distance of `l32r` for later, as it does a branch's.
    fn doubts_example(&self, instruction: Instruction, _: &Line, _: &Machine) -> bool {
        instruction.name() == "L32R"
    }
}
