//! What is likely wrong with an instruction, though no backend objects.

use serde::{Deserialize, Serialize};

use super::InstructionId;

#[derive(Serialize, Deserialize)]
pub(crate) struct Doubt {
    pub(crate) instruction: InstructionId,
    /// A clause that does not name the instruction.
    pub(crate) text: String,
    /// Of the instructions that have the same fault, all have a note but only one a warning.
    pub(crate) is_reported: bool,
}
