use serde::{Deserialize, Serialize};

use super::RegisterId;

/// A `Register` record, or one member of a `RegisterTuples`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Register {
    pub name: String,
    pub asm_name: String,
    pub alt_names: Vec<String>,
    /// `HWEncoding`. A tuple has that of its first member.
    pub encoding: u16,
    pub sub_registers: Vec<RegisterId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RegisterClass {
    pub name: String,
    /// In bits, or 0 where it depends on the CPU.
    pub size: u32,
    pub members: Vec<RegisterId>,
}
