//! The operations of `sys` that have names, and the barriers that have tables of their own.

use super::zero_register;
use crate::grammar::{Idiom, Subject};
use crate::operands::{Value, spelled};
use crate::targets::aarch64::data::{AArch64Data, Table};
use crate::targets::aarch64::names::{Names, Unnamed};

/// The widths of `op1`, `Cn`, `Cm` and `op2`, which together are an operation's number.
const WIDTHS: [u32; 4] = [3, 4, 4, 3];
const REGISTER: usize = WIDTHS.len();
/// The number of `sys #3, c7, c3, #0`. Those that restrict prediction differ from it in `op2`.
const RESTRICTION: Value = 3 << 11 | 7 << 7 | 3 << 3;
/// This bit of a `tlbi` leaves out the memory that has the XS attribute.
const NXS: Value = 1 << 7;

/// An operation from a table, with a register or without.
macro_rules! named {
    ($asm_string:literal, $table:ident, $has_register:literal) => {
        Idiom {
            asm_string: $asm_string,
            operands: &[
                ("op", 0, Some(|it| spelled(Names::operations(it, Table::$table)?))),
                ("Rt", REGISTER, None),
            ],
            to_written: |subject, values| {
                values[0] = joined(values);
                needs_register(subject, Table::$table, values[0]) == Some($has_register)
            },
            to_record: |subject, values| split_named(subject, Table::$table, $has_register, values),
        }
    };
}

pub(super) const OPERATIONS: [Idiom; 10] = [
    named!("at $op, $Rt", AddressTranslation, true),
    named!("dc $op, $Rt", DataCache, true),
    named!("ic $op, $Rt", InstructionCache, true),
    named!("ic $op", InstructionCache, false),
    named!("tlbi $op, $Rt", TranslationBuffer, true),
    named!("tlbi $op", TranslationBuffer, false),
    restriction::<4>("cfp rctx, $Rt"),
    restriction::<5>("dvp rctx, $Rt"),
    restriction::<6>("cosp rctx, $Rt"),
    restriction::<7>("cpp rctx, $Rt"),
];

pub(super) const PAIRED_OPERATIONS: [Idiom; 1] = [Idiom {
    to_written: |subject, values| {
        values[0] = joined(values);
        needs_register(subject, Table::TranslationBuffer, values[0]).is_some()
            && (values[0] & NXS == 0 || subject.machine.has("xs"))
    },
    to_record: |_, values| {
        split(values[0], values);
        Ok(())
    },
    ..named!("tlbip $op, $Rt", TranslationBuffer, true)
}];

pub(super) const INSTRUCTION_BARRIER: [Idiom; 1] = [Idiom {
    asm_string: "isb $CRm",
    operands: &[(
        "CRm",
        0,
        Some(|it| spelled(Names::barriers(it, Table::InstructionBarrier, Unnamed::Number)?)),
    )],
    to_written: |_, values| values[0] != 15,
    to_record: |_, _| Ok(()),
}];

pub(super) const TRACE_BARRIER: [Idiom; 1] = [Idiom {
    asm_string: "tsb $CRm",
    operands: &[(
        "CRm",
        0,
        Some(|it| spelled(Names::barriers(it, Table::TraceBarrier, Unnamed::Never)?)),
    )],
    to_written: |_, _| true,
    to_record: |_, _| Ok(()),
}];

/// LLVM has no table of these four.
const fn restriction<const OP2: Value>(asm_string: &'static str) -> Idiom {
    Idiom {
        asm_string,
        operands: &[("Rt", REGISTER, None)],
        to_written: |subject, values| {
            joined(values) == RESTRICTION | OP2 && check_restriction(subject, OP2).is_ok()
        },
        to_record: |subject, values| {
            split(RESTRICTION | OP2, values);
            check_restriction(subject, OP2)
        },
    }
}

fn check_restriction(Subject { machine, .. }: Subject, op2: Value) -> Result<(), String> {
    let feature = if op2 == 6 { "specres2" } else { "predres" };
    if machine.has(feature) || machine.has("all") {
        return Ok(());
    }
    Err(format!("`rctx` needs +{feature}, which {} lacks", machine.title()))
}

/// Gives `None` if the CPU has no name for the operation.
fn needs_register(Subject { machine, .. }: Subject, table: Table, number: Value) -> Option<bool> {
    let data = AArch64Data::of(machine)?;
    let entry = data.available(table, machine).find(|entry| entry.value == number);
    entry.map(|entry| entry.needs_register)
}

fn split_named(
    subject: Subject,
    table: Table,
    has_register: bool,
    values: &mut [Value],
) -> Result<(), String> {
    match (needs_register(subject, table, values[0]), has_register) {
        (Some(true), false) => return Err("this operation needs a register".to_owned()),
        (Some(false), true) => return Err("this operation takes no register".to_owned()),
        (_, false) => values[REGISTER] = zero_register(subject, 64),
        (_, true) => {}
    }
    split(values[0], values);
    Ok(())
}

fn joined(values: &[Value]) -> Value {
    WIDTHS.iter().zip(values).fold(0, |number, (width, part)| number << width | part)
}

fn split(mut number: Value, values: &mut [Value]) {
    for (width, part) in WIDTHS.iter().zip(values).rev() {
        (*part, number) = (number & ((1 << width) - 1), number >> width);
    }
}
