//! LoongArch's assembly language, which prints registers by their ABI names.

use crate::compiler_tests::{CompilerTests, PlainTests};
use crate::conventions::{Conventions, RECENT_RELEASES, RegisterNames};
use crate::grammar::Rule::Encodes;
use crate::grammar::Tables;
use crate::manual_style::ManualStyle;
use crate::operands::Key::{DecoderMethod, MatchClass, Name, PrintMethod};
use crate::operands::{OperandTable, Spell, written};
use crate::target::Target;

pub(super) struct LoongArch;

#[rustfmt::skip]
const NOTATIONS: OperandTable<&str> = OperandTable(&[
    (PrintMethod("printAtomicMemOp"), "{GPR} | {GPR}, 0"),
    (Name("simm16_lsl2_br|simm21_lsl2|simm26_*"), "{signed *4 pc*4}"),
    (Name("uimm2_plus1"), "{+1}"),
    (MatchClass("SImm*"), "{signed}"),
]);

const OPERANDS: OperandTable<Spell> = OperandTable(&[(DecoderMethod("decodeSImmOperand"), |it| {
    let shift = it.decoder_argument(1).filter(|_| {
        it.kind.operand_type != "OPERAND_PCREL"
            && !it.kind.name.contains("_br")
            && it.width() < Some(17)
    })?;
    written(it, &format!("{{signed *{}}}", 1 << (shift & 15)))
})]);

const LOAD_WORD: &[&str] = &[
    "($1 & 0xfffff000) == 0 => ori $0, $$zero, $1 & 0xfff",
    "($1 & 0xfffff800) == 0xfffff800 => addi.w $0, $$zero, ($1 & 0xfff) - 0x1000",
    "($1 & 0xfff) == 0 => lu12i.w $0, ($1 >> 12 & 0xfffff ^ 0x80000) - 0x80000",
    "lu12i.w $0, ($1 >> 12 & 0xfffff ^ 0x80000) - 0x80000; ori $0, $0, $1 & 0xfff",
];

const TABLES: Tables = Tables {
    macros: &[
        ("PseudoLI_W", LOAD_WORD),
        ("PseudoLI_D", &["-0x80000000 <= $1 && $1 < 0x80000000 => li.w $0, $1"]),
        ("PseudoVREPLI_B", &["vldi $0, $1 & 0x3ff"]),
        ("PseudoVREPLI_H", &["vldi $0, $1 & 0x3ff | 0x400"]),
        ("PseudoVREPLI_W", &["vldi $0, $1 & 0x3ff | 0x800"]),
        ("PseudoVREPLI_D", &["vldi $0, $1 & 0x3ff | 0xc00"]),
        ("PseudoXVREPLI_B", &["xvldi $0, $1 & 0x3ff"]),
        ("PseudoXVREPLI_H", &["xvldi $0, $1 & 0x3ff | 0x400"]),
        ("PseudoXVREPLI_W", &["xvldi $0, $1 & 0x3ff | 0x800"]),
        ("PseudoXVREPLI_D", &["xvldi $0, $1 & 0x3ff | 0xc00"]),
    ],
    rules: &[
        (
            "AM*",
            Encodes(
                |it| it[0] == 0 || !it[1..3].contains(&it[0]),
                "the destination must differ from the other registers",
            ),
        ),
        ("CSRXCHG|GCSRXCHG", Encodes(|it| it[1] > 1, "the mask must not be `$zero` or `$ra`")),
        (
            "BSTRINS_*|BSTRPICK_*",
            Encodes(|it| it[2] >= it[3], "the highest bit must not be below the lowest"),
        ),
    ],
    ..Tables::EMPTY
};

impl Target for LoongArch {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            triples: &[("loongarch64", &["64bit"]), ("loongarch32", &["32bit"])],
            default_cpus: &["la464"],
            register_prefix: "$",
            register_names: RegisterNames::AltName,
            ..Conventions::DEFAULT
        }
    }

    fn notations(&self) -> OperandTable<&'static str> {
        NOTATIONS
    }

    fn operands(&self) -> OperandTable<Spell> {
        OPERANDS
    }

    fn tables(&self) -> Tables {
        TABLES
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for LoongArch {
    fn compiler_tests(&self) -> Option<&dyn CompilerTests> {
        Some(&PlainTests)
    }
}
