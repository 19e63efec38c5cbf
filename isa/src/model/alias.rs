//! Other ways to write an instruction.

use serde::{Deserialize, Serialize};

use super::{InstructionId, OperandKindId, RegisterId, RequirementId};

/// An `InstAlias` record: another way to write an instruction.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Alias {
    pub(crate) asm_string: String,
    pub(crate) variant: String,
    pub(crate) instruction: InstructionId,
    /// These are as the record lists them, which can be without the tied operands.
    pub(crate) arguments: Vec<AliasArgument>,
    /// A disassembler prints the matching alias of the highest priority above 0.
    pub(crate) priority: i32,
    /// Whether it stands for C++, and not for an `InstAlias` record.
    pub(crate) is_coded: bool,
    pub(crate) requirement: RequirementId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum AliasArgument {
    Operand(String, Option<OperandKindId>),
    Register(RegisterId),
    /// `zero_reg`: an optional register that is left out.
    NoRegister,
    Integer(i64),
}

/// A `MnemonicAlias` record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MnemonicAlias {
    pub(crate) from: String,
    pub(crate) to: String,
    pub(crate) variant: String,
    pub(crate) requirement: RequirementId,
}
