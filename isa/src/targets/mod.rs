//! Everything that names a target.
//!
//! A target with exact text has a folder here. At index time it captures whatever else it needs
//! from the records; later it gives a [`Syntax`] for each CPU. Any other target needs at most a
//! row of [`Conventions`].

mod amdgpu;
mod conventions;
mod nvptx;
mod riscv;
mod x86;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Records;

pub(crate) use conventions::{Conventions, LITTLE_ENDIAN, RegisterNames, Reshape};

use crate::machine::Machine;
use crate::manual::{Lore, common};
use crate::model::{FeatureSet, Isa};
use crate::syntax::Syntax;

pub(crate) trait Target {
    fn default_cpu(&self) -> Option<&str>;

    /// Applies defaults after the CPU and the user have had their say.
    fn settle_features(&self, _isa: &Isa, _features: &mut FeatureSet) {}

    /// Called for each codec, so large tables should wait for their first use.
    fn syntax(self: Arc<Self>, machine: &Machine) -> Box<dyn Syntax>;
}

/// What a target's folder took from the records.
#[derive(Default, Serialize, Deserialize)]
pub(crate) enum Captured {
    #[default]
    Nothing,
    Amdgpu(Arc<amdgpu::Amdgpu>),
    Riscv(Arc<riscv::Riscv>),
}

impl Captured {
    pub(crate) fn from_records(records: &Records, isa: &Isa) -> Captured {
        match isa.name() {
            "AMDGPU" => Captured::Amdgpu(Arc::new(amdgpu::Amdgpu::capture(records, isa))),
            "RISCV" => Captured::Riscv(Arc::new(riscv::Riscv::capture(records, isa))),
            _ => Captured::Nothing,
        }
    }

    pub(crate) fn target(&self) -> Option<Arc<dyn Target>> {
        match self {
            Captured::Nothing => None,
            Captured::Amdgpu(target) => Some(target.clone()),
            Captured::Riscv(target) => Some(target.clone()),
        }
    }
}

/// What a target's manual knows of its fields.
pub(crate) fn lore(target: &str) -> &'static dyn Lore {
    match target {
        "AMDGPU" => &amdgpu::manual::AmdgpuLore,
        "NVPTX" => &nvptx::NvptxLore,
        "RISCV" => &riscv::manual::RiscvLore,
        "X86" => &x86::X86Lore,
        _ => &common::Plain,
    }
}
