//! The commonest of AArch64's own operands, for generic text: vector registers and their lists,
//! lanes, conditions, and scaled or mirrored numbers. Any other is still shown as its raw field.

use std::sync::Arc;

use super::Conventions;
use crate::grammar::{Immediate, Registers, Spelling, Value};
use crate::machine::Machine;
use crate::model::{Isa, OperandKind, Register};
use crate::syntax::{Cursor, Line};

pub(super) const CONVENTIONS: Conventions = Conventions {
    name: "AArch64",
    late_namespaces: &["Fallback"],
    comment_markers: &["//", ";"],
    immediate_prefix: "#",
    spelling,
    ..Conventions::DEFAULT
};

/// In the order of their codes.
const CONDITIONS: [&str; 16] = [
    "eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al", "nv",
];

struct Condition;

/// `#1` to `#width`. The field holds how much less than `width` it is.
struct RightShift {
    width: Value,
}

fn spelling(machine: &Machine, kind: &OperandKind, stored_bits: u64) -> Option<Arc<dyn Spelling>> {
    // `printTypedVectorList<16, 'b'>` is the method `printTypedVectorList`, for `16b`.
    let (method, arguments) = kind.print_method.split_once('<').unwrap_or((&kind.print_method, ""));
    let argument: String = arguments.chars().filter(char::is_ascii_alphanumeric).collect();
    let argument = argument.trim_start_matches('0');
    let encoder = kind.encoder_method.as_str();
    let is_whole =
        stored_bits != 0 && stored_bits.leading_zeros() > 32 && (stored_bits + 1).is_power_of_two();
    let width = is_whole.then_some(stored_bits.count_ones() as u8)?;
    let unsigned = Immediate { prefix: "#", ..Immediate::of_width(width, false) };

    Some(match (method, encoder) {
        ("printVRegOperand" | "printSVERegOp" | "printTypedVectorList", "") => {
            let isa = machine.isa();
            let names = |register: &Register| match method {
                "printTypedVectorList" => list_names(isa, register, argument),
                _ => vec![vector_name(register, argument)],
            };
            let class = isa.register_class(kind.register_class?);
            let registers = Registers::new(isa, class, stored_bits, "", names);
            registers.is_informative().then(|| Arc::new(registers))?
        }
        ("printVectorIndex", "") if argument.is_empty() => {
            Arc::new(Immediate { prefix: "[", suffix: "]", ..unsigned })
        }
        ("printCondCode", "") if width == 4 => Arc::new(Condition),
        ("printImmScale", "") | ("printUImm12Offset", _) => {
            let shift =
                argument.parse::<u8>().ok().filter(|it| it.is_power_of_two())?.ilog2() as u8;
            // The match class is named like `SImm7s8`.
            let is_signed = match kind.match_name().get(..4)? {
                "SImm" => true,
                "UImm" => false,
                _ => return None,
            };
            let range = Immediate::of_width(width + shift, is_signed);
            Arc::new(Immediate { prefix: "#", shift, alignment_bits: shift, ..range })
        }
        ("printOperand", _) if encoder.starts_with("getVecShiftL") => Arc::new(unsigned),
        ("printOperand", _) if encoder.starts_with("getVecShiftR") => {
            Arc::new(RightShift { width: unsigned.most + 1 })
        }
        _ => return None,
    })
}

/// `v1.4s`, `z1.s` or `p1`. A vector register is `v1` whatever its size.
fn vector_name(register: &Register, lanes: &str) -> String {
    let name = register.alt_names.first().unwrap_or(&register.asm_name);
    if lanes.is_empty() { name.clone() } else { format!("{name}.{lanes}") }
}

/// `{ v0.4s, v1.4s }`, and for neighbours also `{ v0.4s - v1.4s }`. SVE prints three or more so.
fn list_names(isa: &Isa, list: &Register, lanes: &str) -> Vec<String> {
    let is_tuple = list.asm_name.is_empty();
    let parts = list.sub_registers.iter().map(|&part| isa.register(part));
    let members: Vec<_> = if is_tuple { parts.collect() } else { vec![list] };
    let written: Vec<_> = members.iter().map(|member| vector_name(member, lanes)).collect();
    let mut names = vec![format!("{{ {} }}", written.join(", "))];
    if let [first, between @ .., last] = &written[..]
        && members.windows(2).all(|pair| pair[1].encoding.checked_sub(pair[0].encoding) == Some(1))
    {
        let is_printed = !between.is_empty() && !first.starts_with('v');
        names.insert(usize::from(!is_printed), format!("{{ {first} - {last} }}"));
    }
    names
}

impl Spelling for Condition {
    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        line.text(CONDITIONS[value as usize % CONDITIONS.len()]);
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        cursor.attempt(|cursor| {
            let name = match cursor.word() {
                "cs" => "hs",
                "cc" => "lo",
                name => name,
            };
            CONDITIONS.iter().position(|known| *known == name).map(|code| code as Value)
        })
    }

    fn expectation(&self) -> String {
        format!("a condition ({})", CONDITIONS.join(", "))
    }
}

impl Spelling for RightShift {
    fn decode(&self, field: u64) -> Option<Value> {
        Some(self.width - field as Value)
    }

    fn encode(&self, value: Value) -> u64 {
        self.width.wrapping_sub(value) as u64
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        line.text("#").decimal(value);
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        cursor.require("#")?;
        cursor.integer().filter(|value| (1..=self.width).contains(value))
    }

    fn expectation(&self) -> String {
        format!("`#` and an integer in the range [1, {}]", self.width)
    }
}
