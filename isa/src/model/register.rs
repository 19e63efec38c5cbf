//! Registers and their classes.

use serde::{Deserialize, Serialize};

use super::RegisterId;

/// A `Register` record, or one member of a `RegisterTuples`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Register {
    pub(crate) name: String,
    pub(crate) asm_name: String,
    pub(crate) alt_names: Vec<String>,
    /// This is `HWEncoding`. A tuple has that of its first member.
    pub(crate) encoding: u16,
    pub(crate) sub_registers: Vec<RegisterId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RegisterClass {
    pub(crate) name: String,
    /// The size is in bits, or 0 where it depends on the CPU.
    pub(crate) size: u32,
    pub(crate) members: Vec<RegisterId>,
}
