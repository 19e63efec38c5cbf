//! The conditions, aliases and macros that the records leave to C++.

use crate::grammar::Tables;
use crate::target::Amendments;

pub(super) const AMENDMENTS: Amendments = Amendments {
    operands: &[
        (
            "FBCOND*|BPFCC*|*MOVFCCr*|*FMOV*_FCC",
            "cond",
            "{n/ne/lg/ul/l/ug/g/u/a/e/ue/ge/uge/le/ule/o}",
        ),
        ("CBCOND*|CPBCOND*", "cond", "{n/123/12/13/1/23/2/3/a/0/03/02/023/01/013/012}"),
        ("BPR*|MOVRr*|FMOVR*", "rcond", "{?/z/lez/lz/?/nz/gz/gez}"),
        ("TICCri|TRAPri|TXCCri", "imm", "{printed}{6-0}{7 ignored} | {wraps}"),
    ],
    aliases: &[
        ("ret", "JMPLri G0, I7, 8", 1),
        ("retl", "JMPLri G0, O7, 8", 1),
        ("jmp $address", "JMPLri|JMPLrr G0, $address", 1),
        ("call $address", "JMPLri|JMPLrr O7, $address", 1),
    ],
};

pub(super) const TABLES: Tables = Tables {
    macros: &[(
        "SET",
        &[
            "-4096 <= $1 && $1 < 4096 => or %g0, $1, $0",
            "($1 & 0x3ff) == 0 => sethi $1 >> 10 & 0x3fffff, $0",
            "sethi $1 >> 10 & 0x3fffff, $0; or $0, $1 & 0x3ff, $0",
        ],
    )],
    late: "*ri|PREFETCH*i|CALL",
    ..Tables::EMPTY
};
