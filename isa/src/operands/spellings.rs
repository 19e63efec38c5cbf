//! The spellings that one CPU uses, each made once.

use std::sync::Arc;

use super::{OperandTable, Site, Spell, Spelling, generic};
use crate::machine::Machine;
use crate::memo::Memo;
use crate::model::OperandKindId;

pub(crate) struct Spellings {
    machine: Arc<Machine>,
    table: OperandTable<Spell>,
    made: Memo<(OperandKindId, u64), Option<Arc<dyn Spelling>>>,
}

impl Spellings {
    pub(crate) fn new(machine: Arc<Machine>, table: OperandTable<Spell>) -> Spellings {
        Spellings { machine, table, made: Memo::new() }
    }

    /// An operand that has no spelling is shown as its raw field.
    pub(crate) fn get(&self, kind: OperandKindId, stored_bits: u64) -> Option<Arc<dyn Spelling>> {
        self.made.get((kind, stored_bits), |_| {
            let machine = &*self.machine;
            let site = Site { machine, kind: machine.isa().operand_kind(kind), stored_bits };
            match self.table.find(site.kind).and_then(|spell| spell(site)) {
                None if !machine.conventions().is_exact => generic::spelling(site),
                declared => declared,
            }
        })
    }
}
