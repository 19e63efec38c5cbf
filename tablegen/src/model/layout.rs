//! What records of the same classes share: their fields' names and types, and their superclasses.

use std::sync::OnceLock;

use serde::Deserialize;

use super::{ClassId, SymbolId, Text, Type};
use crate::table::{Id, id};

id!(pub(crate) LayoutId);
id!(pub(crate) AncestryId);

#[derive(Clone, Default, Deserialize)]
pub(crate) struct Layout {
    slots: Vec<Slot>,
    /// An open-addressed table of positions plus one, at most half full. Many layouts are only a
    /// step between two parents, so it is made at the first lookup.
    #[serde(skip)]
    positions: OnceLock<Box<[u32]>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
pub(crate) struct Slot {
    pub(crate) name: Text,
    pub(crate) ty: Type,
    /// Declared with `field`, which lets it stay unresolved.
    pub(crate) is_nonconcrete: bool,
    /// The nearest declaration. Only name resolution needs it, so it is not stored.
    #[serde(skip)]
    pub(crate) symbol: Option<SymbolId>,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Ancestry {
    /// Each class comes after its own superclasses.
    pub(crate) all: Vec<ClassId>,
    pub(crate) direct: Vec<ClassId>,
    /// The type of a record with these superclasses.
    pub(crate) ty: Type,
}

impl LayoutId {
    pub(crate) fn empty() -> Self {
        Self::new(0)
    }
}

impl AncestryId {
    pub(crate) fn empty() -> Self {
        Self::new(0)
    }
}

impl Layout {
    pub(crate) fn new(slots: Vec<Slot>) -> Self {
        Self { slots, positions: OnceLock::new() }
    }

    #[inline]
    pub(crate) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    #[inline]
    pub(crate) fn position(&self, name: Text) -> Option<usize> {
        let table = self.positions.get_or_init(|| self.index());
        let mut at = first_probe(name);
        loop {
            let position = table[at & (table.len() - 1)].checked_sub(1)? as usize;
            if self.slots[position].name == name {
                return Some(position);
            }
            at += 1;
        }
    }

    pub(crate) fn slot(&self, name: Text) -> Option<Slot> {
        self.position(name).map(|position| self.slots[position])
    }

    pub(crate) fn push(&mut self, slot: Slot) {
        // A record mostly adds a few fields to the hundreds of its class, so doubling would waste.
        if self.slots.len() == self.slots.capacity() {
            self.slots.reserve_exact(4 + self.slots.len() / 8);
        }
        self.slots.push(slot);
        match self.positions.get_mut() {
            Some(table) if table.len() >= 2 * self.slots.len() => {
                insert(table, slot.name, self.slots.len() - 1);
            }
            _ => self.positions = OnceLock::new(),
        }
    }

    pub(crate) fn redeclare(&mut self, position: usize, symbol: Option<SymbolId>) {
        self.slots[position].symbol = symbol;
    }

    #[cold]
    fn index(&self) -> Box<[u32]> {
        let mut table = vec![0; (2 * self.slots.len() + 2).next_power_of_two()];
        for (position, slot) in self.slots.iter().enumerate() {
            insert(&mut table, slot.name, position);
        }
        table.into()
    }
}

#[inline]
fn first_probe(name: Text) -> usize {
    ((name.index() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize
}

fn insert(table: &mut [u32], name: Text, position: usize) {
    let mask = table.len() - 1;
    let mut at = first_probe(name);
    while table[at & mask] != 0 {
        at += 1;
    }
    table[at & mask] = position as u32 + 1;
}
