//! Gives each operand its role. The `Form` says in which order the operands come.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Record;

use super::kind::{AddressShape, Class, ImmediateRange, Kind, Style};
use super::recipe::{Addend, Map, Recipe};
use crate::model::{Instruction, OperandKindId};
use crate::targets::x86::operation::Role;
use crate::targets::x86::registers::Bank;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Slot {
    pub(crate) role: Role,
    pub(crate) kind: OperandKindId,
    /// The operand's index. Of two that are tied it is the first.
    pub(crate) operand: u8,
    /// The bytes that it takes after the opcode and the address.
    pub(crate) size: u8,
    /// Whether the disassembler takes its width from the prefixes, and not from the record.
    pub(crate) follows_prefixes: bool,
}

/// Gives `None` if the operands are not what the form calls for.
pub(super) fn assign(
    instruction: Instruction,
    record: Record,
    recipe: &Recipe,
    kinds: &[Kind],
) -> Option<Vec<Slot>> {
    let form = record.record("Form")?.name();
    let immediate = record.record("ImmT").map_or("", Record::name);
    let has_is4 = immediate == "Imm8Reg";
    let mut places = places(form, recipe, record.flag("hasVEX_4V"), has_is4).into_iter();
    let mut immediates = immediates(form, immediate).into_iter();

    let operands = instruction.operands();
    // An output that is tied to an input has its turn where the input does.
    let is_tied_output = |index: u8| operands.iter().any(|it| it.tied_to == Some(index));
    let mut slots = Vec::new();
    for (operand, index) in operands.iter().zip(0..).filter(|it| !is_tied_output(it.1)) {
        let kind = kinds[operand.kind.index()];
        let (role, size) = match (kind.style, kind.class) {
            (Style::Condition, _) => (Role::Condition, 0),
            (Style::Flags, _) => (Role::Flags, 0),
            (Style::Rounding, _) => (Role::Rounding, 0),
            (_, Class::Unknown) => return None,
            (_, Class::Immediate(_)) => immediates.next()?,
            (_, Class::Address { shape, .. }) => match shape {
                AddressShape::Target { .. } => immediates.next()?,
                AddressShape::Offset(_) => (Role::Offset, immediates.next()?.1),
                AddressShape::Source => (Role::Source, 0),
                AddressShape::Destination => (Role::Destination, 0),
                _ => (places.next().filter(|&it| it == Role::Memory)?, 0),
            },
            _ => (places.next().filter(|it| it.is_register())?, 0),
        };
        let bits = match kind.class {
            Class::Register(set) if set.bank == Bank::Word => 16,
            Class::Register(set) if set.bank == Bank::Dword && !recipe.is_wide => 32,
            Class::Immediate(ImmediateRange::Any) => size * 8,
            _ => 0,
        };
        slots.push(Slot {
            role,
            kind: operand.kind,
            operand: operand.tied_to.unwrap_or(index),
            size: if role == Role::Is4 { 1 } else { size },
            follows_prefixes: bits != 0 && (bits == recipe.operand_bits || size == 4),
        });
    }
    places.next().is_none().then_some(slots)
}

/// The roles of the registers and the address, in the order of the operands.
fn places(form: &str, recipe: &Recipe, has_vvvv: bool, has_is4: bool) -> Vec<Role> {
    use Role::{Is4, Mask, Memory, Reg, Rm, Vvvv};

    let other = if recipe.mod_rm.is_memory() { Memory } else { Rm };
    // APX puts a new destination before the operands that the legacy instruction has.
    let has_new_destination = has_vvvv && recipe.has_b && recipe.map == Map::PROMOTED;
    let (early, late) =
        (has_new_destination.then_some(Vvvv), (has_vvvv && !has_new_destination).then_some(Vvvv));
    let (mask, is4) = (recipe.is_masked.then_some(Mask), has_is4.then_some(Is4));
    let places: &[Option<Role>] = match form.strip_prefix("MRM") {
        None => &[(recipe.addend == Addend::Register).then_some(Rm)],
        Some("r0") => &[Some(Reg)],
        Some(rest) if rest.starts_with('_') || rest.ends_with('X') => &[],
        Some(rest) if rest.contains("4VOp3") => &[Some(Reg), Some(other), Some(Vvvv)],
        Some(rest) if rest.ends_with("Op4") => &[Some(Reg), Some(Vvvv), Some(Is4), Some(other)],
        Some(rest) if rest.starts_with("Dest") => &[early, Some(other), mask, late, Some(Reg)],
        Some(rest) if rest.starts_with("Src") => &[early, Some(Reg), mask, late, Some(other), is4],
        Some(_) => &[has_vvvv.then_some(Vvvv), mask, Some(other)],
    };
    places.iter().flatten().copied().collect()
}

/// The role and the size in bytes of each immediate that the instruction can have.
fn immediates(form: &str, immediate: &str) -> Vec<(Role, u8)> {
    let bits = immediate.trim_matches(|it: char| !it.is_ascii_digit());
    let Ok(size @ 1..=8) = bits.parse().map(|bits: u8| bits / 8) else { return Vec::new() };
    match form {
        // It shares a byte with the register.
        _ if immediate == "Imm8Reg" => vec![(Role::Immediate, 0)],
        "RawFrmImm8" => vec![(Role::Immediate, size), (Role::SecondImmediate, 1)],
        "RawFrmImm16" => vec![(Role::Immediate, size), (Role::SecondImmediate, 2)],
        _ => vec![(Role::Immediate, size), (Role::SecondImmediate, size)],
    }
}
