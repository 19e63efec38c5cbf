//! M68k's assembly language. Its instructions are built from big-endian halves.

use crate::byte_order::ByteOrder::BigUnits;
use crate::conventions::{Conventions, RegisterNames};
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::{Instruction, Register};
use crate::operands::Key::{AnyRegister, MatchClass, PrintMethod};
use crate::operands::{OperandTable, Spell, Spelling, Value, spelled, written};
use crate::syntax::Cursor;
use crate::syntax::Line;
use crate::target::{Amendments, Target};

pub(super) struct M68k;

#[rustfmt::skip]
const NOTATIONS: OperandTable<&str> = OperandTable(&[
    (MatchClass("ARI"), "({AR32})"),
    (MatchClass("ARIPI"), "({AR32})+"),
    (MatchClass("ARIPD"), "-({AR32})"),
    (MatchClass("ARID"), "({#0 wraps},{#1 AR32}) | {#0 wraps}({#1 AR32})"),
    (MatchClass("ARII"), "({#0 wraps},{#1 AR32},{#2 XR32}) | {#0 wraps}({#1 AR32},{#2 XR32})"),
    (MatchClass("PCD"), "({wraps},%pc) | {wraps}(%pc)"),
    (MatchClass("PCI"), "({#0 wraps},%pc,{#1 XR32}) | {#0 wraps}(%pc,{#1 XR32})"),
    (MatchClass("MxImm|MxTrapImm|MxBkptImm"), "#{wraps}"),
]);

/// The halves of a long number are swapped, since its higher half comes first.
const OPERANDS: OperandTable<Spell> = OperandTable(&[
    (MatchClass("MxImm"), |it| {
        written(Some(it).filter(|it| it.stored_bits() >> 16 != 0)?, "#{15-0,31-16 wraps}")
    }),
    (PrintMethod("printPCRelImm"), |it| written(it, "${digits pc+2} | {wraps}")),
    (MatchClass("Addr*"), |it| match it.stored_bits() >> 16 {
        0 => written(it, "${digits address} | {wraps}"),
        _ => written(it, "${15-0,31-16 digits address} | {15-0,31-16 wraps}"),
    }),
    (AnyRegister, |it| {
        let file =
            |register: &Register| if register.asm_name.starts_with(['a', 's']) { 8 } else { 0 };
        spelled(
            it.numbered_registers(|it| (it.encoding | file(it), RegisterNames::AsmName.of(it)))?,
        )
    }),
    (MatchClass("MoveMask"), |_| spelled(RegisterMask)),
]);

impl Target for M68k {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: &[19],
            defers_addresses: true,
            triples: &[("m68k", &[])],
            byte_order: BigUnits(2),
            immediate_prefix: "#",
            register_prefix: "%",
            comment_markers: &["//", ";"],
            ..Conventions::DEFAULT
        }
    }

    /// The records of `link.l` swap the halves themselves, and those of `bsr.l` do not.
    fn amendments(&self) -> Amendments {
        Amendments {
            operands: &[
                ("LINK32", "disp", "#{wraps}"),
                ("BSR32", "dst", "${15-0,31-16 digits pc+2} | {15-0,31-16 wraps}"),
            ],
            aliases: &[],
        }
    }

    fn notations(&self) -> OperandTable<&'static str> {
        NOTATIONS
    }

    fn operands(&self) -> OperandTable<Spell> {
        OPERANDS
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

/// The registers of `movem`, such as `%d0-%d2/%a5`. Bit 0 is `%d0` and bit 8 is `%a0`.
struct RegisterMask;

#[rustfmt::skip]
const MASKED: [&str; 16] = [
    "%d0", "%d1", "%d2", "%d3", "%d4", "%d5", "%d6", "%d7", "%a0", "%a1", "%a2", "%a3", "%a4", "%a5", "%a6", "%sp",
];

impl Spelling for RegisterMask {
    /// An empty list cannot be written.
    fn decode(&self, field: u64) -> Option<Value> {
        Some(field as Value).filter(|&it| it != 0)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        let members: Vec<usize> = (0..MASKED.len()).filter(|it| value >> it & 1 == 1).collect();
        let runs = members.chunk_by(|a, b| a + 1 == *b && *b != 8).map(|run| match run {
            [first, .., last] => format!("{}-{}", MASKED[*first], MASKED[*last]),
            _ => MASKED[run[0]].to_owned(),
        });
        line.text(&runs.collect::<Vec<_>>().join("/"));
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let member = |cursor: &mut Cursor| {
            MASKED
                .iter()
                .position(|it| cursor.eat_token(it))
                .or_else(|| cursor.eat_token("%a7").then_some(15))
        };
        let mut mask = 0;
        while mask == 0 || cursor.eat(b'/') {
            let first = member(cursor)?;
            let last =
                if cursor.eat(b'-') { member(cursor).filter(|&it| it > first)? } else { first };
            mask |= (2 << last) - (1 << first);
        }
        Some(mask)
    }

    fn expectation(&self) -> String {
        "registers and ranges of them, as in `%d0-%d2/%a5`".to_owned()
    }
}
