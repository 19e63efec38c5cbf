//! The extended mnemonics that the records leave to C++.

use crate::grammar::{Idiom, Subject, Tables};
use crate::operands::Value;
use crate::target::Amendments;

pub(super) const AMENDMENTS: Amendments = Amendments {
    operands: &[],
    aliases: &[
        ("dcbt $address", "DCBT 0, $address", 2),
        ("dcbtt $address", "DCBT 16, $address", 2),
        ("dcbtst $address", "DCBTST 0, $address", 2),
        ("dcbtstt $address", "DCBTST 16, $address", 2),
        ("dcbf $address", "DCBF 0, $address", 2),
        ("dcbfl $address", "DCBF 1, $address", 2),
        ("dcbflp $address", "DCBF 3, $address", 2),
        ("dcbfps $address", "DCBF 4, $address", 2),
        ("dcbstps $address", "DCBF 6, $address", 2),
    ],
};

pub(super) const TABLES: Tables = Tables {
    macros: &[
        ("DCBTCT|DCBTDS", &["dcbt $0, $1"]),
        ("DCBTSTCT|DCBTSTDS", &["dcbtst $0, $1"]),
        ("PLA|PLA8", &["paddi $0, $1, $2, 0"]),
        ("PLApc|PLA8pc", &["paddi $0, 0, $1, 1"]),
        ("PSUBI", &["paddi $0, $1, -$2, 0"]),
        ("SUBI", &["addi $0, $1, -$2"]),
        ("SUBIS", &["addis $0, $1, -$2"]),
        ("SUBIC*", &["addic${.} $0, $1, -$2"]),
        ("SUBPCIS", &["addpcis $0, -$1"]),
        ("EXTLWI*", &["rlwinm${.} $0, $1, $3, 0, ($2-1)&31"]),
        ("EXTRWI*", &["rlwinm${.} $0, $1, ($3+$2)&31, (32-$2)&31, 31"]),
        ("INSLWI*", &["rlwimi${.} $0, $1, (32-$3)&31, $3, ($3+$2-1)&31"]),
        ("INSRWI*", &["rlwimi${.} $0, $1, (32-$3-$2)&31, $3, ($3+$2-1)&31"]),
        ("ROTRWI*", &["rlwinm${.} $0, $1, (32-$2)&31, 0, 31"]),
        ("SLWI*", &["rlwinm${.} $0, $1, $2, 0, 31-$2"]),
        ("SRWI*", &["rlwinm${.} $0, $1, (32-$2)&31, $2, 31"]),
        ("CLRRWI*", &["rlwinm${.} $0, $1, 0, 0, 31-$2"]),
        ("CLRLSLWI*", &["rlwinm${.} $0, $1, $3, ($2-$3)&31, 31-$3"]),
        ("EXTLDI*", &["rldicr${.} $0, $1, $3, ($2-1)&63"]),
        ("EXTRDI*", &["rldicl${.} $0, $1, ($3+$2)&63, (64-$2)&63"]),
        ("INSRDI*", &["rldimi${.} $0, $1, (64-$3-$2)&63, $3"]),
        ("ROTRDI*", &["rldicl${.} $0, $1, (64-$2)&63, 0"]),
        ("SLDI*", &["rldicr${.} $0, $1, $2, 63-$2"]),
        ("SRDI*", &["rldicl${.} $0, $1, (64-$2)&63, $2"]),
        ("CLRRDI*", &["rldicr${.} $0, $1, 0, 63-$2"]),
        ("CLRLSLDI*", &["rldic${.} $0, $1, $3, ($2-$3)&63"]),
        ("MFTB", &["mfspr $0, $1"]),
    ],
    idioms: &[("RLWINM", &[SHIFT_WORD_LEFT, SHIFT_WORD_RIGHT]), ("RLDICR", &[SHIFT_LEFT])],
    ..Tables::EMPTY
};

const SHIFT_LEFT: Idiom = Idiom {
    asm_string: "sldi $RA, $RS, $n",
    operands: &[("RA", 0, None), ("RS", 1, None), ("n", 2, None)],
    to_written: |_, values| values[3] == 63 - values[2],
    to_record: |_, values| set_after_shift(values, [63 - values[2]]),
};

const SHIFT_WORD_LEFT: Idiom = Idiom {
    asm_string: "slwi $RA, $RS, $n",
    to_written: |_, values| values[3..] == [0, 31 - values[2]],
    to_record: |_, values| set_after_shift(values, [0, 31 - values[2]]),
    ..SHIFT_LEFT
};

const SHIFT_WORD_RIGHT: Idiom = Idiom {
    asm_string: "srwi $RA, $RS, $n",
    operands: &[("RA", 0, None), ("RS", 1, None), ("n", 3, None)],
    to_written: |_, values| values[3..] == [32 - values[2], 31],
    to_record: shift_word_right,
};

fn set_after_shift<const N: usize>(values: &mut [Value], mask: [Value; N]) -> Result<(), String> {
    values[3..].copy_from_slice(&mask);
    Ok(())
}

fn shift_word_right(_: Subject, values: &mut [Value]) -> Result<(), String> {
    values[2] = (32 - values[3]) & 31;
    set_after_shift(values, [values[3], 31])
}
