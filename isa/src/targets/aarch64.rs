//! The commonest of AArch64's own operands, for generic text: vector registers and their lists,
//! lanes, conditions, and scaled or mirrored numbers. Any other is still shown as its raw field.

use crate::conventions::Conventions;
use crate::manual_style::ManualStyle;
use crate::model::{Instruction, Register};
use crate::operands::Key::{All, EncoderMethod, PrintMethod};
use crate::operands::{
    Immediate, Key, Keywords, OperandTable, Registers, Site, Spell, register_list, spelled,
};
use crate::target::Target;

pub(super) struct AArch64;

/// With no encoder between them, the field is the operand's number.
const DIRECT: Key = EncoderMethod("");

const OPERANDS: OperandTable<Spell> = OperandTable(&[
    (All(&[PrintMethod("printVRegOperand|printSVERegOp"), DIRECT]), |it| spelled(vectors(it)?)),
    (All(&[PrintMethod("printTypedVectorList"), DIRECT]), |it| spelled(vector_lists(it)?)),
    (All(&[PrintMethod("printVectorIndex"), DIRECT]), |it| spelled(lane(it)?)),
    (All(&[PrintMethod("printCondCode"), DIRECT]), |it| {
        spelled(CONDITIONS).filter(|_| it.width() == Some(4))
    }),
    (All(&[PrintMethod("printImmScale"), DIRECT]), |it| spelled(scaled(it)?)),
    (PrintMethod("printUImm12Offset"), |it| spelled(scaled(it)?)),
    (All(&[PrintMethod("printOperand"), EncoderMethod("getVecShiftL*")]), |it| {
        spelled(it.immediate(false)?)
    }),
    (All(&[PrintMethod("printOperand"), EncoderMethod("getVecShiftR*")]), |it| {
        spelled(right_shift(it)?)
    }),
]);

#[rustfmt::skip]
const CONDITIONS: Keywords = Keywords {
    what: "a condition",
    words: &[
        ("eq", 0), ("ne", 1), ("hs", 2), ("cs", 2), ("lo", 3), ("cc", 3),
        ("mi", 4), ("pl", 5), ("vs", 6), ("vc", 7), ("hi", 8), ("ls", 9),
        ("ge", 10), ("lt", 11), ("gt", 12), ("le", 13), ("al", 14), ("nv", 15),
    ],
};

const CONDITION_NAMES: [&str; 18] = [
    "eq", "ne", "hs", "cs", "lo", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le",
    "al", "nv",
];

impl Target for AArch64 {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("aarch64", &[])],
            late_namespaces: &["Fallback"],
            comment_markers: &["//", ";"],
            immediate_prefix: "#",
            ..Conventions::DEFAULT
        }
    }

    fn operands(&self) -> OperandTable<Spell> {
        OPERANDS
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for AArch64 {
    fn infixes(&self, operand: &str) -> &'static [&'static str] {
        if operand == "cond" { &CONDITION_NAMES } else { &[] }
    }

    fn other_words(&self, instruction: Instruction) -> Vec<String> {
        let words: &[&str] = match instruction.mnemonic() {
            "ubfm" => &["lsl", "lsr", "ubfiz", "ubfx"],
            "sbfm" => &["asr", "sbfiz", "sbfx"],
            "bfm" => &["bfc", "bfi", "bfxil"],
            "sys" => &["at", "cfp", "cosp", "cpp", "dc", "dvp", "ic", "tlbi"],
            "sysp" => &["tlbip"],
            _ => &[],
        };
        words.iter().map(|&word| word.to_owned()).collect()
    }
}

/// These are written `v1.4s`, `z1.s` or `p1`.
fn vectors(site: Site) -> Option<Registers> {
    site.width()?;
    let suffix = arrangement(site);
    site.registers(|register| vec![vector_name(register, &suffix)])?.if_informative()
}

/// SVE prints three or more neighbours as a range, and Neon never does.
fn vector_lists(site: Site) -> Option<Registers> {
    site.width()?;
    let suffix = arrangement(site);
    let name = |register: &Register| vector_name(register, &suffix);
    let prefers_range = |names: &[String]| names.len() > 2 && !names[0].starts_with('v');
    let isa = site.machine.isa();
    site.registers(|list| register_list::tuple_names(isa, list, name, prefers_range))?
        .if_informative()
}

/// `printTypedVectorList<16, 'b'>` gives `.16b`, and with a count of 0 it gives `.b`.
fn arrangement(site: Site) -> String {
    let letters = site.print_arguments().chars().filter(char::is_ascii_alphanumeric);
    let letters: String = letters.skip_while(|&it| it == '0').collect();
    if letters.is_empty() { letters } else { format!(".{letters}") }
}

/// A vector register is `v1` whatever its size, and that is its alternative name.
fn vector_name(register: &Register, suffix: &str) -> String {
    format!("{}{suffix}", register.alt_names.first().unwrap_or(&register.asm_name))
}

fn lane(site: Site) -> Option<Immediate> {
    Some(site.immediate(false)?.written("[", "]")).filter(|_| site.print_arguments().is_empty())
}

/// The printer's argument is the scale, and the match class has a name like `SImm7s8`.
fn scaled(site: Site) -> Option<Immediate> {
    let scale = site.print_arguments().parse::<u8>().ok().filter(|it| it.is_power_of_two())?;
    let is_signed = match site.kind.match_name().get(..4)? {
        "SImm" => true,
        "UImm" => false,
        _ => return None,
    };
    Some(site.immediate(is_signed)?.scaled(scale.ilog2() as u8))
}

/// The shift is from 1 to the width of a lane.
fn right_shift(site: Site) -> Option<Immediate> {
    Some(
        Immediate { counts_down: true, ..Immediate::between(1, 1 << site.width()?) }
            .written("#", ""),
    )
}
