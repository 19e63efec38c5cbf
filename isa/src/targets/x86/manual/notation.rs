//! Writes an encoding as Intel's manual does: `VEX.256.66.0F38.W0 18 /r`, or `REX.W 81 /0 id`.

use crate::targets::x86::operation::Role;
use crate::targets::x86::records::{Addend, Map, ModRm, Plan, Prefix, Recipe, Scheme, Slot};

pub(super) const ONE_BYTE_MAP: &str = "one byte";

/// The prefixes are those of 64-bit mode, or else of 32-bit mode if only that has the instruction.
/// There is no `plan` if the record's operands are not what its form calls for.
pub(super) fn notation(recipe: &Recipe, opcode: u8, plan: Option<Plan>) -> String {
    let is_narrow =
        recipe.address_bits == 16 || recipe.address_bits == 32 && recipe.is_64 != Some(false);
    let mut parts = vec![word_if(recipe.has_rep, "F3"), word_if(is_narrow, "67")];
    match recipe.scheme {
        Scheme::Legacy => parts.extend(legacy_prefixes(recipe)),
        _ => parts.push(vector_prefix(recipe)),
    }
    let addend = match recipe.addend {
        Addend::Nothing => "",
        Addend::Register => "+r",
        Addend::Condition => "+cc",
    };
    let opcode = format!("{opcode:02X}{addend}");
    match recipe.map {
        Map::THREE_D_NOW => parts.extend([mod_rm(recipe, plan), opcode]),
        _ => parts.extend([opcode, mod_rm(recipe, plan)]),
    }
    if let Some(plan) = plan {
        parts.extend(plan.slots.iter().map(|slot| immediate(plan, slot).to_owned()));
    }
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}

pub(super) fn map(map: Map) -> String {
    match map {
        Map::ONE_BYTE => ONE_BYTE_MAP.to_owned(),
        Map(number @ 4..8) => format!("MAP{number}"),
        Map(number @ 8..32) => format!("{number:X}"),
        _ => escape(map).concat(),
    }
}

pub(super) fn prefix(recipe: &Recipe) -> String {
    match recipe.prefix.byte() {
        Some(byte) => format!("{byte:02X}"),
        None => {
            word_if(recipe.prefix == Prefix::Forbidden && recipe.scheme == Scheme::Legacy, "NP")
        }
    }
}

pub(super) fn length(recipe: &Recipe) -> String {
    // A rounding takes the place of the length, which is still the record's.
    match recipe.ignores_length
        && (recipe.length == 0 || !recipe.has_b)
        && recipe.map != Map::PROMOTED
    {
        true => "LIG".to_owned(),
        false => (128u32 << recipe.length).to_string(),
    }
}

fn word_if(is_there: bool, word: &str) -> String {
    if is_there { word.to_owned() } else { String::new() }
}

fn escape(map: Map) -> Vec<String> {
    map.escape().iter().map(|byte| format!("{byte:02X}")).collect()
}

fn legacy_prefixes(recipe: &Recipe) -> Vec<String> {
    let mut parts = vec![
        word_if(recipe.operand_bits == 16, "66"),
        word_if(recipe.has_lock, "F0"),
        word_if(recipe.has_no_track, "3E"),
        prefix(recipe),
    ];
    if recipe.needs_rex2() {
        parts.push(format!("REX2.M{}.W{}", recipe.map.0, u8::from(recipe.is_wide)));
    } else {
        parts.push(word_if(recipe.is_wide, "REX.W"));
        parts.extend(escape(recipe.map));
    }
    parts
}

fn vector_prefix(recipe: &Recipe) -> String {
    let width = if recipe.ignores_width {
        "WIG".to_owned()
    } else {
        format!("W{}", u8::from(recipe.is_wide))
    };
    let parts = [
        recipe.scheme.name().to_owned(),
        length(recipe),
        prefix(recipe),
        map(recipe.map),
        width,
        word_if(recipe.has_b && recipe.map == Map::PROMOTED, "ND"),
        word_if(recipe.has_nf, "NF"),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".")
}

/// A whole byte, a digit that extends the opcode, or `/r` for a register.
fn mod_rm(recipe: &Recipe, plan: Option<Plan>) -> String {
    let (bits, mask) = recipe.mod_rm.fixed();
    let has = |role, field| plan.map_or(mask & field == 0, |plan| plan.has(role));
    match recipe.mod_rm {
        ModRm::Absent => String::new(),
        _ if has(Role::Reg, ModRm::REG) => "/r".to_owned(),
        _ if has(Role::Rm, ModRm::RM) || recipe.mod_rm.is_memory() => format!("/{}", bits >> 3),
        _ => format!("{:02X}", 0xc0 | bits),
    }
}

fn immediate(plan: Plan, slot: &Slot) -> &'static str {
    let names = if plan.kind(slot).class.is_target() {
        ["cb", "cw", "cd", "co"]
    } else {
        ["ib", "iw", "id", "io"]
    };
    match slot.size {
        _ if slot.role == Role::Is4 => "/is4",
        0 => "",
        size => names[size.ilog2() as usize],
    }
}
