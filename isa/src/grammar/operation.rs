//! An instruction between its text and its bits.

use smallvec::SmallVec;

use crate::model::InstructionId;
use crate::operands::Value;

pub(crate) type Values = SmallVec<[Value; 8]>;

/// An instruction with its operands. Tied operands share one value.
#[derive(Clone, Debug)]
pub(crate) struct Operation {
    pub(crate) instruction: InstructionId,
    pub(crate) values: Values,
}
