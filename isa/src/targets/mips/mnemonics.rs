//! The aliases, macros and rules that the records leave to C++.

use crate::grammar::Rule::{Decodes, Encodes, Orders};
use crate::grammar::{Idiom, Tables};
use crate::operands::{Immediate, spelled};
use crate::target::Amendments;

pub(super) const AMENDMENTS: Amendments = Amendments {
    operands: &[
        ("LBU16_MM", "addr", "-1({6-4 GPRMM16}){3-0 =15} | {3-0}({6-4 GPRMM16})"),
        ("LDC1|SDC1|LDC1_MM_D32|SDC1_MM_D32", "rt", "{AFGR64} | {printed}{FGR64}"),
        ("JALX_MM", "target", "{*4 region*4}"),
    ],
    aliases: &[
        ("b $offset", "BEQ|BEQ_MM ZERO, ZERO, $offset", 1),
        // The records give these two the operand of the full-size branch, which counts otherwise.
        ("bc1f $offset", "BC1F_MM FCC0, $offset", 2),
        ("bc1t $offset", "BC1T_MM FCC0, $offset", 2),
        ("beqz $rs, $offset", "BEQ|BEQ_MM $rs, ZERO, $offset", 1),
        ("bnez $rs, $offset", "BNE|BNE_MM $rs, ZERO, $offset", 1),
        ("bal $offset", "BGEZAL ZERO, $offset", 1),
        ("bc1t $offset", "BC1T FCC0, $offset", 1),
        ("bc1f $offset", "BC1F FCC0, $offset", 1),
        ("jr $rs", "JALR ZERO, $rs", 1),
        ("jalr $rs", "JALR RA, $rs", 1),
        ("jr $rs", "JALR64 ZERO_64, $rs", 1),
        ("jalr $rs", "JALR64 RA_64, $rs", 1),
        ("not $rd, $rs", "NOR|NOR_MM|NOR_MMR6 $rd, $rs, ZERO", 1),
        ("dext $rt, $rs, $pos, $size", "DEXTM|DEXTU $rt, $rs, $pos, $size", 1),
        ("dins $rt, $rs, $pos, $size", "DINSM|DINSU $rt, $rs, $pos, $size", 1),
        ("move $rd, $rs", "OR|ADDu $rd, $rs, ZERO", 1),
    ],
};

pub(super) const TABLES: Tables = Tables {
    macros: &[
        (
            "LoadImm32",
            &[
                "(($1 + 0x8000) & 0xffffffff) < 0x10000 => addiu $0, $$0, $1 & 0xffff",
                "($1 >> 16) == 0 => ori $0, $$0, $1",
                "($1 & 0xffff) == 0 => lui $0, $1 >> 16 & 0xffff",
                "lui $0, $1 >> 16 & 0xffff; ori $0, $0, $1 & 0xffff",
            ],
        ),
        ("JalOneReg", &["jalr $0"]),
        ("JalTwoReg", &["jalr $0, $1"]),
    ],
    idioms: &[
        ("DSLL32", &[LONG_SHIFT]),
        ("DSRL32", &[Idiom { asm_string: "dsrl $rd, $rt, $n", ..LONG_SHIFT }]),
        ("DSRA32", &[Idiom { asm_string: "dsra $rd, $rt, $n", ..LONG_SHIFT }]),
        ("DROTR32", &[Idiom { asm_string: "drotr $rd, $rt, $n", ..LONG_SHIFT }]),
    ],
    // Release 6 tells several branches with one opcode apart by their registers.
    rules: &[
        ("BEQC|BNEC|BEQC64|BNEC64", Decodes(|it| 0 < it[0] && it[0] < it[1])),
        ("BEQC|BNEC|BEQC64|BNEC64", Orders(|it| it[0] < it[1])),
        ("BOVC|BNVC", Decodes(|it| it[0] >= it[1])),
        ("BOVC|BNVC", Orders(|it| it[0] >= it[1])),
        ("BGEC*|BLTC*|BGEUC*|BLTUC*", Decodes(are_distinct)),
        (
            "BEQC*|BNEC*|BGEC*|BLTC*|BGEUC*|BLTUC*",
            Encodes(are_distinct, "the registers must differ, and not be `$zero`"),
        ),
        ("B*ZC|B*ZC64|B*ZALC", Decodes(|it| it[0] != 0)),
        ("B*ZC|B*ZC64|B*ZALC", Encodes(|it| it[0] != 0, "the register must not be `$zero`")),
        ("JALR_HB|JALR_HB64", Encodes(|it| it[0] != it[1], "the registers must differ")),
        ("LWP_MM", Encodes(|it| it[0] != it[1] >> 16, "the base must not be the first register")),
        ("LWP_MM|SWP_MM", Encodes(|it| it[0] != 31, "no register follows `$ra`")),
        ("DEXTM|DEXTU", Encodes(|it| it[2] + it[3] < 32, "the bits must end within the register")),
    ],
    ..Tables::EMPTY
};

/// The field of a shift by 32 or more holds the rest, so the number's own bit 5 is dropped.
const LONG_SHIFT: Idiom = Idiom {
    asm_string: "dsll $rd, $rt, $n",
    operands: &[
        ("rd", 0, None),
        ("rt", 1, None),
        ("n", 2, Some(|_| spelled(Immediate::between(32, 63)))),
    ],
    to_written: |_, _| false,
    to_record: |_, _| Ok(()),
};

fn are_distinct(registers: &[u64]) -> bool {
    registers[0] != 0 && registers[1] != 0 && registers[0] != registers[1]
}
