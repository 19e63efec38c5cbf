//! What the encoder and the decoder need from the records, in a form that loads quickly.

mod kind;
mod mnemonics;
mod origins;
mod recipe;
mod slots;
mod twins;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Records;

pub(super) use self::kind::{AddressShape, Class, ImmediateRange, Kind, Style};
pub(super) use self::mnemonics::{Mnemonics, Source, VARIANT_NAMES};
pub(super) use self::origins::{Origins, Setter};
pub(super) use self::recipe::{Addend, Map, ModRm, Prefix, Recipe, Scheme};
pub(super) use self::slots::Slot;
pub(super) use self::twins::Twin;
use super::operation::Role;
use super::registers::{self, Register};
use super::release::Release;
use crate::error::Error;
use crate::model::{Id, InstructionId, Isa, TargetData};

#[derive(Serialize, Deserialize)]
pub(super) struct Data {
    pub(super) release: Release,
    /// This is indexed by `RegisterId`.
    pub(super) registers: Vec<Register>,
    /// This is indexed by `OperandKindId`.
    pub(super) kinds: Vec<Kind>,
    /// This is indexed by `InstructionId`. A pseudo instruction has no row.
    rows: Vec<Option<Row>>,
    recipes: Vec<Recipe>,
    slot_lists: Vec<Vec<Slot>>,
    twins: FxHashMap<(InstructionId, Twin), InstructionId>,
    /// These are left packed until they are used: the [`Mnemonics`] of each syntax, and [`Origins`].
    mnemonics: [TargetData; 2],
    origins: TargetData,
}

/// Thousands of instructions share a recipe but for the opcode, or share their slots.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Row {
    opcode: u8,
    recipe: u32,
    slots: u32,
}

/// All that decides the bytes of one instruction.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub(super) data: &'a Data,
    pub(super) instruction: InstructionId,
    pub(super) opcode: u8,
    pub(super) recipe: &'a Recipe,
    /// There is one for each operand, but only one for two that are tied.
    pub(super) slots: &'a [Slot],
}

impl Data {
    pub(super) fn of(isa: &Isa) -> Result<Arc<Data>, Error> {
        isa.target_data.get()
    }

    pub(super) fn gather(records: &Records, isa: &Isa) -> Data {
        let registers = registers::classify(isa);
        let kinds = kind::classify(records, isa, &registers);
        let (mut recipes, mut slot_lists) = (FxHashMap::default(), FxHashMap::default());
        let rows = isa.instructions().map(|instruction| {
            let record = records.get(instruction.name())?;
            let recipe = Recipe::of(record)?;
            let slots = slots::assign(instruction, record, &recipe, &kinds)?;
            Some(Row {
                opcode: record.int("Opcode")? as u8,
                recipe: number_in(&mut recipes, recipe),
                slots: number_in(&mut slot_lists, slots),
            })
        });
        let rows = rows.collect();
        let mut data = Data {
            release: Release(records.dialect().version()),
            registers,
            kinds,
            rows,
            recipes: in_order(recipes),
            slot_lists: in_order(slot_lists),
            twins: FxHashMap::default(),
            mnemonics: Default::default(),
            origins: TargetData::default(),
        };
        let encodable: Vec<InstructionId> = data.plans().map(|plan| plan.instruction).collect();
        let described = data.plans().map(|it| (it.instruction, it.opcode, it.recipe, it.slots));
        data.twins = twins::find(isa, &data.kinds, described);
        data.mnemonics =
            [0, 1].map(|it| TargetData::new(&Mnemonics::new(records, isa, &encodable, it)));
        data.origins = TargetData::new(&Origins::new(records, isa, &encodable));
        data
    }

    #[inline]
    pub(super) fn plan(&self, instruction: InstructionId) -> Option<Plan<'_>> {
        let Row { opcode, recipe, slots } = self.rows[instruction.index()]?;
        let (recipe, slots) = (&self.recipes[recipe as usize], &self.slot_lists[slots as usize]);
        Some(Plan { data: self, instruction, opcode, recipe, slots })
    }

    /// They come in the order of the instructions.
    pub(super) fn plans(&self) -> impl Iterator<Item = Plan<'_>> + Clone {
        (0..self.rows.len()).filter_map(|index| self.plan(InstructionId::new(index)))
    }

    pub(super) fn mnemonics(&self, variant: usize) -> Result<Arc<Mnemonics>, Error> {
        self.mnemonics[variant].get()
    }

    pub(super) fn origins(&self) -> Result<Arc<Origins>, Error> {
        self.origins.get()
    }
}

impl<'a> Plan<'a> {
    #[inline]
    pub(super) fn slot(self, role: Role) -> Option<&'a Slot> {
        self.slots.iter().find(|slot| slot.role == role)
    }

    #[inline]
    pub(super) fn has(self, role: Role) -> bool {
        self.slot(role).is_some()
    }

    #[inline]
    pub(super) fn kind(self, slot: &Slot) -> &'a Kind {
        &self.data.kinds[slot.kind.index()]
    }

    /// What its `Memory` operand must be like, if it has one.
    pub(super) fn address_shape(self) -> Option<AddressShape> {
        self.kind(self.slot(Role::Memory)?).class.shape()
    }

    /// Whether it can have the registers r16 to r31. REX2 has only two maps, and is not for `xsave`.
    pub(super) fn takes_apx(self, isa: &Isa) -> bool {
        let mnemonic = isa.instruction(self.instruction).mnemonic();
        let saves_state = mnemonic.starts_with("xsave") || mnemonic.starts_with("xrstor");
        match self.recipe.scheme {
            Scheme::Legacy => matches!(self.recipe.map, Map::ONE_BYTE | Map::OF) && !saves_state,
            scheme => scheme == Scheme::Evex,
        }
    }

    pub(super) fn twin(self, twin: Twin) -> Option<Plan<'a>> {
        self.data.plan(*self.data.twins.get(&(self.instruction, twin))?)
    }
}

/// Numbers values in the order in which they are first seen.
fn number_in<T: Eq + std::hash::Hash>(known: &mut FxHashMap<T, u32>, value: T) -> u32 {
    let next = known.len() as u32;
    *known.entry(value).or_insert(next)
}

fn in_order<T>(numbered: FxHashMap<T, u32>) -> Vec<T> {
    let mut entries: Vec<_> = numbered.into_iter().collect();
    entries.sort_unstable_by_key(|(_, number)| *number);
    entries.into_iter().map(|(value, _)| value).collect()
}
