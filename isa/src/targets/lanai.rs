//! Lanai's assembly language.

use crate::byte_order::ByteOrder::Big;
use crate::conventions::{Conventions, RECENT_RELEASES};
use crate::grammar::Tables;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::operands::Key::{AnyRegister, Name, PrintMethod};
use crate::operands::{OperandTable, Registers, Site, Spell, spelled};
use crate::syntax::Line;
use crate::target::{Amendments, Target};

pub(super) struct Lanai;

/// An address with an offset of `$offset` bits. Two bits above that say whether the base changes
/// before or after, and a step of the data's `$size` has a spelling of its own.
macro_rules! address {
    ($base:literal, $mode:literal, $offset:literal, $size:literal, $minus_size:literal) => {
        concat!(
            "0[{",
            $base,
            " GPR}]{",
            $offset,
            " ignored} | 0[*{",
            $base,
            " GPR}] | 0[{",
            $base,
            " GPR}*]",
            " | [{",
            $base,
            " GPR}]",
            " | [++{",
            $base,
            " GPR}]{",
            $mode,
            " =3}{",
            $offset,
            " =",
            $size,
            "}",
            " | [--{",
            $base,
            " GPR}]{",
            $mode,
            " =3}{",
            $offset,
            " =",
            $minus_size,
            "}",
            " | [{",
            $base,
            " GPR}++]{",
            $mode,
            " =1}{",
            $offset,
            " =",
            $size,
            "}",
            " | [{",
            $base,
            " GPR}--]{",
            $mode,
            " =1}{",
            $offset,
            " =",
            $minus_size,
            "}",
            " | {",
            $offset,
            " signed}[{",
            $base,
            " GPR}]{",
            $mode,
            " =2}",
            " | {",
            $offset,
            " signed}[*{",
            $base,
            " GPR}]{",
            $mode,
            " =3}",
            " | {",
            $offset,
            " signed}[{",
            $base,
            " GPR}*]{",
            $mode,
            " =1}",
        )
    };
}

/// Two registers and an operation between them. The shifts have more bits to tell them apart.
macro_rules! computed {
    ($($before:literal $after:literal $index:literal),*) => {
        concat!($(
            " | [", $before, "{19-15 GPR}", $after, " {7-5 add/addc/sub/subb/and/or/xor}{4-0 ignored} ", $index, "]",
            " | [", $before, "{19-15 GPR}", $after, " sh{7-5 =7}{4 =1}{3 /a}{2-0 ignored} ", $index, "]",
            " | [", $before, "{19-15 GPR}", $after, " sh{7-5 =7}{3 /a}{2-0 ignored} ", $index, "]",
        )*)
    };
}

#[rustfmt::skip]
const NOTATIONS: OperandTable<&str> = OperandTable(&[
    (Name("MEMri"), address!("22-18", "17-16", "15-0", 4, -4)),
    (Name("MEMspls"), address!("16-12", "11-10", "9-0", 1, -1)),
    (Name("MEMrr"), concat!("[{19-15 GPR} add %r0]", computed!(
        "" "" "%r0{14-10 ignored}", "" "" "{14-10 GPR}{9-8 =2}", "*" "" "{14-10 GPR}{9-8 =3}", "" "*" "{14-10 GPR}{9-8 =1}"
    ))),
    (Name("MEMi"), "[{hex}]"),
    (PrintMethod("printCCOperand"), "{t/f/ugt=hi/ule=ls/ult=cc/uge=cs/ne/eq/vc/vs/pl/mi/ge/lt/gt/le}"),
    (PrintMethod("printPredicateOperand"), "{/.f/.ugt=.hi/.ule=.ls/.ult=.cc/.uge=.cs/.ne/.eq/.vc/.vs/.pl/.mi/.ge/.lt/.gt/.le}"),
    (Name("i32hi16"), "{*0x10000 hex}"),
    (Name("i32hi16and"), "{*0x10000 +0xffff hex}"),
    (Name("i32lo16and"), "{+0xffff0000 hex}"),
    (Name("immShift"), "{printed}{signed hex} | {signed}"),
    (Name("BrTarget"), "{hex address}"),
    (Name("i*"), "{hex}"),
]);

const OPERANDS: OperandTable<Spell> = OperandTable(&[(AnyRegister, |it| spelled(registers(it)?))]);

const AMENDMENTS: Amendments = Amendments {
    operands: &[("LDH*_RI|STH_RI", "src|dst", address!("16-12", "11-10", "9-0", 2, -2))],
    ..Amendments::NONE
};

impl Target for Lanai {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            triples: &[("lanai", &[])],
            byte_order: Big,
            register_prefix: "%",
            comment_markers: &["//", "!"],
            ..Conventions::DEFAULT
        }
    }

    fn notations(&self) -> OperandTable<&'static str> {
        NOTATIONS
    }

    fn tables(&self) -> Tables {
        Tables { late: "*_HI|SLI", ..Tables::EMPTY }
    }

    fn operands(&self) -> OperandTable<Spell> {
        OPERANDS
    }

    fn amendments(&self) -> Amendments {
        AMENDMENTS
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Lanai {
    /// llvm-mc takes the condition `f` for the flag of that name, and gives a small address another
    /// encoding.
    fn doubts_example(&self, instruction: Instruction, text: &Line, _: &Machine) -> bool {
        text.as_str().contains(".f.f")
            || matches!(instruction.name(), "BRIND_CCA" | "LDADDR" | "STADDR")
    }
}

/// The records number no register. One with a role, such as `sp`, has the numbered one as its part.
fn registers(site: Site) -> Option<Registers> {
    let isa = site.machine.isa();
    site.numbered_registers(|register| {
        let plain = register.sub_registers.first().map_or(register, |&it| isa.register(it));
        let role = isa
            .registers
            .iter()
            .find(|it| it.sub_registers.iter().any(|&it| isa.register(it).name == plain.name));
        let names = role.into_iter().chain([plain]).map(|it| it.asm_name.clone());
        (plain.name.trim_start_matches('R').parse().unwrap_or(0), names.collect())
    })
}
