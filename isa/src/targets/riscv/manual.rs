//! What RISC-V's manual needs beyond the common fields.

use tdgrok_tablegen::Record;

use crate::manual::{Lore, common};

pub(crate) struct RiscvLore;

impl Lore for RiscvLore {
    /// A vector instruction has a pseudo for each register grouping, and patterns select those.
    fn lineage<'a>(&self, instruction: Record<'a>) -> &'a str {
        instruction.record("BaseInstr").map_or_else(|| common::lineage(instruction), Record::name)
    }
}
