//! What each kind of operand takes and how it is printed, by the names that its record gives.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Record, Records};

use crate::model::{Isa, OperandKind};
use crate::targets::x86::registers::{Bank, Register, RegisterSet};

/// An `AsmOperandClass` is not followed through more parents than this, in case they are a circle.
const DEEPEST_CLASS: usize = 16;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Kind {
    pub(crate) class: Class,
    pub(crate) style: Style,
    /// Of two forms that both fit, the assembler takes that whose operands have the lower ranks.
    pub(crate) rank: u32,
}

/// What may be written for an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Class {
    Register(RegisterSet),
    /// It is printed as one of the set, but a wider general register may be written too.
    OrWider(RegisterSet),
    /// Either register of a pair stands for both. The set has the first of each.
    Pair(RegisterSet),
    Immediate(ImmediateRange),
    /// `bits` is the size of what is at the address, or 0 if it has none.
    Address {
        bits: u16,
        shape: AddressShape,
    },
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum ImmediateRange {
    /// Whatever does not fit is cut off.
    Any,
    /// It is stored in `stored` bits, and extended by its sign to `used`.
    Extended {
        stored: u8,
        used: u8,
    },
    Rounding,
    Nibble,
    /// It may be written with or without a sign.
    Byte,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum AddressShape {
    Any,
    /// It always has a SIB byte.
    Sib,
    /// Its index is one of these vector registers.
    Vector(RegisterSet),
    /// Its registers have this many bits.
    Width(u8),
    /// A branch's target. Some are only for 16-bit mode, and some only for a short distance.
    Target {
        is_16_only: bool,
        is_short: bool,
    },
    Source,
    Destination,
    /// A bare address, in the mode that has this many bits.
    Offset(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Style {
    Plain,
    Unsigned,
    /// The top of the stack is `st(0)`, not `st`.
    StackIndex,
    Condition,
    Flags,
    Rounding,
}

/// A kind for each of the model's, in its order.
pub(super) fn classify(records: &Records, isa: &Isa, registers: &[Register]) -> Vec<Kind> {
    let lineages: Vec<_> = isa.operand_kinds.iter().map(|kind| lineage(records, kind)).collect();
    let mut order: Vec<_> = lineages.iter().flatten().collect();
    order.sort_unstable();
    order.dedup();
    let kind = |(kind, lineage): (&OperandKind, &Option<_>)| {
        let class = class(isa, registers, kind).unwrap_or(Class::Unknown);
        let rank = match (lineage, class) {
            (Some(lineage), _) => {
                FIRST_NAMED_RANK + order.partition_point(|it| *it < lineage) as u32
            }
            (None, Class::Register(set)) => set.len(),
            (None, _) => u32::MAX,
        };
        Kind { class, style: style(&kind.print_method), rank }
    };
    isa.operand_kinds.iter().zip(&lineages).map(kind).collect()
}

/// A set of registers ranks by its size, and before every class that has a name.
const FIRST_NAMED_RANK: u32 = 1000;

/// Classes with one root are tried from the most derived one up, and otherwise by their names.
fn lineage<'a>(
    records: &'a Records,
    kind: &OperandKind,
) -> Option<(&'a str, Reverse<usize>, &'a str)> {
    let class = records.get(&kind.record)?.record("ParserMatchClass")?;
    let parent = |class: &Record<'a>| class.list("SuperClasses").next()?.as_record();
    let line = std::iter::successors(Some(class), parent).take(DEEPEST_CLASS);
    let (depth, root) = line.enumerate().last()?;
    Some((root.name(), Reverse(depth), class.name()))
}

fn class(isa: &Isa, registers: &[Register], kind: &OperandKind) -> Option<Class> {
    let name = kind.match_name();
    if kind.register_class.is_some() {
        let is_pair = name.ends_with("Pair");
        let set = register_set(isa, registers, kind, is_pair)?;
        return Some(match name {
            _ if is_pair => Class::Pair(set),
            "GR32orGR64" | "GR16orGR32orGR64" => Class::OrWider(set),
            _ => Class::Register(set),
        });
    }
    immediate_range(name).map(Class::Immediate).or_else(|| address(isa, registers, kind))
}

fn register_set(
    isa: &Isa,
    registers: &[Register],
    kind: &OperandKind,
    is_pair: bool,
) -> Option<RegisterSet> {
    let members = isa.register_class(kind.register_class?).members.iter();
    let firsts = members.filter_map(|id| match is_pair {
        true => isa.register(*id).sub_registers.first(),
        false => Some(id),
    });
    RegisterSet::of(firsts.map(|id| registers[id.index()]).filter(|it| it.bank != Bank::Rip))
}

fn immediate_range(name: &str) -> Option<ImmediateRange> {
    Some(match name {
        "Imm" => ImmediateRange::Any,
        "AVX512RC" => ImmediateRange::Rounding,
        "ImmUnsignedi4" => ImmediateRange::Nibble,
        "ImmUnsignedi8" => ImmediateRange::Byte,
        _ => {
            let (used, stored) = name.strip_prefix("ImmSExti")?.split_once('i')?;
            let bits = |text: &str| text.parse().ok().filter(|it| [8, 16, 32, 64].contains(it));
            ImmediateRange::Extended { stored: bits(stored)?, used: bits(used)? }
        }
    })
}

/// The names are like `Mem32`, `Mem128_RC256X`, `SrcIdx8` and `MemOffs32_16`.
fn address(isa: &Isa, registers: &[Register], kind: &OperandKind) -> Option<Class> {
    let name = kind.match_name();
    let (bits, shape) = if let Some(rest) = name.strip_prefix("AbsMem") {
        ("0", AddressShape::Target { is_16_only: rest.ends_with("16"), is_short: rest == "8" })
    } else if let Some(bits) = name.strip_prefix("SrcIdx") {
        (bits, AddressShape::Source)
    } else if let Some(bits) = name.strip_prefix("DstIdx") {
        (bits, AddressShape::Destination)
    } else if let Some(rest) = name.strip_prefix("MemOffs") {
        let (mode, bits) = rest.split_once('_')?;
        (bits, AddressShape::Offset(mode.parse().ok()?))
    } else if let Some((bits, width)) = name.split_once("_GR") {
        (bits.strip_prefix("Mem")?, AddressShape::Width(width.parse().ok()?))
    } else if let Some((bits, _)) = name.split_once("_RC") {
        let index = isa.operand_kind(kind.parts.get(2)?.1);
        (
            bits.strip_prefix("Mem")?,
            AddressShape::Vector(register_set(isa, registers, index, false)?),
        )
    } else {
        match name {
            "SibMem" => ("0", AddressShape::Sib),
            "Mem" => ("0", AddressShape::Any),
            _ => (name.strip_prefix("Mem")?, AddressShape::Any),
        }
    };
    Some(Class::Address { bits: bits.parse().ok()?, shape })
}

fn style(print_method: &str) -> Style {
    match print_method {
        "printU8Imm" => Style::Unsigned,
        "printSTiRegOperand" => Style::StackIndex,
        "printCondCode" => Style::Condition,
        "printCondFlags" => Style::Flags,
        "printRoundingControl" => Style::Rounding,
        _ => Style::Plain,
    }
}

impl Class {
    /// The registers that it is printed as, if it is a register.
    pub(crate) fn registers(self) -> Option<RegisterSet> {
        match self {
            Class::Register(set) | Class::OrWider(set) | Class::Pair(set) => Some(set),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn shape(self) -> Option<AddressShape> {
        match self {
            Class::Address { shape, .. } => Some(shape),
            _ => None,
        }
    }

    pub(crate) fn is_target(self) -> bool {
        matches!(self, Class::Address { shape: AddressShape::Target { .. }, .. })
    }
}
