//! Everything that names a target.
//!
//! A target that is not known here still encodes, as little-endian words with bare registers and
//! numbers. To do better, in rising order of effort:
//!
//! | To give it | Write |
//! |---|---|
//! | Its byte order, register prefix, comments or order of decoder namespaces | A row of [`Conventions`] in `known.rs` |
//! | A manual that knows its own fields | A `Lore`, named in its row, as `x86.rs` does |
//! | The spelling of some operands | A function from their kinds to `Spelling`s, named in its row, as `aarch64.rs` does |
//! | Exact text, with macros and rules | A folder like `riscv/`: a `Style` for the shared `Grammar` |
//! | A language that `AsmString` does not describe | A folder like `amdgpu/`: a `Syntax` of its own |
//!
//! A folder's row captures what else it needs from the records at index time, as a variant of
//! [`Captured`]. Pasted input, layouts, stray bits and near misses then work with no more code.

mod aarch64;
mod amdgpu;
mod conventions;
mod known;
mod nvptx;
mod reshape;
mod riscv;
mod x86;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use self::conventions::{Conventions, LITTLE_ENDIAN};
use crate::grammar::{GenericStyle, Grammar};
use crate::machine::Machine;
use crate::syntax::Syntax;

/// What a target with exact text took from the records. It is stored with the model, so new
/// variants go last.
#[derive(Default, Serialize, Deserialize)]
pub(crate) enum Captured {
    #[default]
    Nothing,
    Amdgpu(Arc<amdgpu::Facts>),
    Riscv(Arc<riscv::Facts>),
}

/// Called for each codec, so large tables should wait for their first use.
pub(crate) fn syntax(machine: &Arc<Machine>) -> Box<dyn Syntax> {
    let shared = Arc::clone(machine);
    match &machine.isa().captured {
        Captured::Nothing => Box::new(Grammar::new(shared, GenericStyle)),
        Captured::Amdgpu(facts) => Box::new(amdgpu::GpuSyntax::new(shared, facts)),
        Captured::Riscv(facts) => Box::new(Grammar::new(shared, riscv::RiscvStyle::new(facts))),
    }
}
