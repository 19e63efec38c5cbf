//! SPARC's assembly language, which has both byte orders and V9 as a mode.

mod operands;

use tdgrok_tablegen::Records;

use crate::byte_order::ByteOrder::{Big, Little};
use crate::conventions::{Conventions, LITTLE_ENDIAN, RECENT_RELEASES};
use crate::grammar::Tables;
use crate::input;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::model::{Isa, TargetData};
use crate::operands::{OperandTable, Spell};
use crate::source_style::SourceStyle;
use crate::syntax::Line;
use crate::target::{Amendments, Target};

/// Those of integers, and then those that only floating point has.
#[rustfmt::skip]
const CONDITIONS: [&str; 24] = [
    "a", "n", "ne", "e", "g", "le", "ge", "l", "gu", "leu", "cc", "cs", "pos", "neg", "vc", "vs",
    "u", "ug", "ul", "lg", "ue", "uge", "ule", "o",
];

const AMENDMENTS: Amendments = Amendments {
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

const TABLES: Tables = Tables {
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

pub(super) struct Sparc;

impl Target for Sparc {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            defers_addresses: true,
            triples: &[("sparcel", &[LITTLE_ENDIAN]), ("sparcv9", &["v9"]), ("sparc", &[])],
            byte_order: Big,
            byte_order_modes: &[(&[LITTLE_ENDIAN], Little)],
            namespace_modes: &[("SparcV9", "v9"), ("SparcV8", "-v9")],
            late_namespaces: &["SparcV8", "Sparc"],
            listed_target: input::from_dot,
            register_prefix: "%",
            comment_markers: &["//", "!"],
            ..Conventions::DEFAULT
        }
    }

    fn source_style(&self) -> SourceStyle {
        SourceStyle { aligns_in_bytes: true, distance_forms: &[".+{}"], ..SourceStyle::DEFAULT }
    }

    fn gather(&self, records: &Records, _: &Isa) -> TargetData {
        TargetData::new(&operands::Tags::gather(records))
    }

    fn notations(&self) -> OperandTable<&'static str> {
        operands::NOTATIONS
    }

    fn operands(&self) -> OperandTable<Spell> {
        operands::OPERANDS
    }

    fn amendments(&self) -> Amendments {
        AMENDMENTS
    }

    fn tables(&self) -> Tables {
        TABLES
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Sparc {
    /// Only the assembler's C++ knows that these two names are V9's.
    fn doubts_example(&self, _: Instruction, text: &Line, machine: &Machine) -> bool {
        ["%asi", "%xcc"].iter().any(|it| text.as_str().contains(it)) && !machine.has("v9")
    }

    fn infixes(&self, operand: &str) -> &'static [&'static str] {
        if operand == "cond" { &CONDITIONS } else { &[] }
    }
}
