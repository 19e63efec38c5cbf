//! Pairs of records that do the same with other bytes, between which the assembler chooses.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::kind::{Class, Kind};
use super::recipe::{Map, ModRm, Prefix, Recipe, Scheme};
use super::slots::Slot;
use crate::model::{InstructionId, Isa};
use crate::targets::x86::operation::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Twin {
    /// It has the registers of `reg` and `rm` the other way round.
    Reversed,
    /// It shifts by one, and has no immediate.
    ByOne,
    /// It branches further, with a distance of this many bytes.
    Further(u8),
    /// It is the same prefix, where that elides the lock of the next instruction.
    Eliding,
}

/// Twins have one mnemonic, and recipes and operands that are the same but for one thing.
type Likeness<'a> = (&'a str, Recipe, Vec<(Role, Class)>);

pub(super) fn find<'a>(
    isa: &'a Isa,
    kinds: &[Kind],
    all: impl Iterator<Item = (InstructionId, u8, &'a Recipe, &'a [Slot])>,
) -> FxHashMap<(InstructionId, Twin), InstructionId> {
    let mut seekers: Vec<(InstructionId, Twin, Likeness)> = Vec::new();
    let mut offers: FxHashMap<(Twin, Likeness), InstructionId> = FxHashMap::default();
    for (id, opcode, recipe, slots) in all {
        let instruction = isa.instruction(id);
        let operands = || slots.iter().map(|slot| (slot.role, kinds[slot.kind.index()].class));
        let plain = Recipe { is_commutable: false, is_64: None, ..recipe.clone() };
        let likeness = |operands| (instruction.mnemonic(), plain.clone(), operands);
        let size = slots.iter().find(|slot| slot.role == Role::Immediate).map(|slot| slot.size);
        let is_short_vex = recipe.scheme == Scheme::Vex && recipe.map == Map::OF && !recipe.is_wide;

        if recipe.map == Map::ONE_BYTE && matches!(opcode, 0xf2 | 0xf3) {
            let name = if opcode == 0xf2 { "repne" } else { "rep" };
            let likeness = (name, Recipe { is_decodable: true, ..plain }, Vec::new());
            match recipe.is_decodable {
                true => seekers.push((id, Twin::Eliding, likeness)),
                false => _ = offers.insert((Twin::Eliding, likeness), id),
            }
        } else if !recipe.is_decodable {
            continue;
        } else if operands().any(|(_, class)| class.is_target()) {
            // A longer branch is in another map, and has an operand size.
            let recipe = Recipe { map: Map::ONE_BYTE, operand_bits: 0, ..plain };
            let likeness = (instruction.mnemonic(), recipe, Vec::new());
            match size {
                Some(1) => {
                    seekers.extend([2, 4].map(|it| (id, Twin::Further(it), likeness.clone())))
                }
                _ => _ = offers.insert((Twin::Further(size.unwrap_or(0)), likeness), id),
            }
        } else if recipe.mod_rm.fixed().1 == ModRm::REG {
            let likeness = likeness(operands().filter(|it| it.0 != Role::Immediate).collect());
            match size {
                Some(1) => seekers.push((id, Twin::ByOne, likeness)),
                None if !instruction.asm_string().contains("%cl") => {
                    _ = offers.insert((Twin::ByOne, likeness), id)
                }
                _ => {}
            }
        } else if is_short_vex && !recipe.mod_rm.is_memory() && size.is_none() {
            // The two forms of `vmovq` have different prefixes.
            let recipe = Recipe { prefix: Prefix::Free, ..plain };
            let classes = operands().map(|(_, class)| (Role::Reg, class));
            let likeness = (instruction.mnemonic(), recipe, classes.collect());
            match slots.first().map(|slot| slot.role) {
                Some(Role::Reg) => seekers.push((id, Twin::Reversed, likeness)),
                _ => _ = offers.insert((Twin::Reversed, likeness), id),
            }
        }
    }
    let paired = seekers
        .into_iter()
        .filter_map(|(id, twin, likeness)| Some(((id, twin), *offers.get(&(twin, likeness))?)));
    paired.collect()
}
