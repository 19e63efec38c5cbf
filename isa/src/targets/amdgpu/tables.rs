//! All that both directions know of one GPU. Every table is filled as it is first needed.

use std::sync::{Arc, OnceLock};

use super::data::AmdgpuData;
use super::gpu::Gpu;
use super::kind::Kinds;
use super::opcode::Opcode;
use super::plan::Plans;
use crate::machine::Machine;
use crate::model::{InstructionId, Isa};

pub(super) struct Tables {
    pub(super) machine: Arc<Machine>,
    pub(super) data: Arc<AmdgpuData>,
    pub(super) gpu: Gpu,
    pub(super) kinds: Kinds,
    plans: Plans,
    /// This is indexed by `InstructionId`.
    opcodes: Box<[OnceLock<Option<Arc<Opcode>>>]>,
}

impl Tables {
    pub(super) fn new(machine: Arc<Machine>, data: Arc<AmdgpuData>) -> Tables {
        Tables {
            gpu: Gpu::new(&machine, &data),
            kinds: Kinds::new(Arc::clone(&machine)),
            plans: Plans::new(),
            opcodes: machine.isa().instructions().map(|_| OnceLock::new()).collect(),
            machine,
            data,
        }
    }

    pub(super) fn isa(&self) -> &Isa {
        self.machine.isa()
    }

    pub(super) fn opcode(&self, id: InstructionId) -> Option<&Arc<Opcode>> {
        let compile = || {
            let Tables { data, gpu, kinds, plans, .. } = self;
            Opcode::compile(self.isa().instruction(id), data, gpu, kinds, plans).map(Arc::new)
        };
        self.opcodes[id.index()].get_or_init(compile).as_ref()
    }
}
