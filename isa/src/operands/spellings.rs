//! The spellings that one CPU uses, each made once.

use std::sync::Arc;

use super::{OperandTable, Shape, Site, Spell, Speller, Spelling, generic, written};
use crate::machine::Machine;
use crate::memo::Memo;
use crate::model::OperandKindId;

/// What a target declares about its operands. A row of `coded` wins over one of `notations`.
#[derive(Clone, Copy)]
pub(crate) struct OperandTables {
    pub(crate) coded: OperandTable<Spell>,
    pub(crate) notations: OperandTable<&'static str>,
}

pub(crate) struct Spellings {
    machine: Arc<Machine>,
    tables: OperandTables,
    made: Memo<(OperandKindId, Shape), Option<Arc<dyn Spelling>>>,
}

impl Spellings {
    pub(crate) fn new(machine: Arc<Machine>, tables: OperandTables) -> Spellings {
        Spellings { machine, tables, made: Memo::new() }
    }

    /// An operand that has no spelling is shown as its raw field.
    pub(crate) fn get(&self, kind: OperandKindId, shape: Shape) -> Option<Arc<dyn Spelling>> {
        self.made.get((kind, shape), |_| self.site(kind, shape).spelling())
    }

    pub(crate) fn declare_every_operand(&self) -> bool {
        self.machine.conventions().declares_every_operand
    }

    pub(crate) fn site(&self, kind: OperandKindId, shape: Shape) -> Site<'_> {
        let machine = &*self.machine;
        Site { machine, kind: machine.isa().operand_kind(kind), shape, speller: &self.tables }
    }
}

impl Speller for OperandTables {
    fn spell(&self, site: Site) -> Option<Arc<dyn Spelling>> {
        if !site.kind.notation.is_empty() {
            return written(site, &site.kind.notation);
        }
        let release = site.machine.isa().release;
        let coded = self.coded.find(site.kind, release).and_then(|spell| spell(site));
        match coded.or_else(|| written(site, self.notations.find(site.kind, release)?)) {
            None if !site.machine.conventions().declares_every_operand => generic::spelling(site),
            declared => declared,
        }
    }
}
