//! VE's assembly language, which prints registers by their alternative names.

use crate::conventions::{Conventions, RECENT_RELEASES, RegisterNames};
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::operands::Key::{All, MatchClass, Name, PrintMethod};
use crate::operands::OperandTable;
use crate::syntax::Line;
use crate::target::{Amendments, Target};

pub(super) struct Ve;

/// Integers have fewer conditions.
const AMENDMENTS: Amendments = Amendments {
    operands: &[(
        "BCFL*|BCFW*|BRCFL*|BRCFW*|CMOVL*|CMOVW*",
        "cond|cfw",
        "{af/gt/lt/ne/eq/ge/le/?/?/?/?/?/?/?/?/at}",
    )],
    ..Amendments::NONE
};

/// An address has a base, perhaps an index, and a displacement. A `z` in its name is no base.
#[rustfmt::skip]
const NOTATIONS: OperandTable<&str> = OperandTable(&[
    (Name("MEMrri"), "({#1 I64}, {#0 I64}) | {#2 signed}({#1 I64}, {#0 I64})"),
    (Name("MEMrii"), "(, {#0 I64}) | {#2 signed}(, {#0 I64}) | ({#1 signed}, {#0 I64}) | {#2 signed}({#1 signed}, {#0 I64})"),
    (Name("MEMzri"), "({#1 I64}){#0 ignored} | {#2 signed}({#1 I64}){#0 ignored}"),
    (Name("MEMzii"), "0{#0 ignored} | ({#1 signed}){#0 ignored} | {#2 signed}{#0 ignored} | {#2 signed}({#1 signed}){#0 ignored}"),
    (Name("MEMriASX"), "(, {#0 I64}) | {#1 signed}(, {#0 I64}) | ({#0 I64}) | {#1 signed}({#0 I64})"),
    (Name("MEMriRRM|MEMriHM"), "({#0 I64}) | {#1 signed}({#0 I64}) | (, {#0 I64}) | {#1 signed}(, {#0 I64})"),
    (All(&[MatchClass("MEMzi"), PrintMethod("printMemASOperandHM")]), "(){#0 ignored} | {#1 signed}(){#0 ignored}"),
    (MatchClass("MEMzi"), "{#1 signed}{#0 ignored}"),
    (MatchClass("MImm"), "({5-0}){6 1/0}"),
    (MatchClass("CCOp"), "{af/gt/lt/ne/eq/ge/le/num/nan/gtnan/ltnan/nenan/eqnan/genan/lenan/at}"),
    (MatchClass("RDOp"), "{/?/?/?/?/?/?/?/.rz/.rp/.rm/.rn/.ra}"),
    (MatchClass("Zero"), "0 | {printed}{unsigned}"),
    (MatchClass("UImm0to2"), "{0/1/2} | {printed}{unsigned}"),
    (MatchClass("UImm1"), "{0} | {printed}{unsigned}"),
    (MatchClass("UImm2"), "{1-0} | {printed}{unsigned}"),
    (MatchClass("UImm3"), "{2-0} | {printed}{unsigned}"),
    (MatchClass("UImm4"), "{3-0} | {printed}{unsigned}"),
    (MatchClass("UImm6"), "{5-0} | {printed}{unsigned}"),
    (Name("brtarget32"), "{signed pc}"),
]);

impl Target for Ve {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            triples: &[("ve", &[])],
            register_prefix: "%",
            register_names: RegisterNames::AltName,
            ..Conventions::DEFAULT
        }
    }

    fn notations(&self) -> OperandTable<&'static str> {
        NOTATIONS
    }

    fn amendments(&self) -> Amendments {
        AMENDMENTS
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Ve {
    /// llvm-mc reads no operands to compare in a branch that is always or never taken.
    fn doubts_example(&self, _: Instruction, text: &Line, _: &Machine) -> bool {
        ["braf", "brat"].iter().any(|it| text.as_str().starts_with(it))
    }
}
